import { STILL_AFTER_MS, type ScreenState } from '../status/signal';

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
  private stillTimer?: NodeJS.Timeout;
  private settleTimer?: NodeJS.Timeout;
  private disposed = false;

  constructor(
    private readonly listener: MotionListener,
    private readonly restlessRow?: RegExp,
  ) {}

  get isSettling(): boolean {
    return this.settleTimer !== undefined;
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
    this.settleTimer = setTimeout(() => {
      this.settleTimer = undefined;
      this.settledText = this.steadyText();
      this.listener.onSettled();
    }, SETTLE_MS);
  }

  unsettle(): void {
    clearTimeout(this.settleTimer);
    this.settleTimer = this.settledText = undefined;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.stillTimer);
    this.unsettle();
  }

  private steadyText(): string | undefined {
    return this.text?.replace(/.+/g, (row) => (this.restlessRow?.test(row) ? '' : row));
  }

  private change(text: string | undefined): void {
    if (this.disposed) return;
    const now = Date.now();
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
    // File times have fractions of a millisecond, which Date.now() lacks.
    const since = Date.now() + 1;
    clearTimeout(this.stillTimer);
    this.stillTimer = setTimeout(() => {
      this.moving = false;
      this.listener.onMotion('still', since);
    }, STILL_AFTER_MS);
  }
}
