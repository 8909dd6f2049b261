import { familyOf, type AgentProcess } from '../../bridge/common/agents/agent-process';
import type { Catalog } from '../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import { messageOf } from '../../bridge/common/base/errors';
import { hasForeground, wrappersAround } from '../../bridge/common/platform/foreground';
import {
  descendantsOnTerminal,
  findAlive,
  isInForeground,
  isShell,
  type ProcessInfo,
  type ProcessTable,
} from '../../bridge/common/platform/processes';
import { isInRawMode, openProcessTable } from '../../bridge/common/platform/system';
import type { Channel } from '../channels/channel';
import type { Seat } from '../seats/seat';
import type { SessionMonitor } from '../status/session-monitor';
import type { Obstacle } from './plan';

/** How often a check begins again because the agent has started another program meanwhile. */
const MAX_LOOKS = 3;

/** What an ask needs of the session that it goes to. */
export interface Addressee {
  readonly id: string;
  readonly name: string;
  readonly agentName: string;
  readonly definition?: AgentDefinition;
  readonly process: AgentProcess;
  /** The pty wrappers between the agent and its seat, as they were when it was found. */
  readonly wrappers: readonly ProcessInfo[];
  readonly folder: string;
  readonly storage: string;
  readonly isConnected: boolean;
  readonly canBeConnected: boolean;
  readonly inForeground: boolean;
  readonly seat: Seat;
  readonly channel: Channel;
  readonly monitor: SessionMonitor;
  /** Whether this window still serves the session, checked now. */
  isOwned(): boolean;
  /** Merges all that the agent has said so far. Gives false if a hook is in the middle of saying more. */
  catchUp(): Promise<boolean>;
  toString(): string;
}

export function requireOwned(session: Addressee): void {
  if (!session.isOwned()) throw new Error(`${session.agentName} is no longer in this window.`);
}

type Finding = Obstacle | 'exited' | undefined;

const unchecked = (error: unknown): Obstacle => ({ kind: 'unchecked', cause: messageOf(error) });

/** Set unless the agent's terminal hands it each key. What a starting agent leaves unread would go to the shell. */
export async function whyNotReadingKeys({
  process,
  wrappers,
  monitor,
}: Addressee): Promise<Obstacle | undefined> {
  // Asking the system starts a program. A wrapper's output is also its shell's, whose paste mode says nothing.
  if (wrappers.length === 0 && monitor.screen.isInPasteMode && monitor.screen.isCurrent) return undefined;
  const devices = [process.root, ...wrappers].flatMap(({ terminal }) => terminal?.device ?? []);
  return Promise.all(devices.map(isInRawMode)).then(
    (modes) => (modes.includes(false) ? { kind: 'notReading' } : undefined),
    unchecked,
  );
}

/** Whether the agent may have keys, timers or a repaint still to deal with. False where the system cannot tell. */
export async function isComputing({ process }: Addressee, catalog: Catalog): Promise<boolean> {
  const table = openProcessTable();
  if (!table.isComputing) return false;
  return (await familyOf(table, catalog, process)).some(({ pid }) => table.isComputing?.(pid));
}

/**
 * Why a write to the session's terminal might reach another program, if it might. Throws if the agent has gone.
 * It finds nothing only by a list of processes after which it has run no program. `see` gets the agent's
 * processes as that list has them.
 */
export async function whoElseHasTerminal(
  session: Addressee,
  catalog: Catalog,
  see?: (family: readonly ProcessInfo[]) => void,
): Promise<Obstacle | undefined> {
  const found = await lookUntilSure((table) => obstacleIn(table, session, catalog, see)).catch(unchecked);
  if (found === 'exited') throw new Error(`${session.agentName} has exited.`);
  return found;
}

async function lookUntilSure(lookAt: (table: ProcessTable) => Promise<Finding>): Promise<Finding> {
  for (let look = 0; look < MAX_LOOKS; look++) {
    const table = openProcessTable({ mayReuseFiles: true, mayInheritInput: look > 0 });
    const found = await lookAt(table);
    if (found || (table.isListingLast?.() ?? true)) return found;
  }
  throw new Error('The agent keeps starting programs, and one of them may take the keys.');
}

async function obstacleIn(
  table: ProcessTable,
  session: Addressee,
  catalog: Catalog,
  see?: (family: readonly ProcessInfo[]) => void,
): Promise<Finding> {
  const device = session.process.root.terminal?.device;
  const agent = await findAlive(table, session.process.root);
  if (!agent || isShell(agent.name, await table.commandLine(agent.pid))) return 'exited';
  if (!table.knowsForeground) return undefined;

  const family = await familyOf(table, catalog, { ...session.process, root: agent });
  see?.(family);
  const wrappers = (await wrappersAround(table, agent, await table.get(session.seat.rootPid))) ?? [];
  if ([...family, ...wrappers].some(({ suspended }) => suspended)) return { kind: 'suspended' };
  if (agent.terminal?.device !== device || !(await hasForeground(table, agent, session.seat.rootPid)))
    return { kind: 'inBackground' };
  // An external editor runs in the agent's own process group, so the foreground alone does not show it.
  const others = (await descendantsOnTerminal(table, agent)).filter(
    (other) => isInForeground(other) && !family.some(({ pid }) => pid === other.pid),
  );
  const inputs = await Promise.all(others.map(({ pid }) => table.standardInput(pid)));
  const reader = others.find((_, index) => inputs[index] === device || inputs[index] === '/dev/tty');
  return reader && { kind: 'handedOver', program: reader.name };
}
