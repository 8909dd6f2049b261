import path from 'node:path';
import { pathInside } from '../../bridge/common/base/files';

/** A folder in the one spelling that all its spellings share. It is for comparing, and names no file. */
export type FolderKey = string;

export interface Place {
  /** The folder, with links resolved. */
  readonly path: string;
  readonly key: FolderKey;
  readonly checkout?: { readonly worktree: FolderKey; readonly repository: FolderKey };
}

/** Every key ends with a slash, so a prefix of a key is always made of whole segments. */
export function folderKey(realPath: string, ignoreCase: boolean): FolderKey {
  const spelled = realPath.split(path.sep).join('/').replace(/\/?$/, '/').normalize('NFC');
  return ignoreCase ? spelled.toLowerCase() : spelled;
}

/** The place's folder and those above it, nearest first, up to the root of its worktree. */
export function foldersUpFrom({ key, checkout }: Place): FolderKey[] {
  const ends = [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index + 1));
  return ends.filter((folder) => folder.startsWith(checkout?.worktree ?? '')).reverse();
}

export function inSameRepository(first: Place, second: Place): boolean {
  return first.checkout !== undefined && first.checkout.repository === second.checkout?.repository;
}

export function inDifferentWorktrees(first: Place, second: Place): boolean {
  return inSameRepository(first, second) && first.checkout?.worktree !== second.checkout?.worktree;
}

/** How an agent at `from` should be told of `file`, which is at `place`: relative only if that is safe. */
export function pathForAgent(from: Place, file: string, place: Place): string {
  const relative = pathInside(from.path, file);
  if (relative === undefined || inDifferentWorktrees(from, place)) return file;
  return relative === '' ? '.' : relative;
}
