import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { accountOf } from '../../../bridge/common/agents/account';
import type { AgentProcess } from '../../../bridge/common/agents/agent-process';
import type { Catalog } from '../../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { codeOf } from '../../../bridge/common/base/errors';
import { locate } from '../../../bridge/common/setup/locate';
import { connectionOf } from '../../../bridge/common/setup/probe';
import { targetOf, type Target, type UserContext } from '../../../bridge/common/setup/target';
import { StoredFormat } from '../../../bridge/common/store/formats';

/** That the file is there says all. */
const offerFormat = new StoredFormat(1, z.object({}));
export const offerFile = (dataFolder: string): string => path.join(dataFolder, 'connect-offer.json');

interface Run {
  readonly definition?: AgentDefinition;
  readonly process: AgentProcess;
  readonly canBeConnected: boolean;
}

/** A session, and the settings that it reads. */
export interface Running<Session> {
  readonly session: Session;
  readonly target: Target;
}

/** Those of the sessions whose agent Connect covers. */
export async function withTargets<Session extends Run>(
  sessions: readonly Session[],
  context: UserContext,
): Promise<Running<Session>[]> {
  const running: Running<Session>[] = [];
  for (const session of sessions) {
    const { definition: agent, process } = session;
    if (agent?.connection)
      running.push({ session, target: targetOf(agent, context, await accountOf(agent, process.root.pid)) });
  }
  return running;
}

/** Whether Connect has something to add to its settings. One that cannot be read counts, so that it gets named. */
export async function lacksSettings({ agent, context }: Target): Promise<boolean> {
  const { connected, hasDaemon } = await connectionOf(agent, context);
  return connected !== 'yes' && !hasDaemon;
}

/**
 * One target for each agent that is installed or running, and not connected. The folder of a running session goes
 * before the editor's own, which that user may never use.
 */
export async function targetsToConnect(
  catalog: Catalog,
  sessions: readonly Run[],
  context: UserContext,
): Promise<Target[]> {
  const running = await withTargets(sessions, context);
  const found = catalog
    .filter(({ connection }) => connection)
    .map(async (agent) => {
      const candidates = running.flatMap(({ target }) => (target.agent.id === agent.id ? target : []));
      if (await locate(agent, context)) candidates.push(targetOf(agent, context));
      for (const target of candidates) if (await lacksSettings(target)) return [target];
      return [];
    });
  return (await Promise.all(found)).flat();
}

/** Of all windows and all their starts, one caller gets true. */
export function spendOffer(dataFolder: string): boolean {
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(offerFile(dataFolder), offerFormat.stringify({}), { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** What to offer on seeing this session. It is nothing unless the session is unconnected and the offer unspent. */
export async function takeOffer(session: Run, catalog: Catalog, context: UserContext): Promise<Target[]> {
  if (!session.canBeConnected || existsSync(offerFile(context.dataFolder))) return [];
  // With its settings in place, its bridge is only late.
  const [running] = await withTargets([session], context);
  if (!running || !(await lacksSettings(running.target))) return [];
  const targets = await targetsToConnect(catalog, [session], context);
  return spendOffer(context.dataFolder) ? targets : [];
}
