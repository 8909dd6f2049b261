import { closeSync, openSync, readSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Excerpt, Subject } from '../asks/ask';
import { selectedCells, subjectOfCells } from '../features/sources/files.ui';
import { CELL_SCHEME, diffSideOf, folderOf, originOf } from './document-origin';
import { secretsAround, whyHiddenSecret } from './secret-guard';

const BYTE_ORDER_MARK = '\ufeff';

export function wholeOf(document: vscode.TextDocument): vscode.Range {
  return new vscode.Range(new vscode.Position(0, 0), document.lineAt(document.lineCount - 1).range.end);
}

/** One-based and inclusive. A selection of whole lines ends at the start of the next one. */
export function linesOf({ start, end, isSingleLine }: vscode.Range): { from: number; to: number } {
  return { from: start.line + 1, to: end.character === 0 && !isSingleLine ? end.line : end.line + 1 };
}

/** What is selected, in the document's order; failing that, the line of each cursor. */
export function rangesOf(document: vscode.TextDocument, selections: readonly vscode.Range[]): vscode.Range[] {
  const sorted = selections.toSorted((first, second) => first.start.compareTo(second.start));
  const selected = sorted.filter(({ isEmpty }) => !isEmpty);
  if (selected.length > 0) return selected;
  return [...new Set(sorted.map(({ start }) => start.line))].map((line) => document.lineAt(line).range);
}

/** The editor hides a file's byte order mark. An excerpt of the whole file is exact only with it. */
function hiddenMarkOf({ uri }: vscode.TextDocument): string {
  if (uri.scheme !== 'file') return '';
  const head = Buffer.alloc(3);
  try {
    const descriptor = openSync(uri.fsPath, 'r');
    try {
      readSync(descriptor, head);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // The file may be gone, while its text is still on screen.
    return '';
  }
  return head.toString() === BYTE_ORDER_MARK ? BYTE_ORDER_MARK : '';
}

/** One excerpt for each of the ranges, of which there must be one at least. */
export function excerptsOf(
  document: vscode.TextDocument,
  ranges: readonly vscode.Range[],
  diffSide?: string,
): Excerpt[] {
  const { source, revision, cell } = originOf(document.uri);
  const secrets = secretsAround(document, ranges);
  const unsaved = document.isDirty || document.isUntitled ? 'unsaved' : undefined;
  return ranges.map((range) => {
    const text = document.getText(range);
    const lines = linesOf(range);
    const isWhole = range.isEqual(wholeOf(document));
    // A cell's lines are not the file's.
    const inCell = isWhole ? `cell ${cell ?? ''}` : `cell ${cell ?? ''}, its lines ${lines.from}-${lines.to}`;
    const note = [cell && inCell, diffSide, revision, unsaved].filter(Boolean).join(', ');
    return {
      source,
      lines: cell === undefined ? lines : undefined,
      note: note === '' ? undefined : note,
      language: document.languageId,
      text: isWhole ? hiddenMarkOf(document) + text : text,
      onDisk: document.uri.scheme === 'file' && !document.isDirty,
      secret: whyHiddenSecret(text, document.offsetAt(range.start), secrets),
    };
  });
}

/** The active editor's selections. With none, its cursors' lines, or a notebook's selected cells. */
export function subjectInEditor(): Subject | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return subjectOfCells(selectedCells());
  const { document, selections } = editor;
  const wholeCells = document.uri.scheme === CELL_SCHEME && selections.every(({ isEmpty }) => isEmpty);
  return (
    (wholeCells ? subjectOfCells(selectedCells()) : undefined) ?? {
      excerpts: excerptsOf(document, rangesOf(document, selections), diffSideOf(document.uri)),
      folder: folderOf(originOf(document.uri)),
    }
  );
}
