import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { UserPlace } from '../connection';
import { headOf, openFilesLike, type Resumption } from '../resumption';

const ROLLOUT = /rollout-[^/]*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;
/** Enough of a rollout's first record to hold its source, which is a text unless a subagent began it. */
const HEAD_BYTES = 4096;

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
  },
  async exists({ id, transcript }, place) {
    if (transcript !== undefined && existsSync(transcript)) return 'yes';
    const names = await readdir(join(configFolder(place), 'sessions'), { recursive: true }).catch(() => []);
    return names.some((name) => name.includes(`-${id}.`)) ? 'yes' : 'no';
  },
  // It keeps open the rollout of each thread that it has run, its subagents' too. Under its daemon it has none.
  async find(pids) {
    for (const transcript of openFilesLike(ROLLOUT, pids)) {
      const id = ROLLOUT.exec(transcript)?.[1];
      if (id !== undefined && (await headOf(transcript, HEAD_BYTES)).includes('"source":"'))
        return { id, transcript };
    }
    return undefined;
  },
});
