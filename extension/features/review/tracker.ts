import { messageOf } from '../../../bridge/common/base/errors';
import type { Clock } from '../../../bridge/common/base/time';
import type { SessionSnapshot } from '../../sessions/session';
import { readChanges, readCommits, type Changes, type Commit } from './changes';

const COMMITS_PER_SIDE = 20;
/** No event tells of a commit or an edit from outside the editor, so a reading expires. */
const FRESH_FOR_MS = 10_000;
/** With many sessions a reading lasts longer, so that git runs about this often for all of them together. */
const PER_SESSION_MS = 5000;
/** In a repository where git is slow, it runs for at most one part in this many of the time. */
const REST_FACTOR = 20;

export type Reading =
  { readonly changes: Changes; readonly commits: readonly Commit[] } | { readonly problem: string };

type FinishedTurn = Pick<SessionSnapshot, 'folder' | 'since'>;
const occasionOf = ({ since, folder }: FinishedTurn): string => `${since} ${folder}`;

interface Entry {
  readonly occasion: string;
  reading?: Reading;
  freshUntil: number;
}

async function read(folder: string): Promise<Reading | undefined> {
  try {
    const changes = await readChanges(folder);
    return changes && { changes, commits: await readCommits(changes, COMMITS_PER_SIDE) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export interface TrackerOptions {
  readonly onReading: () => void;
  readonly isWatched: () => boolean;
  readonly sessionCount: () => number;
  readonly clock: Clock;
}

/** Keeps what changed in one session's worktree. It has no timer: git runs only in `review`. */
export class ChangeTracker {
  private entry?: Entry;

  constructor(private readonly options: TrackerOptions) {}

  /** The latest reading since that turn ended, from memory. */
  readingOf(turn: FinishedTurn): Reading | undefined {
    return this.entry?.occasion === occasionOf(turn) ? this.entry.reading : undefined;
  }

  /** Reads the worktree if that has not been done since the turn ended, or the reading is old. */
  async review(turn: FinishedTurn): Promise<void> {
    const { clock, isWatched, sessionCount, onReading } = this.options;
    const occasion = occasionOf(turn);
    const startedAt = clock.elapsed();
    if (this.entry?.occasion !== occasion) this.entry = { occasion, freshUntil: Infinity };
    else if (startedAt < this.entry.freshUntil || !isWatched()) return;
    const { entry } = this;
    entry.freshUntil = Infinity;
    entry.reading = await read(turn.folder);
    const now = clock.elapsed();
    entry.freshUntil =
      now + Math.max(FRESH_FOR_MS, sessionCount() * PER_SESSION_MS, (now - startedAt) * REST_FACTOR);
    if (entry.reading) onReading();
  }
}
