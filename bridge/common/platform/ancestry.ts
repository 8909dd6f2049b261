import type { ProcessInfo, ProcessTable } from './process-table';

export const MAX_ANCESTORS = 64;

/** The process's ancestors, nearest first. */
export async function ancestorsOf(table: ProcessTable, pid: number): Promise<ProcessInfo[]> {
  const ancestors: ProcessInfo[] = [];
  // Windows keeps a dead parent's PID and reuses it, which can close a loop.
  const seen = new Set([pid]);
  let current = await table.get(pid);
  while (current && !seen.has(current.parentPid) && ancestors.length < MAX_ANCESTORS) {
    seen.add(current.parentPid);
    current = await table.get(current.parentPid);
    if (current) ancestors.push(current);
  }
  return ancestors;
}

/** The descendants that share the process's terminal, parents before their children. */
export async function descendantsOnTerminal(table: ProcessTable, root: ProcessInfo): Promise<ProcessInfo[]> {
  const found = new Map([[root.pid, root]]);
  for (const { pid } of found.values()) {
    for (const child of await table.children(pid)) {
      if (child.terminal?.device === root.terminal?.device) found.set(child.pid, child);
    }
  }
  return [...found.values()].slice(1);
}
