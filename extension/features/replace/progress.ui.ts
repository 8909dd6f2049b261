import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/inert-text';
import type { Replacement } from './replacements';

function messageFor({ stage, old, newAgentName }: Replacement): string {
  const name = inert(newAgentName);
  const link = (text: string, command: string): string =>
    `[${text}](command:socraticShell.${command}?${encodeURIComponent(JSON.stringify([old.id]))})`;
  const ready = link('say that it is ready', 'finishReplacement');
  return {
    choosing: '',
    checking: `Checking ${name}…`,
    editing: `Edit the hand-over, then ${link('start the new agent', 'sendHandOver')}.`,
    starting: `Starting ${name}…`,
    waiting: `Waiting for ${name} to take the hand-over. Answer any login or trust screen in its terminal. If it is already at work, ${ready}.`,
    troubled: `The turn of ${name} ended in an error. Put that right in its terminal, or ${ready}.`,
    retiring: 'Ending the old agent…',
  }[stage];
}

/** One notification for the whole replacement. Unlike a message, it stays up, and goes when it is done. */
export function showProgress(replacement: Replacement): vscode.Disposable {
  const disposed = new vscode.EventEmitter<void>();
  const done = new Promise<void>((resolve) => disposed.event(resolve));
  const firstChange = replacement.onChange(() => {
    firstChange.dispose();
    const title = `Replacing ${inert(replacement.old.agentName)}`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      const report = (): void => progress.report({ message: messageFor(replacement) });
      token.onCancellationRequested(() => replacement.cancel());
      replacement.onChange(report);
      report();
      return done;
    });
  });
  return new vscode.Disposable(() => disposed.fire());
}
