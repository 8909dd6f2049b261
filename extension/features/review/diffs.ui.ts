import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { registerReadOnlyFiles, showDiffs, type Sides } from '../../ui/diffs';
import { BLOB_SCHEME } from '../../ui/document-origin';
import { BlobReader } from './blob-reader';
import { readChanges, readCommitFiles, readSideFiles, type ChangedFile } from './changes';

/** A file as git stores it. With no blob, it is the empty side of an addition or a deletion. An ask names its `revision`. */
export function blobUri(root: string, file: string, blob = '', revision = ''): vscode.Uri {
  const query = new URLSearchParams({ root, blob, revision }).toString();
  return vscode.Uri.file(path.join(root, file)).with({ scheme: BLOB_SCHEME, query });
}

export function registerBlobs(): Disposable {
  const blobs = new BlobReader();
  return registerReadOnlyFiles(BLOB_SCHEME, ({ query }) => {
    const { root = '', blob = '' } = Object.fromEntries(new URLSearchParams(query));
    return blob === '' ? new Uint8Array() : blobs.read(root, blob);
  });
}

/** Which diffs to open. With no more than a folder, it is all that is uncommitted. */
export const diffTarget = z.object({
  folder: z.string(),
  title: z.string(),
  file: z.optional(z.string()),
  commit: z.optional(z.string()),
  side: z.optional(z.enum(['ahead', 'behind'])),
});
export type DiffTarget = z.infer<typeof diffTarget>;

/** What the two sides show, in the words of an ask. */
type Revisions = readonly [before: string, after?: string];

const UNCOMMITTED: Revisions = ['at git revision HEAD'];
const MERGE_BASE = 'at the git merge base of HEAD and its upstream or base branch';
const SIDES: Record<'ahead' | 'behind', Revisions> = {
  ahead: [MERGE_BASE, 'at git revision HEAD'],
  behind: [MERGE_BASE, 'at the head of the upstream or base branch'],
};

function sidesOf(root: string, file: ChangedFile, revisions: Revisions): Sides {
  const before =
    file.before === undefined
      ? undefined
      : blobUri(root, file.renamedFrom ?? file.path, file.before, revisions[0]);
  if (file.status === 'deleted') return [before, undefined];
  const onDisk = vscode.Uri.file(path.join(root, file.path));
  return [before, file.after === undefined ? onDisk : blobUri(root, file.path, file.after, revisions[1])];
}

/** Reads the worktree afresh, since the view's rows can be some seconds old. */
export async function openDiffs(target: DiffTarget): Promise<void> {
  const changes = await readChanges(target.folder);
  if (!changes) throw new Error(`${target.folder} is not in a git worktree.`);
  const { root, files, ahead } = changes;
  const { title, commit, file } = target;
  if (commit !== undefined) {
    const revisions = [`at git revision ${commit}^`, `at git revision ${commit}`] as const;
    return show(root, await readCommitFiles(root, commit), title, revisions);
  }
  const named = files.find((changed) => changed.path === file);
  if (file !== undefined) return showOne(root, named);
  // The work of an agent that commits is in its commits.
  const side = target.side ?? (files.length === 0 && ahead ? 'ahead' : undefined);
  return side
    ? show(root, await readSideFiles(changes, side), title, SIDES[side])
    : show(root, files, title, UNCOMMITTED);
}

async function show(
  root: string,
  files: readonly ChangedFile[],
  title: string,
  revisions: Revisions,
): Promise<void> {
  const comparable = files.filter(({ isRepository }) => !isRepository);
  if (comparable.length > 0)
    return showDiffs(
      title,
      comparable.map((file) => sidesOf(root, file, revisions)),
    );
  const reason =
    files.length === 0 ? 'No file has changed.' : 'Only submodules or nested repositories have changed.';
  void vscode.window.showInformationMessage(reason);
}

async function showOne(root: string, file: ChangedFile | undefined): Promise<void> {
  if (!file) {
    void vscode.window.showInformationMessage('That file no longer differs from the last commit.');
    return;
  }
  const [before, after] = sidesOf(root, file, UNCOMMITTED).map((side) => side ?? blobUri(root, file.path));
  const title = `${inert(path.basename(file.path))} (${file.status})`;
  await vscode.commands.executeCommand('vscode.diff', before, after, title);
}
