// Installed beside Socratic Shell in the tests' editors. It runs the functions of `EditorWindow.evaluate`.
import * as vscode from 'vscode';
import { connectToTest } from '../control-channel';

export function activate(context: vscode.ExtensionContext) {
  const terminalsKnownAt: Record<number, number> = {};
  const note = (terminal: vscode.Terminal) =>
    terminal.processId.then((pid = 0) => (terminalsKnownAt[pid] = Date.now()));
  vscode.window.terminals.forEach(note);
  vscode.window.onDidOpenTerminal(note);
  const state = { context, require, terminalsKnownAt, disposables: [] };
  const test = connectToTest(process.env.SOCRATIC_SHELL_TEST_DRIVER!);
  test.onRequest('evaluate', async ({ source, argument }) => {
    // tsx wraps named functions in calls to its helper `__name`.
    const action = new Function('__name', `return (${source})`)((named) => named);
    return { value: await action(vscode, argument, state) };
  });
  test.listen();
}
