import path from 'node:path';
import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/inert-text';
import { placeOf, realPathOf } from '../../sessions/places';
import { folderLabel } from '../../ui/labels';
import { workspaceFolders } from '../../ui/workspace';

function activeFolder(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' ? path.dirname(uri.fsPath) : undefined;
}

/** Offers the workspace folder that holds `near` first, then the others, then `near` itself. */
export async function pickFolder(title: string, near = activeFolder()): Promise<string | undefined> {
  const roots = workspaceFolders().map(realPathOf);
  const place = near === undefined ? undefined : placeOf(near);
  const around = roots.filter((root) => place?.key.startsWith(placeOf(root).key));
  const folders = new Set([...around.sort().reverse(), ...roots, ...(place ? [place.path] : [])]);
  const rows = [
    ...[...folders].map((folder) => ({
      label: `$(folder) ${folderLabel(folder)}`,
      description: inert(folder),
      folder,
    })),
    { label: '$(folder-opened) Another folder…', folder: undefined },
  ];
  const picked = await vscode.window.showQuickPick(rows, {
    title,
    placeHolder: 'Which folder should it work in?',
    ignoreFocusOut: true,
  });
  if (!picked || picked.folder !== undefined) return picked?.folder;
  const chosen = await vscode.window.showOpenDialog({
    title,
    openLabel: 'Start Here',
    canSelectFiles: false,
    canSelectFolders: true,
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  });
  return chosen?.[0] && realPathOf(chosen[0].fsPath);
}
