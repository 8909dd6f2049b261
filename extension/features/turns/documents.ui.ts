import * as vscode from 'vscode';
import { realPathOf } from '../../../bridge/common/base/files';
import { versionUri } from './diffs.ui';
import type { Documents } from './undo';

const textOf = (document: vscode.TextDocument): string => document.getText().replaceAll('\r\n', '\n');

function unsavedDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && realPathOf(uri.fsPath) === file,
  );
}

/** Only the lines that differ are replaced, so that cursors and folds elsewhere stay. */
function replaceLines(
  edit: vscode.WorkspaceEdit,
  { uri }: vscode.TextDocument,
  from: string,
  to: string,
): void {
  const [old, next] = [from.split(/(?<=\n)/), to.split(/(?<=\n)/)];
  const shared = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shared && old[head] === next[head]) head++;
  while (tail < shared - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  edit.replace(
    uri,
    new vscode.Range(head, 0, old.length - tail, 0),
    next.slice(head, next.length - tail).join(''),
  );
}

export const openDocuments: Documents = {
  unsavedText(file) {
    const document = unsavedDocument(file);
    // A notebook's unsaved cells are no text of the file, so nothing can be merged into them.
    const isNotebook = vscode.workspace.notebookDocuments.some(
      ({ uri, isDirty }) => isDirty && realPathOf(uri.fsPath) === file,
    );
    if (isNotebook) throw new Error(`${file} has unsaved edits. Save or revert the notebook first.`);
    return document && textOf(document);
  },

  decode: async (file, version) => textOf(await vscode.workspace.openTextDocument(versionUri(file, version))),

  async change(changes) {
    const edit = new vscode.WorkspaceEdit();
    for (const { file, from, to } of changes) {
      const document = unsavedDocument(file);
      if (!document || textOf(document) !== from) return false;
      if (from !== to) replaceLines(edit, document, from, to);
    }
    return edit.size === 0 || vscode.workspace.applyEdit(edit);
  },
};
