import * as vscode from 'vscode';
import { getDiagnostics, getSelection, showCode } from '../../../bridge/common/protocol/editor-messages';
import type { Core } from '../../window/core';
import { diagnosticsFor } from './diagnostics.ui';
import { Highlighter } from './highlighter.ui';
import { LastSelection } from './last-selection.ui';

/** Answers the bridges' editor tools. */
export function serveEditorTools({ connections, sessions }: Core): vscode.Disposable {
  const selection = new LastSelection();
  const highlighter = new Highlighter();
  return vscode.Disposable.from(
    selection,
    highlighter,
    connections.onBridge((bridge) => {
      // This throws for a bridge that the window has not claimed, before anything is looked at.
      const session = () => sessions.ofBridge(bridge);
      bridge.peer.onRequest(getSelection, () => selection.describeFor(session().folder));
      bridge.peer.onRequest(getDiagnostics, (query) => diagnosticsFor(session().folder, query));
      bridge.peer.onRequest(showCode, (place) => highlighter.show(session(), place));
    }),
  );
}
