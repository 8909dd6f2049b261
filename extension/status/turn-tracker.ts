import type { Evidence } from './evidence';
import type { Verdict } from './verdict';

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
