import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { FLAT_FILES } from './flat-files';
import type { Row } from './row';

const FILES_IN_ONE_EDITOR = 300;
export const FILES_LISTED = 100;

export const FILE_ICONS = {
  modified: 'diff-modified',
  added: 'diff-added',
  untracked: 'diff-added',
  deleted: 'diff-removed',
  renamed: 'diff-renamed',
  conflicted: 'warning',
} as const;

export function restRow(id: string, count: number): Row[] {
  return count > 0 ? [{ id: `${id}/rest`, label: `and ${count} more` }] : [];
}

/**
 * Serves contents that never change. It is a file system, not a text provider, so that the editor decodes the
 * bytes as it does the file on disk.
 */
export function registerReadOnlyFiles(
  scheme: string,
  readFile: vscode.FileSystemProvider['readFile'],
): Disposable {
  const provider: vscode.FileSystemProvider = {
    ...FLAT_FILES,
    readFile,
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
  };
  return vscode.workspace.registerFileSystemProvider(scheme, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}

/** An added file has no old side, and a deleted one no new side. */
export type Sides = readonly [before: vscode.Uri | undefined, after: vscode.Uri | undefined];

/** Opens several files' diffs in one editor. */
export async function showDiffs(title: string, pairs: readonly Sides[]): Promise<void> {
  const resources = pairs
    .slice(0, FILES_IN_ONE_EDITOR)
    .map(([before, after]) => [after ?? before, before, after]);
  const part = resources.length < pairs.length ? `, the first ${resources.length} of ${pairs.length}` : '';
  await vscode.commands.executeCommand('vscode.changes', inert(title, 80) + part, resources);
}
