import { statSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { unlessMissing } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { getDiagnostics, getSelection, showCode } from '../../../bridge/common/protocol/editor-messages';
import type { ParamsOf, ResultOf } from '../../../bridge/common/protocol/messages';
import { nameForAgent, rangeSuffix, resolveAgentPath } from '../../asks/compose';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { uriOfFile } from '../../ui/document-origin';
import type { Connections } from '../../window/connections';
import { diagnosticsFor } from './diagnostics.ui';
import { LastSelection } from './last-selection.ui';

/**
 * Never over the active editor: if the user is typing there, their next keys would land in the shown file.
 * A group that shows a terminal, which may be the agent's own, is the last choice.
 */
function columnToShowIn(): vscode.ViewColumn {
  const free = vscode.window.tabGroups.all.find(({ isActive, activeTab }) =>
    isActive ? !activeTab : !(activeTab?.input instanceof vscode.TabInputTerminal),
  );
  return free?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** Shows the lines that an agent points at. The highlight goes when the user moves the cursor there. */
export class Highlighter {
  private decoration?: Disposable;

  async show(session: Session, place: ParamsOf<typeof showCode>): Promise<ResultOf<typeof showCode>> {
    const { startLine, endLine: wantedEnd = startLine } = place;
    if (wantedEnd < startLine) throw new Error(`endLine ${wantedEnd} comes before startLine ${startLine}.`);
    const file = resolveAgentPath(session.folder, place.path);
    const status = unlessMissing(() => statSync(file));
    if (!status?.isFile()) throw new Error(`${file} ${status ? 'is not a file' : 'does not exist'}.`);
    const document = await vscode.workspace.openTextDocument(uriOfFile(file));
    if (startLine > document.lineCount) throw new Error(`${file} ends at line ${document.lineCount}.`);

    const endLine = Math.min(wantedEnd, document.lineCount);
    const editor =
      vscode.window.visibleTextEditors.find((visible) => visible.document === document) ??
      (await vscode.window.showTextDocument(document, {
        viewColumn: columnToShowIn(),
        preserveFocus: true,
        preview: true,
      }));
    this.highlight(editor, document.lineAt(startLine - 1).range.union(document.lineAt(endLine - 1).range));
    const location = path.basename(file) + rangeSuffix({ from: startLine, to: endLine });
    vscode.window.setStatusBarMessage(
      `$(eye) ${inert(session.agentName)} points at ${inert(location)}`,
      8000,
    );
    return { path: nameForAgent(session.folder, file), startLine, endLine };
  }

  dispose(): void {
    this.decoration?.dispose();
    this.decoration = undefined;
  }

  private highlight(editor: vscode.TextEditor, range: vscode.Range): void {
    this.dispose();
    const type = vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
      overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
      overviewRulerLane: vscode.OverviewRulerLane.Full,
    });
    editor.setDecorations(type, [range]);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    this.decoration = new Disposables(
      type,
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        if (textEditor === editor && (kind === Keyboard || kind === Mouse)) this.dispose();
      }),
    );
  }
}

/** Answers the bridges' editor tools. */
export function registerTools(connections: Connections, sessions: Sessions): Disposable {
  const selection = new LastSelection();
  const highlighter = new Highlighter();
  return new Disposables(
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
