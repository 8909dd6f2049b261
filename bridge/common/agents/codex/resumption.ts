import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder, writtenAt } from '../../base/files';
import type { UserPlace } from '../connection';
import { headOf, openFilesLike, type Conversation, type Resumption } from '../resumption';

const ROLLOUT = /rollout-[^/]*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;
/** Enough of a rollout's first record to hold its source, which is a text unless a subagent began it. */
const HEAD_BYTES = 4096;

async function rolloutsIn(configFolder: string): Promise<string[]> {
  const folder = join(configFolder, 'sessions');
  return (await readdir(folder, { recursive: true }).catch(() => [])).map((name) => join(folder, name));
}

async function usersThreads(rollouts: readonly string[]): Promise<Conversation[]> {
  const threads: Conversation[] = [];
  for (const transcript of rollouts) {
    const id = ROLLOUT.exec(transcript)?.[1];
    if (id !== undefined && (await headOf(transcript, HEAD_BYTES)).includes('"source":"'))
      threads.push({ id, transcript });
  }
  return threads;
}

export const resumptionIn = (configFolder: (place: UserPlace) => string): Resumption => ({
  args: (id) => ['resume', id],
  pickerArgs: ['resume'],
  idArguments: ['resume'],
  kept: {
    flags: [
      ...['--dangerously-bypass-approvals-and-sandbox', '--yolo', '--approve-for-me'],
      ...['--oss', '--search', '--no-alt-screen'],
    ],
    valued: [
      ...['-m', '--model', '-p', '--profile', '-s', '--sandbox', '-a', '--ask-for-approval'],
      ...['-C', '--cd', '--add-dir', '--local-provider', '--enable', '--disable'],
    ],
    permissive: [
      '--dangerously-bypass-approvals-and-sandbox',
      '--yolo',
      '--approve-for-me',
      'danger-full-access',
      'never',
    ],
  },
  latestFlags: ['--last', '--all'],
  spentOptions: ['--no-daemon', '--worktree', '-i', '--image'],
  async exists({ id, transcript }, place) {
    if (transcript !== undefined && existsSync(transcript)) return 'yes';
    return (await rolloutsIn(configFolder(place))).some((file) => file.includes(`-${id}.`)) ? 'yes' : 'no';
  },
  // It keeps open the rollout of each thread that it has run. Under its daemon it has none.
  find: async (pids) => (await usersThreads(openFilesLike(ROLLOUT, pids)))[0],
  async writtenSince(since, place) {
    const loaded = new Set(listFolder(join(configFolder(place), 'thread-writer-locks')));
    const isLoaded = (file: string): boolean => loaded.has(`${ROLLOUT.exec(file)?.[1] ?? ''}.lock`);
    const rollouts = await rolloutsIn(configFolder(place));
    return usersThreads(rollouts.filter((file) => isLoaded(file) && writtenAt(file) >= since));
  },
});
