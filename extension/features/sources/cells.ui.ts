import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { parseJson } from '../../../bridge/common/store/stored-files';
import type { Excerpt, Subject } from '../../asks/ask';
import { plainOutput } from '../../asks/program-output';
import { excerptsOf, wholeOf } from '../../ui/document-excerpts';
import { cellAt, folderOf, originOf, uriSchema } from '../../ui/document-origin';

const ERROR_TYPE = 'application/vnd.code.notebook.error';
const TEXT_TYPE = /^(text\/plain|application\/vnd\.code\.notebook\.std(out|err))$/;
const optionalText = z.optional(z.string());
const cellError = z.object({ name: optionalText, message: optionalText, stack: optionalText });
const cellArgument = z.object({ document: z.object({ uri: uriSchema }) });

export function selectedCells(): vscode.NotebookCell[] {
  const editor = vscode.window.activeNotebookEditor;
  return editor?.selections.flatMap((range) => editor.notebook.getCells(range)) ?? [];
}

/** The cell whose toolbar ran the command, else the selected ones. */
export function cellsIn(argument: unknown): vscode.NotebookCell[] {
  const uri = cellArgument.safeParse(argument).data?.document.uri;
  const cell = uri && cellAt(uri);
  return cell ? [cell] : selectedCells();
}

/** Pictures and other rich output have no text. */
function textOf({ mime, data }: vscode.NotebookCellOutputItem): string {
  if (mime !== ERROR_TYPE) return TEXT_TYPE.test(mime) ? Buffer.from(data).toString() : '';
  const {
    name,
    message,
    stack = '',
  } = cellError.safeParse(parseJson(Buffer.from(data).toString())).data ?? {};
  const heading = [name, message].filter(Boolean).join(': ');
  return plainOutput(stack).includes(heading) ? stack : `${heading}\n${stack}`;
}

function excerptsOfCell({ document, notebook, outputs, index }: vscode.NotebookCell): Excerpt[] {
  const code = excerptsOf(document, [wholeOf(document)]);
  const texts = outputs.map(({ items }) => items.map(textOf).join('').trimEnd());
  const text = plainOutput(texts.filter(Boolean).join('\n'));
  if (text === '') return code;
  const { source } = originOf(notebook.uri);
  return [...code, { source, note: `output of cell ${index + 1}`, text, onDisk: false }];
}

/** Whole cells, each with its output. */
export function subjectOfCells(cells: readonly vscode.NotebookCell[]): Subject | undefined {
  const [first] = cells;
  return first && { excerpts: cells.flatMap(excerptsOfCell), folder: folderOf(originOf(first.notebook.uri)) };
}
