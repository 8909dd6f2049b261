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

/** A place where an agent can take input. */
export interface Seat {
  readonly terminal: EditorTerminal;
  /** The first process on the seat's tty. */
  readonly rootPid: number;
  readonly name: string;
  /** When this window got the seat. Of two windows that have it, the later one owns its sessions. */
  readonly since: number;
  /** Whether it is what the window's active terminal shows. */
  isInFront(): boolean;
  /** Only deliver() calls this. */
  write(text: string): Promise<void> | void;
  focus(): Promise<void> | void;
}

export function seatOfTerminal(terminal: EditorTerminal): Seat {
  return {
    terminal,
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
