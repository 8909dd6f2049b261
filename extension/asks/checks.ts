import { familyOf, type AgentProcess } from '../../bridge/common/agents/agent-process';
import type { Catalog } from '../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import {
  descendantsOnTerminal,
  findAlive,
  isInForeground,
  isShell,
} from '../../bridge/common/platform/processes';
import { isInRawMode, openProcessTable } from '../../bridge/common/platform/system';
import type { Seat } from '../seats/seat';
import type { SessionMonitor } from '../status/session-monitor';
import type { Ask } from './ask';

/** What an ask needs of the session that it goes to. */
export interface Addressee {
  readonly id: string;
  readonly agentName: string;
  readonly definition?: AgentDefinition;
  readonly process: AgentProcess;
  readonly folder: string;
  readonly storage: string;
  readonly isConnected: boolean;
  readonly seat: Seat;
  readonly monitor: SessionMonitor;
  /** Whether this window still serves the session, checked now. */
  isOwned(): boolean;
  /** Merges all that the agent has said so far. Gives false if a hook is in the middle of saying more. */
  catchUp(): Promise<boolean>;
  toString(): string;
}

/** Why a write to the session's terminal might reach something other than its agent, if it might. */
export async function whyNotTakingInput(
  session: Addressee,
  catalog: Catalog,
  isKnownRaw = false,
): Promise<string | undefined> {
  const { agentName } = session;
  const device = session.process.root.terminal?.device;
  // The slow check goes first, so that the look at the foreground is the last thing before the write.
  const raw = isKnownRaw || device === undefined || (await isInRawMode(device).catch(() => false));

  const table = openProcessTable();
  const agent = await findAlive(table, session.process.root);
  if (!agent || isShell(agent.name, await table.commandLine(agent.pid))) return `${agentName} has exited.`;
  if (!table.knowsForeground) return undefined;

  const family = await familyOf(table, catalog, { ...session.process, root: agent });
  if (family.some(({ suspended }) => suspended)) return `${agentName} is suspended. Resume it with fg.`;
  if (device === undefined || agent.terminal?.device !== device || !isInForeground(agent)) {
    return `${agentName} is not in the foreground of its terminal.`;
  }
  // An external editor runs in the agent's own process group, so the foreground alone does not show it.
  const others = (await descendantsOnTerminal(table, agent)).filter(
    (other) => isInForeground(other) && !family.some(({ pid }) => pid === other.pid),
  );
  const inputs = await Promise.all(others.map(({ pid }) => table.standardInput(pid)));
  const reader = others.find((_, index) => inputs[index] === device || inputs[index] === '/dev/tty');
  if (reader) return `${agentName} has handed its terminal to ${reader.name}.`;
  return raw ? undefined : `${agentName} is not taking input. It may still be starting.`;
}

/** The marked row of a numbered menu. Start-up dialogs show one after a hook has said "idle". */
const MENU_ROW = /^[\s│┃]*[❯›●] +\d+\. \S/;

/** Why Enter must be left to the user whatever the agent's state, if it must. */
export function whyNeverSubmitted(
  ask: Pick<Ask, 'origin' | 'question'>,
  enterAllowed: boolean,
): string | undefined {
  if (ask.origin === 'socket') return 'What comes from outside the editor is left for you to submit.';
  if (ask.question.trim() === '') return 'It has no question yet.';
  return enterAllowed ? undefined : 'The setting socraticShell.pressEnter is off.';
}

/** Whether the ask could ever be released by itself. */
export function canBeSubmitted(ask: Pick<Ask, 'origin' | 'question'>): boolean {
  return whyNeverSubmitted(ask, true) === undefined;
}

/** Why Enter after a paste might do something other than submit that paste, if it might. */
export function whyNotSubmittable(session: Addressee): string | undefined {
  const { agentName, monitor } = session;
  const { status, screen } = monitor;
  if (status.state !== 'idle') return `${agentName} is not known to be idle: it is ${status.state}.`;
  if (!status.verdict.certainlyIdle)
    return `No hook has said that the last turn of ${agentName} ran to its end.`;
  if (!screen) return 'Its screen cannot be watched.';
  const shellMode = whyShellMode(session);
  if (shellMode !== undefined) return shellMode;
  if (monitor.hasUnsentText) return 'An earlier ask may still be in its box.';
  if (!screen.motion.isAsSettled) return 'Its screen has changed since the turn ended.';
  if (showsMenu(monitor)) return 'Its screen shows a menu.';
  // What the user typed or opened during the turn is part of the settled screen.
  const box = monitor.inputBox();
  if (box === 'missing') return 'Its input box is not on the screen.';
  return box === 'filled' ? 'Its box holds a draft.' : undefined;
}

export function whyShellMode({ agentName, monitor: { screen, signals } }: Addressee): string | undefined {
  if (!screen || !signals?.showsShellMode?.(screen.view())) return undefined;
  return `${agentName} is in shell mode. Leave that mode, then send the ask again.`;
}

export function showsMenu({ screen }: SessionMonitor): boolean {
  return screen?.view().lines.some((line) => MENU_ROW.test(line)) ?? false;
}
