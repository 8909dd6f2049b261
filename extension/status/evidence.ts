import * as z from 'zod/mini';
import { compareSignals, signalSchema, type Signal } from './signal';
import type { Verdict } from './verdict';

const latest = z.optional(signalSchema);

/** The latest signal of each kind. It is all that the state is worked out from. */
export const evidenceSchema = z.object({
  hook: latest,
  file: latest,
  title: latest,
  progress: latest,
  model: latest,
  screen: latest,
  /** The last time that the screen began to change. */
  wakening: latest,
  /** The last hook that showed a turn under way. */
  work: latest,
  /** The last hook that said how a turn ended. */
  turnEnd: latest,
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
  screen: ({ screen }) => screen !== undefined,
  wakening: ({ screen }) => screen === 'changing',
  work: ({ source, state }) => source === 'hook' && (state === 'working' || state === 'waiting'),
  turnEnd: ({ source, state, ending }) => source === 'hook' && (state === 'failed' || ending !== undefined),
  prompt: ({ prompt }) => prompt !== undefined,
  activity: ({ source, summary }) => source === 'hook' && summary !== undefined,
  statement: ({ source, summary }) => source === 'model' && summary !== undefined,
};

/** The reducer. The same signals give the same evidence in any order, however often each one comes. */
export function withSignal(evidence: Evidence, signal: Signal): Evidence {
  const next = { ...evidence };
  for (const kind of Object.keys(KINDS) as (keyof Evidence)[]) {
    const known = evidence[kind];
    if (KINDS[kind](signal) && (!known || compareSignals(signal, known) > 0)) next[kind] = signal;
  }
  return next;
}

export function isAfter(signal: Signal | undefined, other: Signal | undefined): boolean {
  return signal !== undefined && (other === undefined || compareSignals(signal, other) > 0);
}

/** With only the screen to go by, a shorter burst is typing or a repaint, and no turn. */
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
}

export interface Step {
  readonly before: Verdict;
  readonly after: Verdict;
  readonly evidence: Evidence;
  readonly at: number;
}

/** Follows the turn through one change of verdict. A turn with background work left is not over. */
export function advanceTurn(
  turn: Turn | undefined,
  { before, after, evidence, at }: Step,
): { turn?: Turn; milestone?: Milestone } {
  const turnMs = at - (turn?.startedAt ?? at);
  const entering = (kind: Milestone['kind']): Milestone | undefined =>
    before.state === after.state ? undefined : { kind, at, turnMs };
  switch (after.state) {
    case 'working':
    case 'waiting': {
      const reported = after.source !== 'screen';
      const current = turn && (turn.reported || !reported) ? turn : { startedAt: at, reported };
      return { turn: current, milestone: after.state === 'waiting' ? entering('needsYou') : undefined };
    }
    case 'failed':
      return { milestone: entering('failed') };
    case 'idle': {
      if (after.backgroundWork) return { turn };
      const stoppedByUser = evidence.hook?.ending === 'interrupted';
      return turn?.reported && !stoppedByUser ? { milestone: { kind: 'finished', at, turnMs } } : {};
    }
    case 'quiet':
      return {
        turn: turn?.reported && evidence.work ? turn : undefined,
        milestone: turnMs >= SHORTEST_UNREPORTED_TURN_MS ? entering('wentQuiet') : undefined,
      };
    case 'unknown':
      return { turn: turn?.reported ? turn : undefined };
  }
}
