import { dirname, join } from 'node:path';
import type { UserPlace } from '../connection';
import { inAnyOf, openFilesLike, type Resumption } from '../resumption';

const ALLOW_ALL = ['--allow-all', '--yolo', '--allow-all-tools', '--allow-all-paths', '--allow-all-urls'];
const LISTS = ['--allow-tool', '--deny-tool', '--available-tools', '--excluded-tools', '--deny-url'];
const HOLD = /\/session-state\/([^/]+)\/inuse\.\d+\.hold$/;

const transcriptOf = (id: string, configFolder: string): string =>
  join(configFolder, 'session-state', id, 'events.jsonl');

export const resumptionIn = (configFolder: (place: UserPlace) => string): Resumption => ({
  args: (id) => [`--resume=${id}`],
  pickerArgs: ['--resume'],
  idArguments: ['--resume', '-r', '--session-id'],
  kept: {
    flags: [...ALLOW_ALL, '--plan', '--disable-builtin-mcps', '--screen-reader', '--no-mouse'],
    valued: [
      '--model',
      '--reasoning-effort',
      '--agent',
      '--mode',
      '--add-dir',
      '--disable-mcp-server',
      ...LISTS,
    ],
    variadic: LISTS,
    permissive: [...ALLOW_ALL, '--allow-tool'],
  },
  latestFlags: ['--continue'],
  spentOptions: ['-n', '--name', '-i'],
  exists: ({ id, transcript }, place) => inAnyOf([transcript, transcriptOf(id, configFolder(place))]),
  transcriptOf: (id, place) => transcriptOf(id, configFolder(place)),
  find(pids) {
    const [hold = ''] = openFilesLike(HOLD, pids);
    const id = HOLD.exec(hold)?.[1];
    return Promise.resolve(
      id === undefined ? undefined : { id, transcript: join(dirname(hold), 'events.jsonl') },
    );
  },
});
