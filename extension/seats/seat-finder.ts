import { multiplexerInForeground } from '../../bridge/common/platform/foreground';
import type { ProcessInfo, ProcessTable } from '../../bridge/common/platform/processes';
import type { Panes } from './multiplexer';
import { seatOfTerminal, type EditorTerminal, type Seat } from './seat';
import { TmuxPanes, type TmuxPanesOptions } from './tmux-panes';

export interface SeatFinderOptions extends TmuxPanesOptions {
  readonly terminals: () => readonly EditorTerminal[];
}

/** Finds a window's seats: its terminals, and the panes of the multiplexers in them. */
export class SeatFinder {
  private readonly multiplexers: readonly Panes[];

  constructor(private readonly options: SeatFinderOptions) {
    this.multiplexers = [new TmuxPanes(options)];
  }

  /** Whether there is anywhere for an agent to be. */
  get hasSeats(): boolean {
    return this.options.terminals().length > 0 || this.multiplexers.some(({ hasSeats }) => hasSeats);
  }

  /** `taken` has the first processes of the seats that an agent holds, where no multiplexer is looked for. */
  async find(table: ProcessTable, taken: ReadonlySet<number>): Promise<Seat[]> {
    const seats: Seat[] = [];
    const served = this.multiplexers.map((panes) => ({
      panes,
      clients: new Map<ProcessInfo, EditorTerminal>(),
    }));
    for (const terminal of this.options.terminals()) {
      const { shellPid } = terminal;
      const found = taken.has(shellPid) ? undefined : await multiplexerInForeground(table, shellPid);
      if (found) served.find(({ panes }) => panes.kind === found.kind)?.clients.set(found.client, terminal);
      seats.push(seatOfTerminal(terminal, found?.kind));
    }
    for (const { panes, clients } of served) seats.push(...(await panes.find(table, clients)));
    return seats;
  }
}
