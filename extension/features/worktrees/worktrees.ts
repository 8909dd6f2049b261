import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { realPathOf } from '../../../bridge/common/base/files';
import { readGit } from '../../../bridge/common/base/git';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { checkoutAround } from '../../routing/folders';

export interface Worktree {
  readonly root: string;
  /** Absent where no branch is checked out. */
  readonly branch?: string;
  readonly isLocked: boolean;
}

const originSchema = z.object({
  branch: z.string(),
  /** The checkout that it was made from, and the full name of the branch that was there. */
  from: z.string(),
  base: z.optional(z.string()),
});
export type Origin = z.infer<typeof originSchema>;
const originFormat = new StoredFormat(1, originSchema);

/** It is in git's own folder for the worktree, so it goes when the worktree does, by whatever means. */
function originFile(root: string): string | undefined {
  const checkout = checkoutAround(root);
  return checkout?.root === root ? path.join(checkout.gitFolder, 'socratic-shell.json') : undefined;
}

/** Undefined for a worktree that Socratic Shell did not make. */
export function originOf(root: string): Origin | undefined {
  const file = originFile(root);
  return file === undefined ? undefined : originFormat.read(file);
}

export function noteOrigin(root: string, origin: Origin): void {
  const file = originFile(root);
  if (file !== undefined) originFormat.write(file, origin);
}

/** The checkouts of the repository around the folder, without those whose folder has gone. */
export async function worktreesAround(folder: string): Promise<Worktree[]> {
  if (!checkoutAround(folder)) return [];
  // `-z` needs git 2.36.
  const entries = (await readGit(folder, ['worktree', 'list', '--porcelain'])).toString().split('\n\n');
  return entries.flatMap((entry) => {
    const root = /^worktree (.+)$/m.exec(entry)?.[1];
    if (root === undefined || !existsSync(path.join(root, '.git'))) return [];
    const branch = /^branch refs\/heads\/(.+)$/m.exec(entry)?.[1];
    return { root: realPathOf(root), branch, isLocked: /^locked\b/m.test(entry) };
  });
}
