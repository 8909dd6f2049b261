import { existsSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, unlessMissing } from '../../../bridge/common/base/errors';
import { replaceUserFile } from '../../../bridge/common/base/files';
import { askGit, changeGit, fieldsOf, readGit } from '../../../bridge/common/base/git';
import { platform } from '../../../bridge/common/platform/system';
import { noteOrigin } from './worktrees';

/** Inside the checkout, a worktree's files are in the Explorer, where the user can ask about them. */
export const WORKTREES_FOLDER = '.worktrees';
const INCLUDE_FILE = '.worktreeinclude';

export interface NewWorktree {
  readonly root: string;
  readonly copied: number;
  /** What went wrong without stopping it, in sentences for the user. */
  readonly problems: readonly string[];
}

const succeeds = async (root: string, ...args: string[]): Promise<boolean> =>
  (await askGit(root, args)).exitCode === 0;

/** A sentence for the user, or undefined if a branch of this name can be made. */
export async function whyNoBranch(root: string, branch: string): Promise<string | undefined> {
  const isValid =
    !/^-|^(HEAD|@)$|\0/.test(branch) && (await succeeds(root, 'check-ref-format', `refs/heads/${branch}`));
  if (!isValid) return 'Git does not allow this name. Use letters, digits, "-", "_" and "/", with no spaces.';
  const unfit = branch.split('/').find((part) => platform.files.forbiddenName?.test(part));
  if (unfit !== undefined)
    return `No file can be called ${unfit} on this system, so no branch can. Choose another name.`;
  // Where case does not tell files apart, a new branch Fix would take the place of a packed one called fix.
  const ignoresCase =
    (await askGit(root, ['config', '--bool', 'core.ignorecase'])).stdout.toString().trim() === 'true';
  const keyOf = (name: string): string => `${ignoresCase ? name.toLowerCase() : name}/`;
  const branches = (
    await readGit(root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])
  ).toString();
  const taken = branches
    .split('\n')
    .find((other) => keyOf(other).startsWith(keyOf(branch)) || keyOf(branch).startsWith(keyOf(other)));
  if (taken !== undefined) return `The branch ${taken} exists already. Choose another name.`;
  return undefined;
}

function freeFolder(root: string, branch: string): string {
  const first = path.join(root, WORKTREES_FOLDER, branch.replace(/[^\p{L}\p{N}._-]+/gu, '-'));
  let folder = first;
  for (let count = 2; existsSync(folder); count++) folder = `${first}-${count}`;
  return folder;
}

/** Uses the repository's private list, so that no file that is committed changes. */
async function hideWorktreesFolder(root: string): Promise<void> {
  const named = await readGit(root, ['rev-parse', '--git-path', 'info/exclude']);
  const file = path.resolve(root, named.toString().slice(0, -1));
  const rule = `/${WORKTREES_FOLDER}/`;
  const old = unlessMissing(() => readFileSync(file)) ?? Buffer.alloc(0);
  if (old.toString().split(/\r?\n/).includes(rule)) return;
  // An append that a full disk cuts short would leave a rule for other files.
  replaceUserFile(file, Buffer.concat([old, Buffer.from(`\n${rule}\n`)]));
}

/** A pattern such as `.env*` also matches inside `node_modules`. An ignored folder counts only if it is named. */
async function withoutStrays(from: string, files: readonly string[]): Promise<string[]> {
  const foldersOf = (file: string): string[] =>
    file
      .split('/')
      .slice(0, -1)
      .map((_, index, parts) => parts.slice(0, index + 1).join('/'));
  const input = [...new Set(files.flatMap(foldersOf))].map((folder) => `${folder}\0`).join('');
  const { stdout } = await askGit(from, ['--no-literal-pathspecs', 'check-ignore', '--stdin', '-z'], {
    input,
  });
  const [ignored, patterns] = [
    new Set(fieldsOf(stdout)),
    readFileSync(path.join(from, INCLUDE_FILE), 'utf8'),
  ];
  return files.filter((file) => {
    const outermost = foldersOf(file).find((folder) => ignored.has(folder));
    return outermost === undefined || patterns.includes(path.posix.basename(outermost));
  });
}

/** Copies the untracked files that `.worktreeinclude` names. Git reads it, as it does a `.gitignore`. */
async function copyIncluded(from: string, to: string): Promise<Omit<NewWorktree, 'root'>> {
  if (!existsSync(path.join(from, INCLUDE_FILE))) return { copied: 0, problems: [] };
  const listing = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`];
  // A name that ends in "/" is a repository, such as another worktree.
  const matches = fieldsOf(await readGit(from, listing)).filter((name) => !name.endsWith('/'));
  const files = await withoutStrays(from, matches);
  const problems: string[] = [];
  for (const name of files) {
    const manner = { force: false, verbatimSymlinks: true };
    await cp(path.join(from, name), path.join(to, name), manner).catch((error: unknown) =>
      problems.push(`${name} was not copied. ${messageOf(error)}`),
    );
  }
  return { copied: files.length - problems.length, problems };
}

/** Makes a worktree on a new branch, from the commit that is checked out at `from`. */
export async function makeWorktree(from: string, branch: string): Promise<NewWorktree> {
  const refusal = await whyNoBranch(from, branch);
  if (refusal !== undefined) throw new Error(refusal);
  if (!(await succeeds(from, 'rev-parse', '--verify', '--quiet', 'HEAD')))
    throw new Error('The repository has no commit yet, so it can have no worktree. Commit first.');
  const base = (await askGit(from, ['symbolic-ref', '--quiet', 'HEAD'])).stdout.toString().trim();
  const root = freeFolder(from, branch);
  const problems: string[] = [];
  await hideWorktreesFolder(from);
  await changeGit(from, ['worktree', 'add', '--quiet', '-b', branch, root, 'HEAD']).catch(
    (error: unknown) => {
      // A post-checkout hook that fails leaves the worktree made.
      if (!existsSync(path.join(root, '.git')))
        throw new Error(`The worktree was not made. ${messageOf(error)}`);
      problems.push(messageOf(error));
    },
  );
  noteOrigin(root, { branch, from, base: base === '' ? undefined : base });
  const included = await copyIncluded(from, root).catch((error: unknown) => {
    return { copied: 0, problems: [`The files in ${INCLUDE_FILE} were not copied. ${messageOf(error)}`] };
  });
  return { root, copied: included.copied, problems: [...problems, ...included.problems] };
}
