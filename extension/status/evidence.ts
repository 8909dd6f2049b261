import * as z from 'zod/mini';
import { isBusy } from '../../bridge/common/base/constants';
import { signalSchema, type Signal } from './signal';
import type { Verdict } from './verdict';

const latest = z.optional(signalSchema);

/** The latest signal of each kind. It is all that the state is worked out from. */
export const evidenceSchema = z.object({
  hook: latest,
  file: latest,
  title: latest,
  progress: latest,
  model: latest,
  /** What the agent's screen reader made of its input area. */
  area: latest,
  screen: latest,
  /** The last time that the screen was lost. What was read from it before is out of date. */
  loss: latest,
  /** The last time that the screen began to change. */
  wakening: latest,
  /** The last hook that showed a turn under way. */
  work: latest,
  /** The last time that the input area showed one. */
  shownWork: latest,
  /** The last time that it showed an error. */
  shownFailure: latest,
  /** The last hook that said how a turn ended. */
  turnEnd: latest,
  /** The last report of an API's refusal, or what has since shown that it is over. */
  refusal: latest,
  /** The last hook that said what a dialog is about, or what has since shown that it is over. */
  request: latest,
  prompt: latest,
  /** The last line from a hook: a prompt, a tool call or a reply. */
  activity: latest,
  /** The last line that the model wrote with report_status. */
  statement: latest,
});
export type Evidence = z.infer<typeof evidenceSchema>;

const KINDS: Record<keyof Evidence, (signal: Signal) => boolean> = {
  hook: ({ source, state }) => source === 'hook' && state !== undefined,
  file: ({ source }) => source === 'file',
  title: ({ source }) => source === 'title',
  progress: ({ source }) => source === 'progress',
  model: ({ source, state }) => source === 'model' && state !== undefined,
  area: ({ source }) => source === 'area',
  screen: ({ screen }) => screen !== undefined,
  loss: ({ screen }) => screen === 'lost',
  wakening: ({ screen }) => screen === 'changing',
  work: ({ source, state }) => source === 'hook' && isBusy(state),
  shownWork: ({ source, state }) => source === 'area' && state === 'working',
  shownFailure: ({ source, state }) => source === 'area' && state === 'failed',
  turnEnd: ({ source, state, ending }) => source === 'hook' && (state === 'failed' || ending !== undefined),
  refusal: ({ source, state, ending, trouble, hasGoneOn }) =>
    hasGoneOn === true ||
    (source !== 'area' && trouble !== undefined) ||
    (source === 'hook' && (ending !== undefined || (state ?? 'idle') !== 'idle')),
  request: ({ source, state, summary }) =>
    source === 'hook'
      ? state !== undefined && (state !== 'waiting' || summary !== undefined)
      : source === 'area' && (state === 'idle' || state === 'failed'),
  prompt: ({ prompt }) => prompt !== undefined,
  activity: ({ source, summary }) => source === 'hook' && summary !== undefined,
  statement: ({ source, summary }) => source === 'model' && summary !== undefined,
};

/** The reducer. `signal` is later than all that the evidence holds. */
export function withSignal(evidence: Evidence, signal: Signal): Evidence {
  const next = { ...evidence };
  for (const kind of Object.keys(KINDS) as (keyof Evidence)[]) if (KINDS[kind](signal)) next[kind] = signal;
  return next;
}

export function isAfter(signal: Signal | undefined, other: Signal | undefined): boolean {
  return signal !== undefined && (other === undefined || signal.sequence > other.sequence);
}

export function lastSequence(signals: readonly (Signal | undefined)[]): number {
  return Math.max(0, ...signals.map((signal) => signal?.sequence ?? 0));
}

/** With only the screen's motion to go by, a shorter burst is typing or a repaint, and no turn. */
const SHORTEST_UNREPORTED_TURN_MS = 10_000;

/** Something that the user may want to hear of. */
export interface Milestone {
  readonly kind: 'needsYou' | 'failed' | 'finished' | 'wentQuiet';
  readonly at: number;
  readonly turnMs: number;
}

export interface Turn {
  readonly startedAt: number;
  /** False when only the screen's motion shows it. */
  readonly reported: boolean;
  /** The user has heard that the agent retries in it. */
  readonly isRetryTold?: boolean;
}

export interface Step {
  readonly before: Verdict;
  readonly after: Verdict;
  readonly evidence: Evidence;
  /** The evidence behind `before`. */
  readonly earlier: Evidence;
  readonly at: number;
}

/** Follows the turn through one change of verdict. A turn is not over while tasks that it began are running. */
export function advanceTurn(
  turn: Turn | undefined,
  { before, after, evidence, earlier, at }: Step,
): { turn?: Turn; milestone?: Milestone } {
  const turnMs = at - (turn?.startedAt ?? at);
  const entering = (kind: Milestone['kind']): Milestone | undefined =>
    before.state === after.state ? undefined : { kind, at, turnMs };
  const begun = (reported: boolean): Turn =>
    turn && (turn.reported || !reported) ? turn : { startedAt: at, reported };
  switch (after.state) {
    case 'working':
      return { turn: begun(after.source !== 'screen') };
    case 'waiting':
      // A dialog that only the screen shows can come before any turn, as one about trust does.
      return { turn: after.source === 'area' ? turn : begun(true), milestone: entering('needsYou') };
    case 'failed': {
      // An error can come before any spinner. One that a reload or scrolling brings back has been told of.
      const isSudden =
        before.state === 'idle' &&
        before.source === 'area' &&
        !isAfter(earlier.shownFailure, earlier.shownWork);
      const isNews = turn !== undefined || after.source !== 'area' || isSudden;
      return { milestone: isNews ? entering('failed') : undefined };
    }
    case 'idle': {
      if (after.awaitsTasks) return { turn };
      const stoppedByUser = [evidence.hook, evidence.area].some((end) => end?.ending === 'interrupted');
      return turn?.reported && !stoppedByUser ? { milestone: { kind: 'finished', at, turnMs } } : {};
    }
    case 'quiet':
      return {
        turn: turn?.reported && (evidence.work ?? evidence.shownWork) ? turn : undefined,
        milestone: turnMs >= SHORTEST_UNREPORTED_TURN_MS ? entering('wentQuiet') : undefined,
      };
    case 'unknown':
      return { turn: turn?.reported ? turn : undefined };
  }
}
