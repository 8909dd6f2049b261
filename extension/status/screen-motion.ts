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
/** How long the screen must rest after a turn before its text counts as that of the idle agent. */
export const SETTLE_MS = 400;
/** A spinner changes the text more often than this, and a dialog's blinking less often. */
const ANIMATION_GAP_MS = 350;
const ANIMATION_MS = 1000;

export interface MotionListener {
  onMotion(state: ScreenState, at: number): void;
  onSettled(): void;
}

/** Tells a changing screen from a still one, from its text at each look. */
export class ScreenMotion {
  private text?: string;
  private settledText?: string;
  private moving = false;
  private lastChangeAt = 0;
  private run?: { since: number; reported: boolean };
  private readonly stillTimer: Timer;
  private readonly settleTimer: Timer;
  private disposed = false;

  constructor(
    private readonly listener: MotionListener,
    private readonly restlessRow?: RegExp,
    private readonly clock = systemClock,
  ) {
    [this.stillTimer, this.settleTimer] = [new Timer(clock), new Timer(clock)];
  }

  get isSettling(): boolean {
    return this.settleTimer.isRunning;
  }

  /** Whether the text is what it was when the screen settled, apart from the restless row. */
  get isAsSettled(): boolean {
    return this.settledText !== undefined && this.settledText === this.steadyText();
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

  /** Takes the text as settled once it has rested. */
  settle(): void {
    this.unsettle();
    this.settleTimer.start(SETTLE_MS, () => {
      this.settledText = this.steadyText();
      this.listener.onSettled();
    });
  }

  unsettle(): void {
    this.settleTimer.stop();
    this.settledText = undefined;
  }

  dispose(): void {
    this.disposed = true;
    this.stillTimer.dispose();
    this.settleTimer.dispose();
    this.unsettle();
  }

  private steadyText(): string | undefined {
    return this.text?.replace(/.+/g, (row) => (this.restlessRow?.test(row) ? '' : row));
  }

  private change(text: string | undefined): void {
    if (this.disposed) return;
    const now = this.clock.now();
    this.text = text;
    if (!this.moving) this.listener.onMotion('changing', now);
    this.moving = true;
    if (!this.run || now - this.lastChangeAt > ANIMATION_GAP_MS) this.run = { since: now, reported: false };
    this.lastChangeAt = now;
    if (!this.run.reported && now - this.run.since >= ANIMATION_MS) {
      this.run.reported = true;
      this.listener.onMotion('animated', this.run.since + 1);
    }
    this.awaitStillness();
    if (this.isSettling) this.settle();
  }

  private awaitStillness(): void {
    // File times have fractions of a millisecond, which the clock lacks.
    const since = this.clock.now() + 1;
    this.stillTimer.start(STILL_AFTER_MS, () => {
      this.moving = false;
      this.listener.onMotion('still', since);
    });
  }
}
