import type { ScreenView } from '../../bridge/common/agents/screen';
import { PaneScreen } from './pane-screen';
import { BLANK, type ScreenListener, type ScreenSource, type Unwatched } from './screen-source';
import type { Seat } from './seat';
import { TerminalScreen } from './terminal-screen';
import { TtyWrites } from './tty-writes';

export type { ScreenListener, Unwatched };

const NOT_IN_FRONT: Unwatched = {
  kind: 'unavailable',
  cause: 'It is not in the foreground of its terminal.',
  remedy: 'Bring it back, for example with fg.',
};

/** One agent's screen, from whichever source its seat has. */
export class Screen {
  private followed?: { seat: Seat; readonly writes: TtyWrites; readonly source: ScreenSource };
  private isFirst = true;
  private reported: Unwatched | undefined = NOT_IN_FRONT;
  private disposed = false;

  constructor(
    private readonly device: string | undefined,
    private readonly listener: ScreenListener,
  ) {}

  /** Undefined while `view()` is the agent's whole screen. */
  get unwatched(): Unwatched | undefined {
    return this.followed ? this.followed.source.unwatched : NOT_IN_FRONT;
  }

  /** False while the agent is known to have drawn something that `view()` does not have yet. */
  get isCurrent(): boolean {
    return this.whole?.isCurrent ?? false;
  }

  /** Whether the agent has bracketed paste on. Undefined where the output from its start was not seen. */
  get isInPasteMode(): boolean | undefined {
    return this.whole?.isInPasteMode;
  }

  /** When the agent last wrote to its terminal, by the system clock's `elapsed`, as far as that is reported. */
  get drawnAt(): number {
    return this.followed?.writes.lastAt ?? -Infinity;
  }

  view(): ScreenView {
    return this.whole?.view() ?? BLANK;
  }

  /** Call it at each refresh, with the seat whose foreground the agent has, or with none. */
  follow(seat: Seat | undefined): void {
    if (this.disposed) return;
    if (!seat) this.leave();
    else {
      this.followed ??= this.open(seat);
      this.followed.seat = seat;
      const { source } = this.followed;
      if (source instanceof TerminalScreen) source.follow(seat, this.isFirst);
    }
    this.isFirst = false;
    this.reportChange();
  }

  /** Takes in all that can be had now. */
  async catchUp(): Promise<void> {
    await this.followed?.source.catchUp();
  }

  dispose(): void {
    this.disposed = true;
    this.leave();
  }

  private get whole(): ScreenSource | undefined {
    return this.unwatched ? undefined : this.followed?.source;
  }

  private open(seat: Seat): NonNullable<Screen['followed']> {
    const { listener } = this;
    const writes = new TtyWrites(this.device);
    const isHeard = (): boolean => this.followed?.writes === writes;
    const relay: ScreenListener = {
      onTitle: (title) => isHeard() && listener.onTitle(title),
      onProgress: (progress) => isHeard() && listener.onProgress(progress),
      onDraw: () => isHeard() && this.whole && listener.onDraw(),
      onHidden: () => listener.onHidden(),
      onFault: (error) => listener.onFault(error),
      onWatchChange: () => {
        if (!isHeard()) return;
        this.reportChange();
        relay.onDraw();
      },
    };
    const source = seat.capture
      ? new PaneScreen(seat.capture, writes, relay)
      : new TerminalScreen(writes, relay);
    return { seat, writes, source };
  }

  private leave(): void {
    this.followed?.source.dispose();
    this.followed?.writes.dispose();
    this.followed = undefined;
  }

  private reportChange(): void {
    const { unwatched, reported } = this;
    if (unwatched === reported) return;
    this.reported = unwatched;
    const occupant = this.followed?.seat.occupant;
    if (unwatched?.kind === 'unavailable') occupant?.log(`cannot be watched. ${unwatched.cause}`);
    else if (!unwatched && reported !== NOT_IN_FRONT) occupant?.log('is watched from here on.');
    this.listener.onWatchChange();
  }
}
