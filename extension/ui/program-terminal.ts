import * as vscode from 'vscode';

/** Opens a terminal that runs this command line in place of a shell, and focuses it. */
export function openProgramTerminal(
  name: string,
  [shellPath, ...shellArgs]: readonly [string, ...string[]],
): void {
  vscode.window.createTerminal({ name, shellPath, shellArgs }).show();
}
