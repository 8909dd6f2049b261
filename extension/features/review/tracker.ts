import { messageOf } from '../../../bridge/common/base/errors';
import type { SessionStatus } from '../../status/session-status';
import { readChanges, readCommits, type Changes, type Commit } from './changes';

const COMMITS_PER_SIDE = 20;
/** No event tells of a commit or an edit from outside the editor, so a reading expires. */
const FRESH_FOR_MS = 10_000;
/** With many sessions a reading lasts longer, so that git runs about this often for all of them together. */
const PER_OWNER_MS = 5000;
/** In a repository where git is slow, it runs for at most one part in this many of the time. */
const REST_FACTOR = 20;

export type Reading =
  { readonly changes: Changes; readonly commits: readonly Commit[] } | { readonly problem: string };

interface Entry {
  /** Names the folder and the turn that the reading is about. */
  readonly occasion: string;
  reading?: Reading;
  freshUntil: number;
}

/** Whether the agent has done something and has stopped. */
export function hasFinished({ state, evidence }: Pick<SessionStatus, 'state' | 'evidence'>): boolean {
  const hasOnlyStarted = evidence.hook !== undefined && !evidence.work && !evidence.turnEnd;
  return (state === 'idle' || state === 'failed' || state === 'quiet') && !hasOnlyStarted;
}

async function read(folder: string): Promise<Reading | undefined> {
  try {
    const changes = await readChanges(folder);
    return changes && { changes, commits: await readCommits(changes, COMMITS_PER_SIDE) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** Keeps what changed for each session. It has no timer: git runs only when a reading is asked for. */
export class ChangeTracker<Owner extends object> {
  private readonly entries = new WeakMap<Owner, Entry>();

  constructor(
    private readonly onReading: () => void,
    private readonly isWatched: () => boolean,
    private readonly ownerCount: () => number,
  ) {}

  /** The latest reading since the turn ended. It starts a new one if there is none, or that one is old. */
  readingOf(owner: Owner, folder: string, finishedAt: number): Reading | undefined {
    const occasion = `${finishedAt} ${folder}`;
    let entry = this.entries.get(owner);
    if (entry?.occasion !== occasion) {
      entry = { occasion, freshUntil: Infinity };
      this.entries.set(owner, entry);
      void this.renew(entry, folder);
    } else if (performance.now() >= entry.freshUntil && this.isWatched()) {
      void this.renew(entry, folder);
    }
    return entry.reading;
  }

  private async renew(entry: Entry, folder: string): Promise<void> {
    const startedAt = performance.now();
    entry.freshUntil = Infinity;
    entry.reading = await read(folder);
    const now = performance.now();
    entry.freshUntil =
      now + Math.max(FRESH_FOR_MS, this.ownerCount() * PER_OWNER_MS, (now - startedAt) * REST_FACTOR);
    if (entry.reading) this.onReading();
  }
}
