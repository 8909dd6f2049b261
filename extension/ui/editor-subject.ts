import path from 'node:path';
import * as vscode from 'vscode';
import type { Excerpt, Subject } from '../asks/ask';

function excerptOf(document: vscode.TextDocument, selection: vscode.Range): Excerpt {
  const range = selection.isEmpty ? document.lineAt(selection.start.line).range : selection;
  // A selection of whole lines ends at the start of the next one.
  const lastLine = range.end.character === 0 && !range.isSingleLine ? range.end.line - 1 : range.end.line;
  const isFile = document.uri.scheme === 'file';
  return {
    source: isFile ? document.uri.fsPath : path.posix.basename(document.uri.path),
    lines: { from: range.start.line + 1, to: lastLine + 1 },
    note: document.isDirty || document.isUntitled ? 'unsaved' : undefined,
    language: document.languageId,
    text: document.getText(range),
    onDisk: isFile && !document.isDirty,
  };
}

/** The active editor's selection, or its cursor's line. */
export function subjectInEditor(): Subject | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { uri } = editor.document;
  return {
    excerpts: [excerptOf(editor.document, editor.selection)],
    folder: uri.scheme === 'file' ? path.dirname(uri.fsPath) : undefined,
  };
}
