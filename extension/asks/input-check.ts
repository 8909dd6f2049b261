import { familyOf } from '../../bridge/common/agents/agent-process';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { descendantsOnTerminal } from '../../bridge/common/platform/ancestry';
import { findAlive, isInForeground, type ProcessTable } from '../../bridge/common/platform/process-table';
import { isShell } from '../../bridge/common/platform/shells';
import type { Session } from '../sessions/session';

export interface InputProbes {
  readonly catalog: () => Catalog;
  readonly openTable: () => ProcessTable;
  readonly isInRawMode: (device: string) => Promise<boolean>;
}

/** Why a write to the session's terminal might reach something other than its agent, if it might. */
export async function whyNotTakingInput(session: Session, probes: InputProbes): Promise<string | undefined> {
  const { agentName } = session;
  const device = session.process.root.terminal?.device;
  // The slow check goes first, so that the look at the foreground is the last thing before the write.
  const raw = device === undefined || (await probes.isInRawMode(device).catch(() => false));

  const table = probes.openTable();
  const agent = await findAlive(table, session.process.root);
  if (!agent || isShell(agent.name, await table.commandLine(agent.pid))) return `${agentName} has exited.`;
  if (!table.knowsForeground) return undefined;

  const family = await familyOf(table, probes.catalog(), { ...session.process, root: agent });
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
