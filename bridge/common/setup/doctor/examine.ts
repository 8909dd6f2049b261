import type { UserCatalog } from '../../agents/user-agents';
import { messageOf } from '../../base/errors';
import type { ProcessTable } from '../../platform/process-table';
import { listEndpoints } from '../../protocol/endpoints';
import { diagnose } from '../../protocol/messages';
import type { SocketLocations } from '../../protocol/socket-folders';
import { queryWindows } from '../../protocol/window-queries';
import type { AgentProber } from '../probe/prober';
import { checkAgent, checkLauncher } from './installation';
import { fault, type Finding, type Report, type Section } from './report';
import { checkProcesses, checkSessions, checkSockets } from './windows';

export interface Patient {
  /** The process whose chain is shown. */
  readonly pid: number;
  readonly table: ProcessTable;
  readonly locations: SocketLocations;
  readonly launcher: string;
  readonly agents: UserCatalog;
  readonly prober: AgentProber;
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

export async function examine({ pid, table, locations, launcher, agents, prober }: Patient): Promise<Report> {
  // The windows go first: the probes could keep a small machine too busy for them to answer in time.
  const windows = await queryWindows(listEndpoints(locations), diagnose, {});
  const sections = await Promise.all([
    section('processes', 'Process chain', () => checkProcesses(table, pid, windows)),
    section('sockets', 'Sockets', () => checkSockets(locations, windows)),
    section('sessions', 'Sessions and bridges', () => checkSessions(windows)),
    section('launcher', 'Launcher', () => checkLauncher(launcher)),
    section('agents', 'Agents', async () => [
      ...agents.problems.map((problem) =>
        fault(problem, 'Correct socraticShell.agents in your user settings.'),
      ),
      ...(await prober.probeAll(agents.catalog)).flatMap(checkAgent),
    ]),
  ]);
  const faults = sections.flatMap(({ findings }) => findings).filter(({ level }) => level === 'fault');
  return { version: 1, faults: faults.length, sections };
}
