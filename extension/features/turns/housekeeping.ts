import { rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, writtenAt } from '../../../bridge/common/base/files';
import { inSlices } from '../../../bridge/common/base/time';
import { Steps } from '../../../bridge/common/turns/steps';
import type { TurnStore } from '../../../bridge/common/turns/store';

/** A hook stores contents first, and what refers to them up to this much later. */
const GRACE_MS = 60_000;
const DAY_MS = 24 * 60 * 60 * 1000;

export interface Limits {
  readonly maxBytes: number;
  readonly keepDays: number;
}

interface Kept {
  readonly file: string;
  readonly size: number;
  readonly at: number;
}

async function filesIn(folder: string): Promise<Kept[]> {
  const files = [];
  for await (const name of inSlices(listFolder(folder))) {
    const file = path.join(folder, name);
    const status = statSync(file, { throwIfNoEntry: false });
    if (status) files.push({ file, size: status.size, at: status.mtimeMs });
  }
  return files;
}

/** It reads the text, so that it also spares what a record of a later release refers to. */
async function hashesIn({ file }: Kept): Promise<string[]> {
  const text = await readFile(file, 'utf8').catch(() => '');
  return [...text.matchAll(/"hash":"([0-9a-f]{64})"/g)].map(([, hash = '']) => hash);
}

const remove = ({ file }: Pick<Kept, 'file'>): void => rmSync(file, { force: true });

/** Steps are needed until a turn has taken them, and then while any step that they overlap is unjudged. */
function removeSpentSteps(store: TurnStore, oldest: number): void {
  const steps = new Steps(store);
  const [open, closed] = [steps.opened(), steps.closed()];
  for (const step of open) if (step.startedAt < oldest) steps.discard(step);
  const unjudged = closed.flatMap((entry) =>
    entry.isNew && entry.endedAt >= oldest ? (steps.read(entry) ?? []) : [],
  );
  const neededFrom = Math.min(
    Date.now() - GRACE_MS,
    ...[...open, ...unjudged].map(({ startedAt }) => startedAt),
  );
  for (const entry of closed) if (entry.endedAt < (entry.isNew ? oldest : neededFrom)) remove(entry);
}

/** Keeps the store within its limits, by dropping the oldest turns. */
export async function trimStore(store: TurnStore, { maxBytes, keepDays }: Limits): Promise<void> {
  const startedAt = Date.now();
  const oldest = startedAt - keepDays * DAY_MS;
  removeSpentSteps(store, oldest);
  const inStore = (name: string) => filesIn(path.join(store.folder, name));
  const blobs = new Map<string, Kept>();
  for (const name of listFolder(store.blobs.folder))
    for (const blob of await filesIn(path.join(store.blobs.folder, name)))
      blobs.set(path.basename(blob.file), blob);

  const wanted = new Set<string>();
  let room = maxBytes;
  /** Counts the record and the contents that only it has. Without `force`, only if they fit. */
  async function keep(record: Kept, force: boolean): Promise<'kept' | 'noRoom' | 'tooLarge'> {
    const hashes = [...new Set(await hashesIn(record))].filter((hash) => !wanted.has(hash));
    const size = hashes.reduce((sum, hash) => sum + (blobs.get(hash)?.size ?? 0), record.size);
    if (size > room && !force) return size > maxBytes ? 'tooLarge' : 'noRoom';
    room -= size;
    for (const hash of hashes) wanted.add(hash);
    return 'kept';
  }

  async function keepAllIn(name: string, ending = ''): Promise<void> {
    for (const record of (await inStore(name)).filter(({ file }) => file.endsWith(ending))) {
      if (record.at < oldest) remove(record);
      else await keep(record, true);
    }
  }

  // A content passes from record to record in this order, so none that is in use is missed.
  await keepAllIn('open');
  await keepAllIn('checkpoints');
  await keepAllIn('steps', '.new');
  let isFull = false;
  for (const record of (await inStore('turns')).reverse()) {
    const turn = store.read(path.basename(record.file, '.json'));
    const isInUse = turn !== undefined && (turn.endedAt === undefined || turn.moving !== undefined);
    const isYoung = (turn?.endedAt ?? record.at) >= oldest;
    const fate: string = isYoung && (isInUse || !isFull) ? await keep(record, isInUse) : 'old';
    if (fate === 'kept') continue;
    // A turn that is larger than the whole store takes no others with it.
    isFull ||= fate === 'noRoom';
    remove(record);
  }
  await keepAllIn('steps', '.taken');
  // These only spare the next checkpoint some reading.
  for (const record of await inStore('latest'))
    if (record.at < oldest || (await keep(record, false)) !== 'kept') remove(record);

  for await (const [hash, { file }] of inSlices(blobs)) {
    if (wanted.has(hash)) continue;
    const usedAt = writtenAt(file);
    if (usedAt < startedAt - GRACE_MS) remove({ file });
  }
}
