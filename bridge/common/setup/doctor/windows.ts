import { ancestorsOf } from '../../platform/ancestry';
import type { ProcessTable } from '../../platform/process-table';
import type { diagnose, ResultOf } from '../../protocol/messages';
import { faultOfFolder, MISSING_FOLDER, type SocketLocations } from '../../protocol/socket-folders';
import type { WindowAnswers } from '../../protocol/window-queries';
import { fault, note, ok, RELOAD, type Finding } from './report';

export type Windows = WindowAnswers<ResultOf<typeof diagnose>>;

/** The chain from `pid` upwards, with the part that each process plays. */
export async function checkProcesses(
  table: ProcessTable,
  pid: number,
  { answers }: Windows,
): Promise<Finding[]> {
  const own = await table.get(pid);
  if (!own) throw new Error(`Process ${pid} is not in the process table.`);
  const roles = new Map<number | undefined, string>();
  for (const { endpoint, result } of answers) {
    roles.set((await table.get(endpoint.pid))?.parentPid, 'the editor');
    roles.set(endpoint.pid, "a window's extension host");
    for (const { shellPid, name } of result.terminals)
      roles.set(shellPid, `terminal "${name}" of window ${endpoint.pid}`);
  }
  const chain = [own, ...(await ancestorsOf(table, pid))];
  const findings = chain.map((link) =>
    ok([`${link.pid} ${link.name}`, roles.get(link.pid) ?? []].flat().join(': ')),
  );
  if (chain.some((link) => roles.has(link.pid))) return findings;
  const outside = 'This process runs under no window that answered, so an agent started here is no session.';
  return [...findings, note(outside, "Start agents in the editor's terminals.")];
}

export function checkSockets({ folders }: SocketLocations, { answers, faults }: Windows): Finding[] {
  const findings = folders.map((folder) => {
    const problem = faultOfFolder(folder);
    if (problem === undefined) return ok(`${folder} is private.`);
    return problem === MISSING_FOLDER
      ? ok(`${folder} is not in use.`)
      : fault(`${folder} ${problem}, so it is not used.`, `Remove it, or have its owner do so. ${RELOAD}`);
  });
  for (const { endpoint } of answers) findings.push(ok(`${endpoint.file} answers.`));
  for (const silent of faults)
    findings.push(fault(`${silent.endpoint.file} cannot be used. ${silent.fault}`, RELOAD));
  if (answers.length + faults.length === 0) {
    const remedy = 'Open a trusted folder in the editor on this machine, with Socratic Shell enabled.';
    findings.push(fault('No window is listening.', remedy));
  }
  return findings;
}

const NO_TERMINAL_REMEDY =
  "To ask that agent, start it in one of the editor's terminals. If it is in one, a shared background " +
  'server runs its bridge: connect the agent, stop that server, and start the agent again.';
const NO_SESSION_REMEDY =
  'Only an interactive agent that holds its terminal is a session. If this is one, start it with Start Session.';

export function checkSessions({ answers }: Windows): Finding[] {
  const findings: Finding[] = [];
  for (const { endpoint, result } of answers) {
    const window = `Window ${endpoint.pid}`;
    if (result.sessions.length === 0) findings.push(ok(`${window} has no session.`));
    for (const { agent, terminal, shellPid, cwd, connected } of result.sessions) {
      const session = `${window} has ${agent} in terminal "${terminal}" (shell ${shellPid}, ${cwd})`;
      findings.push(
        connected
          ? ok(`${session}, and has claimed its bridge.`)
          : note(
              `${session}, with no bridge. Asks reach it.`,
              'For status and tools, connect the agent and restart it.',
            ),
      );
    }
  }
  // Every window hears from every bridge, so one that a window does not list is that window's own.
  const refusals = answers.flatMap(({ result }) => result.unlinked);
  for (const pid of new Set(refusals.map(({ bridgePid }) => bridgePid))) {
    const ofBridge = refusals.filter(({ bridgePid }) => bridgePid === pid);
    const refusal = ofBridge.find(({ underOwnTerminal }) => underOwnTerminal) ?? ofBridge[0];
    if (!refusal || ofBridge.length < answers.length) continue;
    const { agent, reason, underOwnTerminal } = refusal;
    const remedy = underOwnTerminal && !reason.includes('daemon') ? NO_SESSION_REMEDY : NO_TERMINAL_REMEDY;
    findings.push(note(`No window has claimed bridge ${pid} (${agent}). ${reason}`, remedy));
  }
  return findings.length > 0 ? findings : [note('No window answered.')];
}
