import { systemClock, Timer } from '../../bridge/common/base/time';

/**
 * - `changing`: the text began to change after being still.
 * - `animated`: it has changed at every look for a while, as under a spinner.
 * - `still`: it has not changed, and nothing has been reported, for STILL_AFTER_MS from `at`.
 * - `lost`: it cannot be watched any more.
 * - `silent`: it cannot be watched, and the agent has neither reported nor printed since `at`.
 */
export const SCREEN_STATES = ['changing', 'animated', 'still', 'lost', 'silent'] as const;
export type ScreenState = (typeof SCREEN_STATES)[number];

/** Longer than the longest pause in a working agent's output, which is 1.5 s. */
export const STILL_AFTER_MS = 3000;
/** A spinner changes the text more often than this, and a dialog's blinking less often. */
const ANIMATION_GAP_MS = 350;
const ANIMATION_MS = 1000;

/** Tells a changing screen from a still one, from its text at each look. */
export class ScreenMotion {
  private text?: string;
  private moving = false;
  private lastChangeAt = 0;
  private run?: { since: number; reported: boolean };
  private readonly stillTimer: Timer;
  private disposed = false;

  constructor(
    private readonly onMotion: (state: ScreenState, at: number) => void,
    private readonly clock = systemClock,
  ) {
    this.stillTimer = new Timer(clock);
  }

  observe(text: string): void {
    if (text !== this.text) this.change(text);
  }

  /** The screen is being drawn on, and its text is not known. */
  observeUnseen(): void {
    this.change(undefined);
  }

  /** Starts the counts anew, so that neither stillness nor motion from before a report can overtake it. */
  noteReport(): void {
    this.run = undefined;
    this.awaitStillness();
  }

  dispose(): void {
    this.disposed = true;
    this.stillTimer.dispose();
  }

  private change(text: string | undefined): void {
    if (this.disposed) return;
    const now = this.clock.elapsed();
    this.text = text;
    if (!this.moving) this.onMotion('changing', this.clock.now());
    this.moving = true;
    if (!this.run || now - this.lastChangeAt > ANIMATION_GAP_MS) this.run = { since: now, reported: false };
    this.lastChangeAt = now;
    if (!this.run.reported && now - this.run.since >= ANIMATION_MS) {
      this.run.reported = true;
      this.onMotion('animated', this.clock.now());
    }
    this.awaitStillness();
  }

  private awaitStillness(): void {
    const since = this.clock.now();
    this.stillTimer.start(STILL_AFTER_MS, () => {
      this.moving = false;
      this.onMotion('still', since);
    });
  }
}
