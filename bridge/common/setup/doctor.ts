import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { accountOf } from '../agents/account';
import type { AgentDefinition } from '../agents/definition';
import type { UserCatalog } from '../agents/user-agents';
import { PRODUCT_VERSION } from '../base/constants';
import { messageOf } from '../base/errors';
import { ancestorsOf, type ProcessTable } from '../platform/processes';
import { openProcessTable } from '../platform/system';
import { listEndpoints } from '../protocol/endpoints';
import { diagnose, type ResultOf } from '../protocol/messages';
import { faultOfFolder, systemLocations, type SocketLocations } from '../protocol/socket-folders';
import { queryWindows, type WindowAnswers } from '../protocol/window-queries';
import { dataFolder, identityOf, launcherPath } from '../store/folders';
import { explainWriteFault, tryWriting } from '../store/write-faults';
import { GAINS } from './context';
import { COST_OF_STOPPING, DAEMON_RUNS, stopCommand } from './daemon';
import { faultOfServer } from './launcher';
import { connectionOf, runProbe, type AgentProber, type AgentStatus } from './probe';
import { commandFor, targetOf, type Target } from './target';

/** A note needs no action. A fault always comes with what to do about it. */
export type Finding =
  | { readonly level: 'ok' | 'note'; readonly text: string; readonly remedy?: string }
  | { readonly level: 'fault'; readonly text: string; readonly remedy: string };

export interface Section {
  readonly id: 'processes' | 'sockets' | 'sessions' | 'launcher' | 'agents' | 'storage';
  readonly title: string;
  readonly findings: readonly Finding[];
}

export interface Report {
  readonly version: 1;
  readonly faults: number;
  readonly sections: readonly Section[];
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const note = (text: string, remedy?: string): Finding => ({ level: 'note', text, remedy });
export const fault = (text: string, remedy: string): Finding => ({ level: 'fault', text, remedy });

export const RELOAD = 'Run "Developer: Reload Window" in the editor.';

const LAUNCHER_TIMEOUT_MS = 10_000;

export async function checkLauncher(launcher: string): Promise<Finding[]> {
  const remedy = `${RELOAD} That puts this program back.`;
  if (!existsSync(launcher)) return [fault(`${launcher} is missing.`, remedy)];
  // Agents strip their servers' environment, so the launcher has to work with none.
  const options = { folder: homedir(), environment: {}, timeoutMs: LAUNCHER_TIMEOUT_MS };
  const output = await runProbe(launcher, ['--version'], options);
  if (output?.exitCode !== 0) return [fault(`${launcher} does not run. ${output?.stderr ?? ''}`, remedy)];
  const version = output.stdout.trim();
  if (version === '') return [fault(`${launcher} is damaged: it prints nothing.`, remedy)];
  const silence = version === PRODUCT_VERSION ? await faultOfServer(launcher, options) : undefined;
  if (silence !== undefined) return [fault(`"${launcher} mcp" does not answer an agent. ${silence}`, remedy)];
  if (version === PRODUCT_VERSION) return [ok(`${launcher} runs version ${version}.`)];
  const mismatch = `${launcher} runs version ${version}, and this is ${PRODUCT_VERSION}.`;
  return [note(mismatch, 'Update Socratic Shell in every editor, and reload their windows.')];
}

export function howToInstall({ npmPackage, command }: AgentDefinition): string {
  return npmPackage === undefined
    ? `Install ${command}, or give its absolute path in the setting socraticShell.agents.`
    : `Install it with: npm install -g ${npmPackage}`;
}

function daemonFault(target: Omit<Target, 'context'>): Finding {
  const text = `${target.name} has its settings, but ${DAEMON_RUNS}.`;
  return fault(text, `${COST_OF_STOPPING} Stop it with: ${stopCommand(target)}`);
}

/** `isRunning` says that a window has a session of it, wherever its program is. */
export function checkAgent(status: AgentStatus, isRunning = false): Finding[] {
  const { agent, installation, version, signedIn, connected, channelGap, outdated = [], problem } = status;
  const { id, name } = agent;
  const isThere = installation !== undefined || isRunning;
  const connect = `Run "Socratic Shell: Connect an Agent", or: socratic-shell connect ${id}`;
  const findings: Finding[] = [];
  if (!isThere) findings.push(note(`${name} is not installed.`, howToInstall(agent)));
  else if (!installation)
    findings.push(
      note(`${name} is running, but its program is not on this PATH, so it cannot be started from here.`),
    );
  else if (version === undefined && agent.probe) {
    const remedy = `Run "${agent.command} --version" in a terminal to see why.`;
    findings.push(note(`${name} is at ${installation.path}, and did not give its version.`, remedy));
  } else findings.push(ok(`${[name, version ?? []].flat().join(' ')} is at ${installation.path}.`));

  if (agent.isUntested)
    findings.push(note(`${name} is untested. An ask goes into its box as one line, and you press Enter.`));
  if (signedIn === 'no') findings.push(note(`${name} is not signed in.`, `Start ${name} and sign in there.`));
  if (problem !== undefined) findings.push(fault(problem, `Repair that file. ${connect}`));
  else if (status.hasDaemon) findings.push(daemonFault({ agent, name }));
  else if (connected === 'partly') findings.push(fault(`${name} is only partly connected.`, connect));
  else if (connected === 'yes' && !isThere)
    findings.push(note(`${name} has Socratic Shell in its settings, for when it is installed.`));
  else if (connected === 'yes') findings.push(ok(`${name} is connected.`));
  else if (connected === 'no' && isThere) findings.push(note(`${name} is not connected.`, connect));
  for (const part of outdated) findings.push(note(`An update gives ${name} ${GAINS[part]}.`, connect));
  if (channelGap === 'update')
    findings.push(
      note(`An update lets ${name} take asks with no keystrokes. Asks reach it as it is.`, connect),
    );
  if (channelGap === 'experimental') {
    const text = `Asks are typed into ${name}. It takes them with no keystrokes only in its experimental mode.`;
    findings.push(note(text, `${connect} --experimental`));
  }
  return findings;
}

export type Windows = WindowAnswers<ResultOf<typeof diagnose>>;

/** If nothing can be written, that is the one cause of all that the windows fail to save. */
export function checkStorage(folder: string, { answers }: Windows): Finding[] {
  const problems = answers.flatMap(({ result }) => result.problems ?? []);
  try {
    tryWriting(folder);
  } catch (error) {
    const { cause, remedy } = explainWriteFault(error, folder);
    const cost = 'Status can be late, turns may not be kept, and a reload can lose queued asks.';
    return [fault(`Socratic Shell cannot save its files: ${cause}. ${cost}`, remedy)];
  }
  return [ok(`${folder} can be written.`), ...problems.map(({ text, remedy }) => fault(text, remedy))];
}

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
    const unfit = faultOfFolder(folder);
    if (!unfit) return ok(`${folder} is private.`);
    if (unfit.isMissing) return ok(`${folder} is not in use.`);
    const remedy = `Remove it, or have its owner do so. ${RELOAD}`;
    return fault(`${folder} ${unfit.problem}, so it is not used.`, remedy);
  });
  for (const { endpoint } of answers) findings.push(ok(`${endpoint.file} answers.`));
  for (const silent of faults)
    findings.push(
      fault(`An editor window cannot be reached at ${silent.endpoint.file}. ${silent.fault}`, RELOAD),
    );
  if (answers.length + faults.length === 0) {
    const remedy = 'Open a trusted folder in the editor on this machine, with Socratic Shell enabled.';
    findings.push(fault('No editor window is running Socratic Shell.', remedy));
  }
  return findings;
}

const NO_TERMINAL_REMEDY =
  "To ask that agent, start it in one of the editor's terminals. If it is in one, a shared background " +
  'server runs it: connect the agent, stop that server, and start the agent again.';
const NO_BRIDGE_REMEDY = 'For status and tools, connect the agent and restart it.';
const NO_SESSION_REMEDY =
  'Only an interactive agent that holds its terminal is a session. If this is one, start it with Start Session.';

export function checkSessions({ answers }: Windows): Finding[] {
  const findings: Finding[] = [];
  for (const { endpoint, result } of answers) {
    const window = `Window ${endpoint.pid}`;
    if (result.sessions.length === 0) findings.push(ok(`${window} has no session.`));
    for (const { agent, terminal, shellPid, cwd, connected } of result.sessions) {
      const session = `${window} has ${agent} in terminal "${terminal}" (shell ${shellPid}, ${cwd})`;
      if (connected) findings.push(ok(`${session}, connected.`));
      else findings.push(note(`${session}, not connected. Asks reach it.`, NO_BRIDGE_REMEDY));
    }
  }
  // Every window hears from every bridge, so one that a window does not list is that window's own.
  const refusals = answers.flatMap(({ result }) => result.unlinked);
  for (const pid of new Set(refusals.map(({ bridgePid }) => bridgePid))) {
    const ofBridge = refusals.filter(({ bridgePid }) => bridgePid === pid);
    const refusal = ofBridge.find(({ underOwnTerminal }) => underOwnTerminal) ?? ofBridge[0];
    if (!refusal || ofBridge.length < answers.length) continue;
    const { agent, reason, underOwnTerminal, offTerminal } = refusal;
    const remedy = underOwnTerminal && !offTerminal ? NO_SESSION_REMEDY : NO_TERMINAL_REMEDY;
    findings.push(note(`No window lists ${agent}, which connected from process ${pid}. ${reason}`, remedy));
  }
  return findings.length > 0 ? findings : [note('No window answered.')];
}

export interface Patient {
  /** The process whose chain is shown. */
  readonly pid: number;
  readonly table: ProcessTable;
  readonly locations: SocketLocations;
  readonly dataFolder: string;
  readonly launcher: string;
  readonly agents: UserCatalog;
  readonly prober: AgentProber;
}

type Listed = Windows['answers'][number]['result']['sessions'];

/** The sessions with no bridge that read other settings than those which the rest of the report is about. */
export async function checkAccounts(
  sessions: Listed,
  statuses: readonly AgentStatus[],
  { table, prober }: Pick<Patient, 'table' | 'prober'>,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { id, agent: agentId, terminal } of sessions.filter(({ connected }) => !connected)) {
    const [usual, pid] = [statuses.find(({ agent }) => agent.id === agentId), identityOf(id)?.pid];
    if (!usual?.agent.connection || pid === undefined) continue;
    const target = targetOf(usual.agent, prober.context, await accountOf(usual.agent, pid, table));
    if (!target.account) continue;
    const { connected, hasDaemon, problem } = await connectionOf(target.agent, target.context);
    if (hasDaemon) findings.push(daemonFault(target));
    else if (connected !== 'yes') {
      const text =
        `Terminal "${terminal}" runs ${target.name}, which is not connected. ${problem ?? ''}`.trim();
      const remedy = `Click Connect on its row, or: ${commandFor(target, 'socratic-shell', 'connect', agentId)}`;
      // Whoever has connected the agent believes that this session is covered.
      findings.push(usual.connected === 'no' ? note(text, remedy) : fault(text, remedy));
    }
  }
  return findings;
}

async function checkAgents(patient: Patient, { answers }: Windows): Promise<Finding[]> {
  const { agents, prober } = patient;
  const sessions = answers.flatMap(({ result }) => result.sessions);
  const statuses = await prober.probeAll(agents.catalog);
  const hasNone = sessions.length === 0 && !statuses.some(({ installation }) => installation);
  const ownRemedy = 'Install one of those above, or name your own in the setting socraticShell.agents.';
  return [
    ...agents.problems.map((problem) =>
      fault(problem, 'Correct socraticShell.agents in your user settings.'),
    ),
    ...statuses.flatMap((status) =>
      checkAgent(
        status,
        sessions.some(({ agent }) => agent === status.agent.id),
      ),
    ),
    ...(await checkAccounts(sessions, statuses, patient)),
    ...(hasNone ? [fault('No agent is installed, so there is none to ask.', ownRemedy)] : []),
  ];
}

/** A check that throws is a fault of its own, and leaves the others to run. */
async function section(
  id: Section['id'],
  title: string,
  check: () => Finding[] | Promise<Finding[]>,
): Promise<Section> {
  try {
    return { id, title, findings: await check() };
  } catch (error) {
    const remedy = 'Put that right, and run Doctor again.';
    return { id, title, findings: [fault(`This could not be checked. ${messageOf(error)}`, remedy)] };
  }
}

export async function examine(patient: Patient): Promise<Report> {
  const { pid, table, locations, launcher } = patient;
  // The windows go first: the probes could keep a small machine too busy for them to answer in time.
  const windows = await queryWindows(listEndpoints(locations), diagnose, {});
  const sections = await Promise.all([
    section('processes', 'Where Doctor was started', () => checkProcesses(table, pid, windows)),
    section('sockets', 'Editor windows', () => checkSockets(locations, windows)),
    section('sessions', 'Running agents', () => checkSessions(windows)),
    section('launcher', 'The program that agents connect through', () => checkLauncher(launcher)),
    section('agents', 'Agents', () => checkAgents(patient, windows)),
    section('storage', 'Saved files', () => checkStorage(patient.dataFolder, windows)),
  ]);
  const faults = sections.flatMap(({ findings }) => findings).filter(({ level }) => level === 'fault');
  return { version: 1, faults: faults.length, sections };
}

/** Examines this process, and the real user's set-up. */
export function examineHere(agents: UserCatalog, prober: AgentProber): Promise<Report> {
  const here = { pid: process.pid, table: openProcessTable(), locations: systemLocations() };
  return examine({ ...here, dataFolder: dataFolder(), launcher: launcherPath(), agents, prober });
}
