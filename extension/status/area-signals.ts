import type { InputArea } from '../../bridge/common/agents/screen';
import type { Trouble } from '../../bridge/common/agents/trouble';
import { isBusy } from '../../bridge/common/base/constants';
import { systemClock, Timer } from '../../bridge/common/base/time';
import type { Unwatched } from '../seats/screen';
import { isAfter, type Evidence } from './evidence';
import type { NewSignal } from './signal';

/** An agent's input area, or why it is not known. */
export type Sight =
  | InputArea
  /** The agent draws without a pause, as under a fast spinner, so the editor holds its output back. */
  | { readonly kind: 'hidden' }
  | { readonly kind: 'unwatched'; readonly why: Unwatched }
  | { readonly kind: 'noReader' };

/** A spinner can be gone for a frame or two between the steps of a turn. */
export const REST_MS = 300;
/** How long a hook that tells of work outranks a screen that shows none. */
export const HOOK_LEAD_MS = 1500;
/** How long an agent may take from an empty box to its spinner, after Enter, and we to notice one that is hidden. */
export const TURN_START_MS = 1500;
/** With no screen, how long a hook may take to tell of that turn. */
export const UNSEEN_TURN_START_MS = 10_000;

type Reading = Pick<NewSignal, 'state' | 'ending' | 'trouble'>;

export interface AreaListener {
  readonly evidence: Evidence;
  hear(signal: NewSignal): void;
}

/** Turns sights of the input area into signals. Work and dialogs count at once, and rest once it has lasted. */
export class AreaSignals {
  private reading?: Reading;
  /** Until then, a spinner that appears is from the turn that a hook has just ended. */
  private lagEndsAt = 0;
  /** A prompt of ours has gone, and the screen has shown neither its turn nor a lasting rest. */
  private isTurnDue = false;
  private readonly timer: Timer;

  constructor(
    private readonly status: AreaListener,
    private readonly clock = systemClock,
    private readonly screenLagMs: () => number | undefined = () => undefined,
  ) {
    this.timer = new Timer(clock);
  }

  see(sight: Sight, trouble?: Trouble): void {
    const reading = this.readingOf(sight, trouble);
    if (JSON.stringify(reading) === JSON.stringify(this.reading)) return;
    this.reading = reading;
    const wait = this.waitFor(reading);
    if (wait === 0) this.say();
    else this.timer.start(wait, () => this.say());
  }

  /** A hook has told of the state. The screen has its say again once it has had time to follow. */
  noteHook(): void {
    if (!this.reading && this.isTurnDue) this.say();
    if (!this.reading) return;
    this.lagEndsAt = this.isInReportedTurn ? 0 : this.clock.elapsed() + HOOK_LEAD_MS;
    if (this.isInReportedTurn || this.reading.state === 'working')
      this.timer.start(this.hookLeadOver(this.reading), () => this.say());
    else if (this.timer.isRunning) this.say();
  }

  /** The agent has taken a prompt of ours, and no hook has said so. Its screen may not show the turn yet. */
  noteSubmission(): void {
    if (isBusy(this.reading?.state)) return;
    this.status.hear({ source: 'area', state: 'working', at: this.clock.now() });
    this.isTurnDue = true;
    this.timer.start(this.reading ? TURN_START_MS : UNSEEN_TURN_START_MS, () => this.say());
  }

  dispose(): void {
    this.timer.dispose();
  }

  private get isInReportedTurn(): boolean {
    return isBusy(this.status.evidence.hook?.state);
  }

  private hookLeadOver({ state, ending }: Reading): number {
    return (state === 'idle' && !ending ? this.screenLagMs() : undefined) ?? HOOK_LEAD_MS;
  }

  private readingOf(sight: Sight, trouble: Trouble | undefined): Reading | undefined {
    switch (sight.kind) {
      case 'dialog':
        return { state: 'waiting', trouble };
      case 'busy':
        return { state: 'working', trouble };
      case 'hidden': {
        // An agent can go on drawing after its turn, and its title and progress are held back with the rest.
        const { hook } = this.status.evidence;
        if (hook?.state === 'idle' && !hook.unsure) return { state: 'idle' };
        // The spinner of a retry hides the screen as any other does.
        return this.reading?.state === 'working' ? this.reading : { state: 'working' };
      }
      case 'empty':
      case 'draft':
        return sight.cutShort === 'failed' || trouble?.isRetrying === false
          ? { state: 'failed', trouble }
          : { state: 'idle', ending: sight.cutShort };
      case 'shell':
        return this.reading?.state === 'failed'
          ? this.reading
          : { state: 'idle', ending: this.reading?.ending };
      case 'other':
        return {};
      case 'unwatched':
      case 'noReader':
        return undefined;
    }
  }

  private waitFor(reading: Reading | undefined): number {
    if (!reading || reading.state === 'waiting') return 0;
    if (reading.state === 'working') return Math.max(0, this.lagEndsAt - this.clock.elapsed());
    const { hook, area, turnEnd } = this.status.evidence;
    // Half a frame reads as no known look.
    if (reading.state === undefined) return area ? REST_MS : 0;
    if (hook && hook.sequence === turnEnd?.sequence) return 0;
    // opencode draws a new page with an empty box before the spinner of its first turn.
    if (this.isTurnDue && !this.isInReportedTurn) return TURN_START_MS;
    const wasAtRest = area?.state === 'idle' || area?.state === 'failed';
    if (this.isInReportedTurn && !(wasAtRest && isAfter(area, hook)))
      return reading.state === 'failed' || reading.ending ? REST_MS : this.hookLeadOver(reading);
    return isBusy(area?.state) ? REST_MS : 0;
  }

  private say(): void {
    this.timer.stop();
    // With no screen, nothing else would take back the work that a submission stood for.
    const hasNews = this.reading !== undefined || this.isTurnDue;
    if (!this.reading || this.reading.state) this.isTurnDue = false;
    if (hasNews) this.status.hear({ source: 'area', ...this.reading, at: this.clock.now() });
  }
}
