// Installed only by `npm start`. It starts the demo agents, and opens what to try and a file to ask about.
import * as vscode from 'vscode';

export async function activate({ workspaceState }: vscode.ExtensionContext): Promise<void> {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri;
  const { SOCRATIC_SHELL_DEMO_NODE: node, SOCRATIC_SHELL_DEMO_AGENT: agent } = process.env;
  // The terminals outlive a reload, and must not be started twice.
  if (!root || !node || !agent || workspaceState.get('started')) return;
  await workspaceState.update('started', true);

  const start = (name: string, location?: vscode.TerminalSplitLocationOptions): vscode.Terminal =>
    vscode.window.createTerminal({
      name: `${name} agent`,
      cwd: vscode.Uri.joinPath(root, name),
      shellPath: node,
      shellArgs: [agent],
      location,
    });
  const first = start('api');
  // With no await between the two: the editor splits only a parent that it has not finished making.
  start('web', { parentTerminal: first });
  first.show(true);
  await vscode.commands.executeCommand('socraticShell.sessions.focus');
  await vscode.window.showTextDocument(vscode.Uri.joinPath(root, 'README.md'), { preview: false });
  await vscode.window.showTextDocument(vscode.Uri.joinPath(root, 'api/orders.py'), {
    selection: new vscode.Range(4, 0, 8, 0),
  });
}
