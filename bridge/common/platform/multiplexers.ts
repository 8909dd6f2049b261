import { descendantsOnTerminal } from './ancestry';
import { isInForeground, type ProcessInfo, type ProcessTable } from './process-table';

export type Multiplexer = 'tmux' | 'screen' | 'zellij';

/** On Linux, tmux renames its processes "tmux: client" and "tmux: server". */
const PROCESS_NAME = /^(tmux|screen|zellij)(?::.*|-[\d.]+)?$/;

export function multiplexerNamed(processName: string): Multiplexer | undefined {
  return PROCESS_NAME.exec(processName.toLowerCase())?.[1] as Multiplexer | undefined;
}

/** The multiplexer's client that has the terminal whose first process is `rootPid`, if one has. */
export async function multiplexerInForeground(
  table: ProcessTable,
  rootPid: number,
): Promise<{ kind: Multiplexer; client: ProcessInfo } | undefined> {
  const root = table.knowsForeground ? await table.get(rootPid) : undefined;
  for (const client of root ? [root, ...(await descendantsOnTerminal(table, root))] : []) {
    const kind = multiplexerNamed(client.name);
    if (kind !== undefined && isInForeground(client)) return { kind, client };
  }
  return undefined;
}
