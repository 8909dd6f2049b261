import * as vscode from 'vscode';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { onlyReads } from '../../../bridge/common/turns/commands';
import type { UserEdits } from './user-edits';

/** A command that runs for longer is a server, a watcher or an agent. It would make every change unsure. */
const LONGEST_COMMAND_MS = 30_000;

export function watchUserEdits(edits: UserEdits, log: Log): Disposable {
  function guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      log.error(`An edit of yours could not be told apart from the agents’. ${messageOf(error)}`);
    }
  }
  const tell = (moment: 'before' | 'after', uris: readonly vscode.Uri[]): void =>
    guarded(() =>
      uris.filter(({ scheme }) => scheme === 'file').forEach(({ fsPath }) => edits[moment](fsPath)),
    );
  const bothNames = ({ files }: vscode.FileRenameEvent) =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  const startTimes = new WeakMap<vscode.TerminalShellExecution, number>();
  const { workspace, window } = vscode;
  return new Disposables(
    workspace.onWillSaveTextDocument(({ document }) => tell('before', [document.uri])),
    workspace.onDidSaveTextDocument(({ uri }) => tell('after', [uri])),
    workspace.onWillSaveNotebookDocument(({ notebook }) => tell('before', [notebook.uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => tell('after', [uri])),
    workspace.onWillCreateFiles(({ files }) => tell('before', files)),
    workspace.onDidCreateFiles(({ files }) => tell('after', files)),
    workspace.onWillDeleteFiles(({ files }) => tell('before', files)),
    workspace.onDidDeleteFiles(({ files }) => tell('after', files)),
    workspace.onWillRenameFiles((event) => tell('before', bothNames(event))),
    workspace.onDidRenameFiles((event) => tell('after', bothNames(event))),
    window.onDidStartTerminalShellExecution(({ execution }) => startTimes.set(execution, Date.now())),
    window.onDidEndTerminalShellExecution(({ execution }) => {
      const startedAt = startTimes.get(execution) ?? 0;
      if (Date.now() - startedAt < LONGEST_COMMAND_MS && !onlyReads(execution.commandLine.value))
        guarded(() => edits.ranCommand(startedAt));
    }),
  );
}
