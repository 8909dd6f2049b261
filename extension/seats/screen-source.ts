import type { ScreenView } from '../../bridge/common/agents/screen';
import type { SequenceListener } from './emulator';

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

export const COMING: Unwatched = { kind: 'coming' };
export const BLANK: ScreenView = { lines: [], strongLines: [] };

/** One way to have a screen. Its members mean what `Screen`'s do. */
export interface ScreenSource {
  readonly unwatched: Unwatched | undefined;
  readonly isCurrent: boolean;
  readonly isInPasteMode: boolean | undefined;
  view(): ScreenView;
  catchUp(): Promise<void>;
  dispose(): void;
}
