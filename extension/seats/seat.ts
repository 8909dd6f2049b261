import type { Multiplexer } from '../../bridge/common/platform/multiplexers';

/** What the logic needs of one of the editor's terminals. */
export interface EditorTerminal {
  readonly shellPid: number;
  readonly name: string;
  /** When this window got the terminal. */
  readonly since: number;
  readonly isActive: boolean;
  write(text: string): void;
  focus(): void;
}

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
  /** Whether it is what the window's active terminal shows. */
  isInFront(): boolean;
  /** Only deliver() calls this. */
  write(text: string): Promise<void> | void;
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
    isInFront: () => terminal.isActive,
    write: (text) => terminal.write(text),
    focus: () => terminal.focus(),
  };
}

/** Why agents inside the seat's multiplexer take no asks, if it is one whose panes cannot be addressed. */
export function whyClosed({ multiplexer }: Seat): string | undefined {
  if (multiplexer === undefined || multiplexer === 'tmux') return undefined;
  return `Agents under ${multiplexer} take no asks, since text could reach the wrong pane. Use tmux or a plain terminal.`;
}
