import os from 'node:os';
import path from 'node:path';
import { outputOf } from '../../../bridge/common/base/run';
import { oneLine } from '../../../bridge/common/base/text';
import { placeOf, realPathOf } from '../../routing/folders';

const TIME_LIMIT_MS = 20_000;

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
  const environment = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
  const allArgs = ['-C', folder, ...[...SETTINGS, ...settings].flatMap((pair) => ['-c', pair]), ...args];
  // Windows looks for a program in the working folder first, so that must not be the repository.
  const elsewhere = path.parse(process.execPath).root;
  return outputOf('git', allArgs, { environment, folder: elsewhere, timeoutMs: TIME_LIMIT_MS });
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

export type FileStatus = 'modified' | 'added' | 'deleted' | 'renamed' | 'untracked' | 'conflicted';

export interface ChangedFile {
  /** Relative to the worktree's root, with forward slashes. */
  readonly path: string;
  readonly status: FileStatus;
  readonly renamedFrom?: string;
  /** The blob that the file held before the change, if it was there. */
  readonly before?: string;
  /** The blob that a commit gave it. An uncommitted change has none: its content is on disk. */
  readonly after?: string;
  /** A submodule or a repository inside this one, which has no content to compare. */
  readonly isRepository: boolean;
}

export interface Changes {
  readonly root: string;
  /** What differs from the last commit, staged or not, in the order of the paths. */
  readonly files: readonly ChangedFile[];
  readonly upstream?: string;
  /** Counts of commits, as of the last fetch. They are missing where there is no upstream, or it is gone. */
  readonly ahead?: number;
  readonly behind?: number;
}

export interface Commit {
  readonly id: string;
  readonly subject: string;
  readonly side: 'ahead' | 'behind';
}

const SUBMODULE_MODE = '160000';
const OBJECT_ID = /^(?!0+$)[0-9a-f]{40,64}$/;
/** How many words come before the path in each kind of entry of `git status --porcelain=v2`. */
const WORDS_BEFORE_PATH: Readonly<Record<string, number>> = { '1': 8, '2': 9, u: 10, '?': 1 };

/** Gives undefined outside a git worktree. Rejects, with the cause in plain words, if git cannot read it. */
export async function readChanges(folder: string): Promise<Changes | undefined> {
  if (!placeOf(folder).checkout) return undefined;
  const root = realPathOf((await readGit(folder, ['rev-parse', '--show-toplevel'])).toString().slice(0, -1));
  // To look inside a submodule, git would run with that submodule's own filters.
  const options = ['--porcelain=v2', '-z', '--branch', '--untracked-files=all', '--ignore-submodules=dirty'];
  const output = await readGit(root, ['status', ...options], await withoutFilters(root));
  return { root, ...parseStatus(output.toString()) };
}

function parseStatus(output: string): Omit<Changes, 'root'> {
  const entries = output.split('\0').values();
  const headers = new Map<string | undefined, string[]>();
  const files = new Map<string, ChangedFile>();
  for (const entry of entries) {
    const words = entry.split(' ');
    const [kind = ''] = words;
    if (kind === '#') headers.set(words[1], words.slice(2));
    if (!(kind in WORDS_BEFORE_PATH)) continue;
    const file = fileOfEntry(words, kind === '2' ? entries.next().value : undefined);
    // After `git rm --cached`, a file is listed both as deleted and as untracked.
    const twin = files.get(file.path);
    files.set(file.path, twin ? { ...file, before: twin.before } : file);
  }
  const [ahead, behind] = headers.get('branch.ab')?.map((count) => Math.abs(Number(count))) ?? [];
  return {
    files: [...files.values()].sort((one, other) => (one.path < other.path ? -1 : 1)),
    upstream: headers.get('branch.upstream')?.[0],
    ahead,
    behind,
  };
}

function fileOfEntry(words: readonly string[], renamedFrom: string | undefined): ChangedFile {
  const [kind = '', letters = '', submodule = ''] = words;
  const path = words.slice(WORDS_BEFORE_PATH[kind]).join(' ');
  if (kind === '?')
    return { path: path.replace(/\/$/, ''), status: 'untracked', isRepository: path.endsWith('/') };
  const isRepository = submodule.startsWith('S');
  if (kind === 'u') return { path, status: 'conflicted', before: blobOf(words[8]), isRepository };
  return { path, status: statusOf(letters), renamedFrom, before: blobOf(words[6]), isRepository };
}

function statusOf(letters: string): FileStatus {
  if (letters.includes('D')) return 'deleted';
  if (letters.includes('R')) return 'renamed';
  return /[AC]/.test(letters) ? 'added' : 'modified';
}

const blobOf = (id = ''): string | undefined => (OBJECT_ID.test(id) ? id : undefined);

/** The newest commits that only the branch has, then the newest that only its upstream has. */
export async function readCommits({ root, ahead, behind }: Changes, perSide: number): Promise<Commit[]> {
  const list = async (side: Commit['side'], range: string): Promise<Commit[]> => {
    // Unlike `git log`, this reads no setting that would run a program to check signatures.
    const options = [`--max-count=${perSide}`, '--format=oneline'];
    const output = await readGit(root, ['rev-list', ...options, range, '--']);
    return [...output.toString().matchAll(/(?<=^|\n)([0-9a-f]+) ([^\n]*)/g)].map(
      ([, id = '', subject = '']) => ({ id, subject, side }),
    );
  };
  return [
    ...(ahead ? await list('ahead', '@{upstream}..HEAD') : []),
    ...(behind ? await list('behind', 'HEAD..@{upstream}') : []),
  ];
}

/** What a commit changed. A merge is compared with its first parent. */
export async function readCommitFiles(root: string, commit: string): Promise<ChangedFile[]> {
  const lineage = await readGit(root, ['rev-list', '--parents', '--max-count=1', checked(commit), '--']);
  return filesBetween(root, lineage.toString().trim().split(' ').slice(0, 2).reverse());
}

/** What all the commits of one side changed, since the branch and its upstream parted. */
export async function readSideFiles(root: string, side: Commit['side']): Promise<ChangedFile[]> {
  const base = await readGit(root, ['merge-base', 'HEAD', '@{upstream}']);
  return filesBetween(root, [base.toString().trim(), side === 'ahead' ? 'HEAD' : '@{upstream}']);
}

async function filesBetween(root: string, trees: readonly string[]): Promise<ChangedFile[]> {
  const options = ['-r', '-z', '--raw', '--root', '--no-commit-id', '--find-renames'];
  const fields = (await readGit(root, ['diff-tree', ...options, ...trees, '--']))
    .toString()
    .split('\0')
    .values();
  const files: ChangedFile[] = [];
  for (const field of fields) {
    if (!field.startsWith(':')) continue;
    const [oldMode, newMode, before, after, letters = ''] = field.slice(1).split(' ');
    const renamedFrom = letters.startsWith('R') ? fields.next().value : undefined;
    files.push({
      path: fields.next().value ?? '',
      status: statusOf(letters),
      renamedFrom,
      before: blobOf(before),
      after: blobOf(after),
      isRepository: oldMode === SUBMODULE_MODE || newMode === SUBMODULE_MODE,
    });
  }
  return files;
}

/** A file's content as git stores it, with no filter applied. */
export async function readBlob(root: string, blob: string): Promise<Uint8Array> {
  return readGit(root, ['cat-file', 'blob', checked(blob)]);
}

function checked(id: string): string {
  if (!OBJECT_ID.test(id)) throw new Error(`"${id}" is not the id of a git object.`);
  return id;
}
