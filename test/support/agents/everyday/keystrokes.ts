import type { Terminal } from '../../terminal';

/** The user's keys, which reach the terminal in one piece with the next paste, so that their timing never varies. */
export interface Intrusion {
  before?: string;
  after?: string;
}

/**
 * Taps what extensions write to the terminal, and gives a function that ends the tap and gives the writes.
 * All extensions of a window share one object for each terminal.
 */
export async function tapWrites({ window, shellPid }: Terminal, intrusion: Intrusion = {}) {
  await window.evaluate(
    async (vscode, { shellPid, before = '', after = '' }, state) => {
      const pids = await Promise.all(vscode.window.terminals.map(({ processId }) => processId));
      const terminal = vscode.window.terminals[pids.indexOf(shellPid)];
      const send = terminal.sendText;
      const writes: string[] = [];
      terminal.sendText = (text, execute) => {
        send(writes.push(text) === 1 ? before + text + after : text, execute);
      };
      state.endTap = () => {
        terminal.sendText = send;
        return writes;
      };
    },
    { shellPid, ...intrusion },
  );
  return () => window.evaluate((_vscode, _none, state): string[] => state.endTap());
}
