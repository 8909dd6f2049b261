import { howToInstall } from '../../../bridge/common/setup/doctor/installation';
import type { AgentStatus } from '../../../bridge/common/setup/probe/prober';

const CONNECTION = {
  yes: 'connected',
  partly: 'partly connected',
  no: 'not connected',
  unknown: 'settings unreadable',
  unsupported: 'your own agent',
};
const SIGN_IN = { yes: 'signed in', no: 'not signed in', unknown: 'sign-in unknown' };

/** A probe that cannot tell blocks nothing, so only a sure "no" counts against an agent. */
function rank({ installation, signedIn }: AgentStatus): number {
  if (!installation) return 2;
  return signedIn === 'no' ? 1 : 0;
}

export function usableFirst(statuses: readonly AgentStatus[]): AgentStatus[] {
  return statuses.toSorted((one, other) => rank(one) - rank(other));
}

export function summaryOf({ installation, version, signedIn, connected }: AgentStatus): string {
  if (installation) return [version ?? [], SIGN_IN[signedIn], CONNECTION[connected]].flat().join(' · ');
  return ['yes', 'partly'].includes(connected) ? `not installed · ${CONNECTION[connected]}` : 'not installed';
}

/** What is missing, or else where the program is. */
export function detailOf({ agent, installation, signedIn, problem }: AgentStatus): string {
  if (!installation) return howToInstall(agent);
  return problem ?? (signedIn === 'no' ? 'Start it, and sign in there.' : installation.path);
}
