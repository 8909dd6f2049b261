import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessFailing } from '../../base/errors';
import { listFolder } from '../../base/files';
import { parseJson, textAt } from '../../base/values';
import type { UserPlace } from '../connection';
import { inAnyOf, type Resumption } from '../resumption';

const LISTS = [
  '--add-dir',
  '--tools',
  '--allowedTools',
  '--allowed-tools',
  '--disallowedTools',
  '--disallowed-tools',
];

function transcriptsOf(id: string, configFolder: string): string[] {
  const projects = join(configFolder, 'projects');
  return listFolder(projects).map((name) => join(projects, name, `${id}.jsonl`));
}

export const resumptionIn = (configFolder: (place: UserPlace) => string): Resumption => ({
  args: (id) => ['--resume', id],
  pickerArgs: ['--resume'],
  idArguments: ['--resume', '-r', '--session-id'],
  kept: {
    flags: [
      ...['--dangerously-skip-permissions', '--allow-dangerously-skip-permissions', '--restricted', '--bare'],
      ...[
        '--safe-mode',
        '--strict-mcp-config',
        '--chrome',
        '--no-chrome',
        '--ide',
        '--verbose',
        '--ax-screen-reader',
      ],
    ],
    valued: [
      '--model',
      '--fallback-model',
      '--effort',
      '--agent',
      '--permission-mode',
      '--setting-sources',
      ...LISTS,
    ],
    variadic: LISTS,
    permissive: [
      '--dangerously-skip-permissions',
      'bypassPermissions',
      'auto',
      '--allowedTools',
      '--allowed-tools',
    ],
  },
  latestFlags: ['--continue', '-c', '--from-pr'],
  spentOptions: ['-n', '--name', '-w', '--worktree', '--fork-session'],
  exists: ({ id, transcript }, place) => inAnyOf([transcript, ...transcriptsOf(id, configFolder(place))]),
  transcriptOf: (id, place) => transcriptsOf(id, configFolder(place)).find(existsSync),
  find(pids, place) {
    const folder = configFolder(place);
    const [found] = pids.flatMap((pid) => {
      const text = unlessFailing(() => readFileSync(join(folder, 'sessions', `${pid}.json`), 'utf8'));
      const status = parseJson(text ?? '');
      const [id, project] = [textAt(status, 'sessionId'), textAt(status, 'cwd')?.replace(/[^a-z\d]/gi, '-')];
      return id === undefined
        ? []
        : { id, transcript: join(folder, 'projects', project ?? '', `${id}.jsonl`) };
    });
    return Promise.resolve(found);
  },
});
