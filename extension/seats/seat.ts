import * as z from 'zod/mini';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { oneLine } from '../../bridge/common/base/text';
import type { Multiplexer } from '../../bridge/common/platform/processes';
import { attachCommand, showPane, writeToPane } from '../../bridge/common/platform/tmux';
import type { CommandOutput } from './command-output';
import type { Attached } from './tmux-servers';

/** What the logic needs of one of the editor's terminals. */
export interface EditorTerminal {
  readonly shellPid: number;
  readonly name: string;
  /** When this window got the terminal. */
  readonly since: number;
  readonly isActive: boolean;
  /** Of the last command that its shell has started, where shell integration reports one. */
  readonly output?: CommandOutput;
  write(text: string): void;
  focus(): void;
}

/** A seat has refused a write, for the reason in the message, and none of the text has gone. */
export class NotWritten extends Error {}

/** A place where an agent can take input: a terminal, or a tmux pane. */
export interface Seat {
  /** For a pane, the terminal that is attached to it, or last was. That terminal is not the agent's alone. */
  readonly terminal: Pick<EditorTerminal, 'shellPid' | 'name' | 'since'>;
  /** The first process on the seat's tty. */
  readonly rootPid: number;
  readonly name: string;
  /** When this window got the seat. Of two windows that have it, the later one owns its sessions. */
  readonly since: number;
  /** Set for a tmux pane. It is shown while it takes the keys of one of the window's terminals. */
  readonly pane?: { readonly isShown: boolean };
  /** The multiplexer that has the terminal, which is then no agent's own. */
  readonly multiplexer?: Multiplexer;
  /** What the running command prints, if that can be watched. */
  readonly output?: CommandOutput;
  /** Whether it is what the window's active terminal shows. */
  isInFront(): boolean;
  /**
   * Only Typist calls this. `isSafe` runs as the last step before the text goes; if it gives false, so does this,
   * and nothing is written. Throws NotWritten if the text surely did not go. After any other error, it may have.
   */
  write(text: string, isSafe: () => Promise<boolean>): Promise<boolean>;
  focus(): Promise<void> | void;
}

export function seatOfTerminal(terminal: EditorTerminal, multiplexer?: Multiplexer): Seat {
  return {
    terminal,
    multiplexer,
    rootPid: terminal.shellPid,
    since: terminal.since,
    get name() {
      return terminal.name;
    },
    get output() {
      return terminal.output?.hasEnded ? undefined : terminal.output;
    },
    isInFront: () => terminal.isActive,
    async write(text, isSafe) {
      if (!(await isSafe())) return false;
      terminal.write(text);
      return true;
    },
    focus: () => terminal.focus(),
  };
}

/** Why agents inside the seat's multiplexer take no asks, if it is one whose panes cannot be addressed. */
export function whyClosed({ multiplexer }: Seat): string | undefined {
  if (multiplexer === undefined || multiplexer === 'tmux') return undefined;
  return `Agents under ${multiplexer} take no asks, since text could reach the wrong pane. Use tmux or a plain terminal.`;
}

/** A tmux pane as it was when one of this window's terminals was last attached to its session. */
export const knownPaneSchema = z.object({
  server: z.object({ program: z.string(), socket: z.string() }),
  id: z.string().check(z.regex(/^%\d+$/)),
  pid: z.int(),
  startTime: z.string(),
  label: z.string(),
  terminal: z.object({ shellPid: z.int(), name: z.string(), since: z.number() }),
  since: z.number(),
});
export type KnownPane = z.infer<typeof knownPaneSchema>;

/** One of the editor's terminals, and the tmux client in it. */
export interface Viewer extends Attached {
  readonly terminal: EditorTerminal;
}

export interface PaneSurroundings {
  readonly log: Log;
  /** Opens a terminal that runs this command line in place of a shell, and focuses it. */
  readonly openTerminal?: (name: string, commandLine: readonly [string, ...string[]]) => void;
}

function placeIn({ client, listing }: Viewer, { id, pid }: KnownPane) {
  return listing.panes.find(
    (pane) => pane.id === id && pane.pid === pid && pane.sessionId === client.sessionId,
  );
}

/** `viewers` are all of the window's terminals that run tmux, the latest first. */
export function seatOfPane(pane: KnownPane, viewers: readonly Viewer[], around: PaneSurroundings): Seat {
  const { server } = pane;
  const attached = viewers.filter((viewer) => placeIn(viewer, pane));
  const showing = attached.filter((viewer) => placeIn(viewer, pane)?.isActive);
  const isDetached = attached.length === 0;
  const label = oneLine(pane.label, 80);
  const warn = (error: unknown): void =>
    around.log.warn(`Pane ${label} cannot be shown. ${messageOf(error)}`);

  async function focus(): Promise<void> {
    // A terminal that has switched to another tmux session can switch back.
    const former = viewers.find(
      (viewer) =>
        viewer.terminal.shellPid === pane.terminal.shellPid && viewer.server.socket === server.socket,
    );
    const viewer = attached.find(({ terminal }) => terminal.isActive) ?? attached[0] ?? former;
    if (!viewer) {
      around.openTerminal?.('tmux', attachCommand(server, pane));
      return;
    }
    await showPane(server, viewer.client, placeIn(viewer, pane) ?? pane);
    viewer.terminal.focus();
  }

  return {
    terminal: pane.terminal,
    rootPid: pane.pid,
    name: isDetached ? `${label} (detached)` : `${pane.terminal.name} ${label}`,
    // Halved, it is earlier than any attach, and still later than that of a window that had the pane before.
    since: isDetached ? pane.since / 2 : pane.since,
    pane: { isShown: showing.length > 0 },
    isInFront: () => showing.some(({ terminal }) => terminal.isActive),
    async write(text, isSafe) {
      if (!(await isSafe())) return false;
      await writeToPane(server, pane, text);
      return true;
    },
    focus: () => focus().catch(warn),
  };
}
