import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { codeOf } from '../../base/errors';
import { parseJson, textAt, valueAt } from '../../base/values';
import type { Resumption, RunPlace } from '../resumption';
import { configFolder } from './folders';

const LISTS = [
  ...['--include-directories', '--add-dir', '--allowed-tools', '--core-tools', '--exclude-tools'],
  ...['--allowed-mcp-server-names', '-e', '--extensions'],
];

const ownFolder = (place: RunPlace): string => resolve(place.folder, configFolder(place));

const chatsOf = (folder: string, place: RunPlace): string =>
  join(ownFolder(place), 'projects', folder.replace(/[^a-zA-Z0-9]/g, '-'), 'chats');

/** Its file comes with the first prompt. */
function hasFile(path: string): Promise<'yes' | 'no' | 'unknown'> {
  return stat(path).then(
    () => 'yes',
    (error: unknown) => (codeOf(error) === 'ENOENT' ? 'no' : 'unknown'),
  );
}

export const resumption: Resumption = {
  args: (id) => [`--resume=${id}`],
  pickerArgs: ['--resume'],
  idArguments: ['-r', '--resume', '--session-id'],
  kept: {
    flags: [
      '-y',
      '--yolo',
      '-s',
      '--sandbox',
      '--bare',
      '--safe-mode',
      '--screen-reader',
      '--experimental-lsp',
    ],
    valued: ['-m', '--model', '--approval-mode', '--auth-type', ...LISTS],
    variadic: LISTS,
    permissive: ['-y', '--yolo', 'yolo', 'auto', '--allowed-tools'],
  },
  latestFlags: ['-c', '--continue'],
  spentOptions: ['-i', '--worktree', '--fork-session'],

  async exists({ id, transcript }, place) {
    if (transcript !== undefined) return hasFile(transcript);
    const names = await readdir(chatsOf(place.folder, place)).catch((): string[] => []);
    if (names.includes(`${id}.jsonl`)) return 'yes';
    // A setting or a variable can move its conversations. Only this file shows that the run kept them here.
    return names.includes(`${id}.runtime.json`) ? 'no' : 'unknown';
  },

  async find(pids, place) {
    // Each run has a record, which follows /clear and /resume.
    for (const pid of pids) {
      const file = join(ownFolder(place), 'sessions', `${pid}.json`);
      const record = parseJson(await readFile(file, 'utf8').catch(() => ''));
      const id = textAt(record, 'sessionId');
      if (id === undefined || valueAt(record, ['pid']) !== pid) continue;
      const transcript = join(chatsOf(textAt(record, 'cwd') ?? place.folder, place), `${id}.jsonl`);
      return (await hasFile(transcript)) === 'yes' ? { id, transcript } : { id };
    }
    return undefined;
  },
};
