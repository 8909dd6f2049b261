import * as vscode from 'vscode';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { inert } from '../../../bridge/common/base/text';
import { howToInstall } from '../../../bridge/common/setup/doctor';
import { locate } from '../../../bridge/common/setup/locate';
import type { AgentStatus } from '../../../bridge/common/setup/probe';
import { defaultAgentId } from '../../ui/catalog-setting';
import type { AgentTools } from './agent-tools';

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
  return ['yes', 'partly'].includes(connected) ? 'not installed · settings in place' : 'not installed';
}

/** What is missing, or else where the program is. */
export function detailOf({ agent, installation, signedIn, problem }: AgentStatus): string {
  if (!installation) return howToInstall(agent);
  return problem ?? (signedIn === 'no' ? 'Start it, and sign in there.' : installation.path);
}

interface Row extends vscode.QuickPickItem {
  readonly agent: AgentDefinition;
}

export interface AgentPickerOptions {
  readonly title: string;
  readonly placeholder: string;
  readonly agents: readonly AgentDefinition[];
}

function rowOf(status: AgentStatus, probed: boolean): Row {
  const { agent, installation, signedIn, problem } = status;
  const troubled = signedIn === 'no' || problem !== undefined;
  const icon = installation ? (troubled ? 'warning' : 'terminal') : 'circle-slash';
  const summary = probed || !installation ? summaryOf(status) : 'checking…';
  return {
    agent,
    label: `$(${icon}) ${inert(agent.name)}`,
    description: inert(agent.id === defaultAgentId() ? `default · ${summary}` : summary),
    detail: inert(detailOf(status)),
  };
}

/** Opens at once with what is installed. Probes take seconds, so their findings follow. */
export async function pickAgent(
  { context, prober }: AgentTools,
  { title, placeholder, agents }: AgentPickerOptions,
): Promise<AgentDefinition | undefined> {
  const located = await Promise.all(
    agents.map(async (agent): Promise<AgentStatus> => {
      const installation = await locate(agent, context);
      return { agent, installation, signedIn: 'unknown', connected: 'unknown' };
    }),
  );
  const picker = vscode.window.createQuickPick<Row>();
  Object.assign(picker, { title, placeholder, ignoreFocusOut: true });
  const show = (statuses: readonly AgentStatus[], probed: boolean): void => {
    // The highlight stays with its agent when the rows move.
    const active = picker.activeItems[0]?.agent.id ?? defaultAgentId();
    picker.items = usableFirst(statuses).map((status) => rowOf(status, probed));
    const row = picker.items.find(({ agent }) => agent.id === active);
    if (row) picker.activeItems = [row];
    picker.busy = !probed;
  };
  try {
    const picked = new Promise<AgentDefinition | undefined>((resolve) => {
      picker.onDidAccept(() => {
        if (picker.selectedItems[0]) resolve(picker.selectedItems[0].agent);
      });
      picker.onDidHide(() => resolve(undefined));
    });
    show(located, false);
    picker.show();
    const statuses = await Promise.race([prober.probeAll(agents), picked.then(() => undefined)]);
    if (statuses) show(statuses, true);
    return await picked;
  } finally {
    picker.dispose();
  }
}
