import type { Multiplexer, ProcessInfo, ProcessTable } from '../../bridge/common/platform/processes';
import type { TerminalSize } from '../../bridge/common/platform/tty';
import type { EditorTerminal, Seat } from './seat';

/** What a pane's program has on its screen, whatever the multiplexer shows of it. */
export interface PaneImage {
  readonly size: TerminalSize;
  /** With the sequences that set their attributes. */
  readonly rows: readonly string[];
  /** Absent until a program sets one. */
  readonly title?: string;
  readonly isInPasteMode?: boolean;
}

/** The panes of one kind of multiplexer. Agents under a kind that has none of these take no asks. */
export interface Panes {
  readonly kind: Multiplexer;
  /** Whether it knows of panes, even with no terminal attached. */
  readonly hasSeats: boolean;
  /** `clients` are its processes in the foreground of this window's terminals. Each seat has `pane` and `capture`. */
  find(table: ProcessTable, clients: ReadonlyMap<ProcessInfo, EditorTerminal>): Promise<Seat[]>;
}
