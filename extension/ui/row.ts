import type * as vscode from 'vscode';

/** A row of the Sessions view. Commands in its menus get it as their argument. Tooltips are plain text. */
export interface Row extends Readonly<vscode.TreeItem> {
  readonly children?: readonly Row[];
  readonly sessionId?: string;
  readonly askId?: string;
}

export const focusCommand = (sessionId: string): vscode.Command => ({
  command: 'socraticShell.focusSession',
  title: 'Show Terminal',
  arguments: [sessionId],
});
