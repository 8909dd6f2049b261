import { realPathOf } from '../../../bridge/common/base/files';
import { askGit, readGit, withoutFilters } from '../../../bridge/common/base/git';
import { placeOf } from '../../routing/folders';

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
  /** What the branch is compared with: its upstream, or without one the branch that it is based on. */
  readonly upstream?: string;
  /** That branch's full name, where it is no upstream. */
  readonly base?: string;
  /** Counts of commits, as of the last fetch. They are missing where there is nothing to compare with. */
  readonly ahead?: number;
  readonly behind?: number;
}

export interface Commit {
  readonly id: string;
  readonly subject: string;
  readonly side: 'ahead' | 'behind';
}

const UPSTREAM = '@{upstream}';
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
  const output = await readGit(root, ['status', ...options], { settings: await withoutFilters(root) });
  const changes = { root, ...parseStatus(output.toString()) };
  return changes.ahead === undefined ? { ...changes, ...(await compareWithBase(root)) } : changes;
}

const BASES = ['main', 'master', 'trunk', 'develop'].flatMap((name) => [
  `refs/heads/${name}`,
  `refs/remotes/origin/${name}`,
]);

/** Git keeps no record of where a branch began. Of the usual main branches, the nearest is taken. */
async function compareWithBase(root: string): Promise<Partial<Changes>> {
  const format = '--format=%(HEAD)\t%(refname)\t%(symref)';
  const refs = await readGit(root, ['for-each-ref', format, 'refs/remotes/origin/HEAD', ...BASES]);
  const rows = refs
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  // A main branch is based on no other of this repository.
  const isOnMain = rows.some(([mark]) => mark === '*');
  const bases = new Set(rows.map(([, name = '', target]) => (target === '' ? name : (target ?? name))));
  const found = [];
  for (const base of [...bases].filter((name) => !isOnMain || name.startsWith('refs/remotes/'))) {
    const { exitCode, stdout } = await askGit(root, [
      'rev-list',
      '--left-right',
      '--count',
      `HEAD...${base}`,
      '--',
    ]);
    const [ahead = 0, behind = 0] = stdout.toString().split('\t').map(Number);
    if (exitCode === 0) found.push({ base, upstream: base.replace(/^refs\/\w+\//, ''), ahead, behind });
  }
  return found.sort((one, other) => one.ahead - other.ahead)[0] ?? {};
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
export async function readCommits(
  { root, ahead, behind, base = UPSTREAM }: Changes,
  perSide: number,
): Promise<Commit[]> {
  const list = async (side: Commit['side'], range: string): Promise<Commit[]> => {
    // Unlike `git log`, this reads no setting that would run a program to check signatures.
    const options = [`--max-count=${perSide}`, '--format=oneline'];
    const output = await readGit(root, ['rev-list', ...options, range, '--']);
    return [...output.toString().matchAll(/(?<=^|\n)([0-9a-f]+) ([^\n]*)/g)].map(
      ([, id = '', subject = '']) => ({ id, subject, side }),
    );
  };
  return [
    ...(ahead ? await list('ahead', `${base}..HEAD`) : []),
    ...(behind ? await list('behind', `HEAD..${base}`) : []),
  ];
}

/** What a commit changed. A merge is compared with its first parent. */
export async function readCommitFiles(root: string, commit: string): Promise<ChangedFile[]> {
  const lineage = await readGit(root, ['rev-list', '--parents', '--max-count=1', checkedId(commit), '--']);
  return filesBetween(root, lineage.toString().trim().split(' ').slice(0, 2).reverse());
}

/** What all the commits of one side changed, since the branch and its upstream parted. */
export async function readSideFiles(
  { root, base = UPSTREAM }: Changes,
  side: Commit['side'],
): Promise<ChangedFile[]> {
  const parting = await readGit(root, ['merge-base', 'HEAD', base]);
  return filesBetween(root, [parting.toString().trim(), side === 'ahead' ? 'HEAD' : base]);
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
  return readGit(root, ['cat-file', 'blob', checkedId(blob)]);
}

export function checkedId(id: string): string {
  if (!OBJECT_ID.test(id)) throw new Error(`"${id}" is not the id of a git object.`);
  return id;
}
