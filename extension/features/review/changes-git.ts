import { execFile } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { codeOf } from '../../../bridge/common/base/errors';
import { oneLine } from '../../../bridge/common/base/plain-text';

const TIME_LIMIT_MS = 20_000;
const OUTPUT_LIMIT_MIB = 64;

/** An empty fsmonitor is off in every version of git. Older ones take "false" for a program's name. */
const SETTINGS = ['core.fsmonitor=', `core.hooksPath=${os.devNull}`];
const FILTER_KEYS = ['clean', 'smudge', 'process', 'required'];

/** The editor's own GIT_DIR or GIT_INDEX_FILE would point git at another repository. */
const isInherited = (name: string): boolean =>
  !name.startsWith('GIT_') || /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/.test(name);

/**
 * Runs one of git's reading commands. It takes no lock that the agent's own git could run into, and reaches
 * no remote, not even for an object that a partial clone lacks.
 */
export function readGit(folder: string, args: readonly string[], settings: string[] = []): Promise<Buffer> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
  const allArgs = ['-C', folder, ...[...SETTINGS, ...settings].flatMap((pair) => ['-c', pair]), ...args];
  const options = {
    env,
    // Windows looks for a program in the working folder first, so that must not be the repository.
    cwd: path.parse(process.execPath).root,
    encoding: 'buffer',
    timeout: TIME_LIMIT_MS,
    maxBuffer: OUTPUT_LIMIT_MIB << 20,
    windowsHide: true,
  } as const;
  return new Promise((resolve, reject) => {
    execFile('git', allArgs, options, (error, stdout, stderr) => {
      if (error) reject(new Error(explain(error, stderr.toString()), { cause: error }));
      else resolve(stdout);
    });
  });
}

function explain(error: Error & { killed?: boolean }, complaint: string): string {
  if (codeOf(error) === 'ENOENT') return 'git is not installed, or is not on the editor’s PATH.';
  if (codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
    return `git printed more than ${OUTPUT_LIMIT_MIB} MiB.`;
  if (error.killed) return `git took more than ${TIME_LIMIT_MS / 1000} s.`;
  return `git failed: ${oneLine(complaint || error.message, 300)}`;
}

/** Settings that turn off every content filter. `git status` would run them on each file that was touched. */
export async function withoutFilters(folder: string): Promise<string[]> {
  const keys = (await readGit(folder, ['config', '--list', '--name-only', '-z'])).toString().split('\0');
  const names = new Set(keys.flatMap((key) => /^filter\.(.*)\.[^.]+$/s.exec(key)?.[1] ?? []));
  // `-c` ends a key at the first "=", and bytes that are no UTF-8 cannot be passed back.
  const unreachable = [...names].find((name) => /[=\ufffd]/.test(name));
  if (unreachable !== undefined)
    throw new Error(`git’s filter "${oneLine(unreachable, 60)}" cannot be turned off, so git was not run.`);
  return [...names].flatMap((name) => FILTER_KEYS.map((key) => `filter.${name}.${key}=`));
}
