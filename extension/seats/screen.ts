import type { ScreenView } from '../../bridge/common/agents/screen';
import type { SequenceListener } from './emulator';
import { ScreenWatcher } from './screen-watcher';
import type { Seat } from './seat';

export interface ScreenListener extends SequenceListener {
  /** `view()` has taken in new output. The titles and progress in that output have been told of. */
  onDraw(): void;
  /** The agent has been drawing for a while without a pause, so the editor holds its output back. */
  onHidden(): void;
  /** `unwatched` has changed. */
  onWatchChange(): void;
  onFault(error: unknown): void;
}

/** Why there is no screen. `cause` and `remedy` are sentences for the user. */
export type Unwatched =
  /** It is being got, and nothing is wrong. */
  | { readonly kind: 'coming' }
  | { readonly kind: 'unavailable'; readonly cause: string; readonly remedy: string };

/** One agent's screen, from whichever source its seat has. */
export class Screen {
  private watcher?: ScreenWatcher;

  constructor(
    private readonly device: string | undefined,
    private readonly listener: ScreenListener,
  ) {}

  /** Undefined while `view()` is the agent's whole screen. */
  get unwatched(): Unwatched | undefined {
    if (this.watcher) return undefined;
    return { kind: 'unavailable', cause: 'Its output cannot be read.', remedy: 'Start the agent again.' };
  }

  /** False while the agent is known to have drawn something that `view()` does not have yet. */
  get isCurrent(): boolean {
    return this.watcher?.isCurrent ?? false;
  }

  /** Whether the agent has bracketed paste on. Undefined where the output from its start was not seen. */
  get isInPasteMode(): boolean | undefined {
    return this.watcher?.isInPasteMode;
  }

  view(): ScreenView {
    return this.watcher?.view() ?? { lines: [], strongLines: [] };
  }

  /** Call it at each refresh, with the seat whose foreground the agent has, or with none. */
  follow(seat: Seat | undefined): void {
    const output = seat?.output;
    if (this.watcher?.output === output) return;
    this.watcher?.dispose();
    this.watcher = output && new ScreenWatcher(output, this.device, this.listener);
    this.listener.onWatchChange();
  }

  /** Takes in all that can be had now. */
  async catchUp(): Promise<void> {
    await this.watcher?.catchUp();
  }

  dispose(): void {
    this.watcher?.dispose();
  }
}
