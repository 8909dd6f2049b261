import { statSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { unlessMissing } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import { parseJson } from '../../../bridge/common/store/formats';
import type { Excerpt, Subject } from '../../asks/ask';
import { plainOutput } from '../../asks/paste-safety';
import { excerptsOf, wholeOf } from '../../ui/document-excerpts';
import { cellAt, commonFolder, folderOf, originOf, uriSchema } from '../../ui/document-origin';

const uris = z.array(uriSchema).check(z.minLength(1));
const filesArgument = z.object({
  files: z
    .array(z.union([uriSchema, z.string().check(z.refine((file) => path.isAbsolute(file)))]))
    .check(z.minLength(1)),
});

/** A menu passes the clicked item and then all that are selected. A program passes `{ files }`. */
export function filesIn(argument: unknown, selected: unknown): vscode.Uri[] {
  if (argument instanceof vscode.Uri) return uris.safeParse(selected).data ?? [argument];
  const files = filesArgument.safeParse(argument).data?.files;
  if (!files) throw new Error('The argument must be { files }, a list of absolute paths or URIs.');
  return files.map((file) => (typeof file === 'string' ? vscode.Uri.file(file) : file));
}

/** A file or folder by its name, since the agent can read it. Unsaved text is sent, since it cannot. */
export function subjectOfFile(file: vscode.Uri): Subject {
  const source = file.fsPath;
  const isFile = file.scheme === 'file';
  const folder = isFile ? path.dirname(source) : undefined;
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  const status = isFile ? unlessMissing(() => statSync(source)) : undefined;
  if (open && (open.isDirty || !status)) return { excerpts: excerptsOf(open, [wholeOf(open)]), folder };
  if (!status) throw new Error(`${inert(source)} is not on disk.`);
  return status.isDirectory()
    ? { excerpts: [{ source, note: 'folder', onDisk: true }], folder: source }
    : { excerpts: [{ source, onDisk: true }], folder };
}

export function joinSubjects(subjects: readonly Subject[]): Subject {
  return {
    excerpts: subjects.flatMap(({ excerpts }) => excerpts),
    folder: commonFolder(subjects.map(({ folder }) => folder)),
  };
}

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
