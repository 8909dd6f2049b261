import { ensureSystemPath, runTool } from '../base/run';
import { openListedTable, type ListedProcess, type ProcessSources } from './listed-table';
import { isProcReadable, openProcTable } from './proc-table';
import type { ProcessTable } from './processes';

async function findProcesses(by: 'pid' | 'name', value: string | number): Promise<ListedProcess[]> {
  ensureSystemPath();
  const { default: find } = await import('find-process');
  return find(by, value);
}

export const librarySources: ProcessSources = {
  platform: process.platform,
  async list() {
    // ps-list has no helper program for Windows on ARM.
    if (process.platform === 'win32' && process.arch === 'arm64') return findProcesses('name', '');
    ensureSystemPath();
    const { default: psList } = await import('ps-list');
    return psList();
  },
  commandLine: async (pid) => (await findProcesses('pid', pid))[0]?.cmd,
  run: runTool,
};

let procReadable: boolean | undefined;

/** Whether a look at the process table costs microseconds, as opposed to starting programs. */
export function isTableCheap(): boolean {
  return (procReadable ??= process.platform === 'linux' && isProcReadable());
}

export function openProcessTable(): ProcessTable {
  return isTableCheap() ? openProcTable() : openListedTable(librarySources);
}
