import { createHash } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';

export function workspaceFolders(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
}

/**
 * Not `context.storageUri`: on a remote machine that folder changes while an old extension host lingers.
 * Nor `workspaceState`, which a browser can lose at a reload.
 */
export function workspaceStorage(context: vscode.ExtensionContext): string {
  const identity = vscode.workspace.workspaceFile?.path ?? workspaceFolders()[0] ?? '';
  return path.join(
    context.globalStorageUri.fsPath,
    createHash('sha256').update(identity).digest('hex').slice(0, 16),
  );
}

/** Older editors and browsers cannot raise a window. There the user switches to it. */
export function raiseWindow(): void {
  vscode.commands.executeCommand('workbench.action.focusWindow').then(undefined, () => undefined);
}
