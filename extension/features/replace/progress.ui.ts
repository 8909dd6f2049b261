import * as vscode from 'vscode';
import { Disposables, Emitter, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { Timer } from '../../../bridge/common/base/time';
import type { Replacement } from './replacements';

/** An agent with hooks has taken over by then, unless it shows a login or trust screen. */
const PATIENCE_MS = 10_000;

function progressOf({ stage, newAgentName }: Replacement): string | undefined {
  const name = inert(newAgentName);
  return {
    choosing: undefined,
    checking: `Checking ${name}…`,
    editing: undefined,
    starting: `Starting ${name}…`,
    waiting: `Waiting for ${name} to take the hand-over. Answer any login or trust screen in its terminal.`,
    troubled: `Waiting for ${name} to recover…`,
    retiring: 'Ending the old agent…',
  }[stage];
}

/** Unlike a message, this stays up, and goes when it is disposed of. Its only button can be Cancel. */
function showProgress(replacement: Replacement): Disposable {
  const disposed = new Emitter<void>();
  const done = new Promise<void>((resolve) => disposed.event(resolve));
  const title = `Replacing the agent of “${inert(replacement.old.name)}”`;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  void vscode.window.withProgress(options, (progress, token) => {
    const report = (): void => progress.report({ message: progressOf(replacement) });
    token.onCancellationRequested(() => replacement.cancel());
    const reports = replacement.onChange(report);
    report();
    return done.then(() => reports.dispose());
  });
  return { dispose: () => disposed.fire() };
}

async function offerToStart(replacement: Replacement): Promise<void> {
  const name = inert(replacement.newAgentName);
  const start = `Start ${name}`;
  const message = `Edit the hand-over if you wish. ${name} gets it as its first prompt.`;
  const chosen = await vscode.window.showInformationMessage(message, start, 'Cancel');
  if (chosen === start) replacement.acceptHandOver();
  else if (chosen && replacement.stage === 'editing') replacement.cancel();
}

async function offerToFinish(replacement: Replacement): Promise<void> {
  const [oldName, name] = [inert(replacement.old.agentName), inert(replacement.newAgentName)];
  const message =
    replacement.stage === 'troubled'
      ? `${name} has hit a rate limit or an error. Put that right in its terminal. ${oldName} runs until then.`
      : `Is ${name} at work on the hand-over? ${oldName} runs until it is.`;
  if (await vscode.window.showInformationMessage(message, 'Finish Replacing')) replacement.approve();
}

/** Tells how a replacement is getting on, with a button wherever the next step is the user's. */
export function narrate(replacement: Replacement): Disposable {
  let progress: Disposable | undefined;
  const patience = new Timer();
  const changes = replacement.onChange(() => {
    patience.stop();
    if (progressOf(replacement) !== undefined) progress ??= showProgress(replacement);
    else {
      progress?.dispose();
      progress = undefined;
    }
    if (replacement.stage === 'editing') void offerToStart(replacement);
    if (replacement.stage === 'troubled') void offerToFinish(replacement);
    if (replacement.stage === 'waiting') patience.start(PATIENCE_MS, () => void offerToFinish(replacement));
  });
  return new Disposables(changes, patience, { dispose: () => progress?.dispose() });
}
