import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/inert-text';
import type { Session } from '../../sessions/session';
import { sessionFor } from '../../ui/session-commands';
import type { SessionsView } from '../../ui/sessions-view';
import type { Core } from '../../window/core';
import { registerBlobs } from './blobs.ui';
import { ChangeTracker, hasFinished } from './changes-tracker';
import { diffTarget, openDiffs } from './diffs.ui';
import { changeRows } from './rows.ui';

/** What changed: the rows under a finished session, and their diffs. */
export function registerChanges(core: Core, view: SessionsView): vscode.Disposable {
  const tracker = new ChangeTracker<Session>(
    () => view.redraw(),
    () => vscode.window.state.focused,
    () => core.sessions.all().length,
  );
  view.addRows((session) => {
    const status = core.board.of(session);
    if (!view.isVisible || !hasFinished(status)) return [];
    const reading = tracker.readingOf(session, session.folder, status.since);
    return reading ? changeRows(session, reading) : [];
  });

  async function open(argument: unknown): Promise<void> {
    try {
      const target = diffTarget.safeParse(argument).data;
      if (!target) throw new Error('The command needs a row of the Sessions view.');
      await openDiffs(target);
    } catch (error) {
      void vscode.window.showWarningMessage(`The changes cannot be shown. ${inert(messageOf(error))}`);
    }
  }

  return vscode.Disposable.from(
    registerBlobs(),
    vscode.commands.registerCommand('socraticShell.openDiffs', open),
    vscode.commands.registerCommand('socraticShell.showChanges', async (argument: unknown) => {
      const session = await sessionFor(core, argument, 'Show Changes');
      if (session) await open({ folder: session.folder, title: `Changes of ${session.name}` });
    }),
  );
}
