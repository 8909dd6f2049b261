import * as vscode from 'vscode';
import type { Subject } from '../asks/ask';
import { selectedCells, subjectOfCells } from '../features/sources/cells.ui';
import { excerptsOf, rangesOf } from './document-excerpts';
import { CELL_SCHEME, diffSideOf, folderOf, originOf } from './document-origin';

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
