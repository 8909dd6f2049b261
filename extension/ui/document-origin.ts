import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { isInside, realPathOf } from '../../bridge/common/base/files';
import { gitRevisionIn } from '../asks/ask';
import { workspaceFolders } from './editor';

/** Of a file as git stores it, in the diffs of a session's changes. */
export const BLOB_SCHEME = 'socratic-shell-git';
/** Of a file as it was at one end of a turn. */
export const TURN_SCHEME = 'socratic-shell-turn';

export const CELL_SCHEME = 'vscode-notebook-cell';
export const uriSchema = z.custom<vscode.Uri>((value) => value instanceof vscode.Uri);

/** What a document shows. */
export interface Origin {
  /** As in an excerpt: the file's path, or else a name. */
  readonly source: string;
  /** Which version of the file it is, unless it is the file itself. */
  readonly revision?: string;
  /** Counts from 1, over code and Markdown cells alike. */
  readonly cell?: number;
}

export function cellAt(uri: vscode.Uri): vscode.NotebookCell | undefined {
  return vscode.workspace.notebookDocuments
    .filter((notebook) => notebook.uri.path === uri.path)
    .flatMap((notebook) => notebook.getCells())
    .find(({ document }) => document.uri.fragment === uri.fragment);
}

export function originOf(uri: vscode.Uri): Origin {
  if (uri.scheme === 'file') return { source: uri.fsPath };
  if (uri.scheme === 'untitled') return { source: path.posix.basename(uri.path) };
  const cell = uri.scheme === CELL_SCHEME ? cellAt(uri) : undefined;
  if (cell) return { ...originOf(cell.notebook.uri), cell: cell.index + 1 };
  const git = uri.scheme === 'git' ? gitRevisionIn(uri.query) : undefined;
  if (git) return { source: git.file, revision: git.revision };
  const isOurs = uri.scheme === BLOB_SCHEME || uri.scheme === TURN_SCHEME;
  const revision = isOurs ? new URLSearchParams(uri.query).get('revision') : undefined;
  if (revision) return { source: uri.fsPath, revision };
  // Other extensions show versions of a file under its own path, each with a scheme of its own.
  if (path.isAbsolute(uri.fsPath) && existsSync(uri.fsPath))
    return { source: uri.fsPath, revision: `the version shown by "${uri.scheme}", not the file on disk` };
  return { source: path.posix.basename(uri.path) };
}

/** The session whose turn the document shows. */
export function sessionOfDocument({ scheme, query }: vscode.Uri): string | undefined {
  return scheme === TURN_SCHEME ? (new URLSearchParams(query).get('session') ?? undefined) : undefined;
}

/** The file as the window spells it. Under another spelling it would open twice, without its unsaved edits. */
export function uriOfFile(file: string): vscode.Uri {
  const open = vscode.workspace.textDocuments.find(
    ({ uri }) => uri.scheme === 'file' && realPathOf(uri.fsPath) === file,
  );
  if (open) return open.uri;
  const root = workspaceFolders().find((folder) => isInside(realPathOf(folder), file));
  return vscode.Uri.file(root === undefined ? file : path.join(root, path.relative(realPathOf(root), file)));
}

/** Which side of the diff in front the document is, if it is one. */
export function diffSideOf(uri: vscode.Uri): string | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (!(input instanceof vscode.TabInputTextDiff)) return undefined;
  const isOriginal = input.original.toString() === uri.toString();
  if (!isOriginal && input.modified.toString() !== uri.toString()) return undefined;
  const side = `${isOriginal ? 'original' : 'modified'} side of a diff`;
  if (uri.scheme !== 'file') return side;
  const other = originOf(isOriginal ? input.modified : input.original);
  return other.source === uri.fsPath
    ? `${side}, working tree`
    : `${side} with ${path.basename(other.source)}`;
}

export function folderOf({ source }: { source: string }): string | undefined {
  return path.isAbsolute(source) ? path.dirname(source) : undefined;
}

/** The nearest folder above all that share a workspace folder with the first. An outsider has no say. */
export function commonFolder(folders: readonly (string | undefined)[]): string | undefined {
  const known = folders.flatMap((folder) => folder ?? []);
  const rootOf = (folder: string) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder))?.index;
  const root = known.map(rootOf).find((index) => index !== undefined);
  if (root === undefined) return known[0];
  return known
    .filter((folder) => rootOf(folder) === root)
    .reduce((common, folder) => {
      while (!isInside(common, folder) && common !== path.dirname(common)) common = path.dirname(common);
      return common;
    });
}
