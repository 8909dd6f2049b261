import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { pathInside, realPathOf } from '../../bridge/common/base/files';
import { inert } from '../../bridge/common/base/text';
import { shortLocation } from '../asks/compose';
import type { AskOutline } from '../asks/ask';

/** Resolved once each, so that a redraw reads no disk. */
const realRoots = new Map<string, string>();

/** A folder as short as it can be shown: from its workspace folder, else from the home. */
export function folderLabel(folder: string): string {
  const roots = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => [name, uri.fsPath] as const);
  for (const [name, root] of [...roots, ['~', os.homedir()] as const]) {
    const real = realRoots.get(root) ?? realPathOf(root);
    realRoots.set(root, real);
    const relative = pathInside(real, folder);
    if (relative !== undefined) return inert(path.join(name, relative));
  }
  return inert(folder);
}

/** A session's name inside a sentence. */
export const quotedName = ({ name }: { readonly name: string }): string => `“${inert(name)}”`;

/** `among` has the excerpts of the other asks in the same list. */
export function subjectLabel(excerpts: AskOutline['excerpts'], among: AskOutline['excerpts'] = []): string {
  const [first] = excerpts;
  if (!first) return 'no code';
  const more = excerpts.length > 1 ? ` and ${excerpts.length - 1} more` : '';
  return inert(shortLocation(first, among) + more);
}

/** In whole minutes, so that a row is not redrawn under the pointer every second. */
export function durationLabel(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return '<1m';
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d`;
}
