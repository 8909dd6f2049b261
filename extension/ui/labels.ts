import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import type { Excerpt } from '../asks/ask';
import { shortLocation } from '../asks/compose';
import { realPathOf } from '../routing/folders';
import type { Session } from '../sessions/session';

/** A folder as short as it can be shown: from its workspace folder, else from the home. */
export function folderLabel(folder: string): string {
  const roots = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => [name, uri.fsPath] as const);
  for (const [name, root] of [...roots, ['~', os.homedir()] as const]) {
    const relative = path.relative(realPathOf(root), folder);
    if (relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative))
      return inert(path.join(name, relative));
  }
  return inert(folder);
}

/** The session's name, with the agent's PID where that is all that tells two sessions apart. */
export function sessionLabel(session: Session, all: readonly Session[]): string {
  const { name, agent, folder } = session;
  const twins = all.filter(
    (other) => other.name === name && other.agent === agent && other.folder === folder,
  );
  return inert(twins.length > 1 ? `${name} (PID ${session.process.root.pid})` : name);
}

export function subjectLabel(excerpts: readonly Excerpt[]): string {
  const [first] = excerpts;
  if (!first) return 'no code';
  const more = excerpts.length > 1 ? ` and ${excerpts.length - 1} more` : '';
  return inert(shortLocation(first) + more);
}
