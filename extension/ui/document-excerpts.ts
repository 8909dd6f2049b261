import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { unlessFailing } from '../../bridge/common/base/errors';
import { parseJson } from '../../bridge/common/base/values';
import { hasContent, type Excerpt, type Subject } from '../asks/ask';
import { plainOutput } from '../asks/paste-safety';
import { CELL_SCHEME, cellAt, diffSideOf, folderOf, originOf, uriSchema } from './document-origin';
import { previewedFile } from './document-previews';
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
  // The file may be gone, while its text is still on screen.
  const descriptor = unlessFailing(() => openSync(uri.fsPath, 'r'));
  if (descriptor === undefined) return '';
  unlessFailing(() => readSync(descriptor, head));
  closeSync(descriptor);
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

/** Blank lines go as a place with no text, where the file has a name that an agent can use. */
function excerptsInEditor({ document, selections }: vscode.TextEditor): Excerpt[] {
  const excerpts = excerptsOf(document, rangesOf(document, selections), diffSideOf(document.uri));
  if (excerpts.some(hasContent)) return excerpts;
  return excerpts
    .filter((excerpt) => excerpt.lines && folderOf(excerpt) !== undefined)
    .map(({ source, lines, note, onDisk }) => ({
      ...{ source, lines, onDisk },
      note: [note ?? [], 'blank'].flat().join(', '),
    }));
}

/** The file by its name, since the agent can read it. A preview also shows unsaved text, which it cannot. */
function subjectInPreview(): Subject | undefined {
  const source = previewedFile()?.fsPath;
  if (source === undefined || !existsSync(source)) return undefined;
  const edited = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === source);
  const excerpts = edited ? excerptsOf(edited, [wholeOf(edited)]) : [{ source, onDisk: true }];
  return { excerpts, folder: folderOf({ source }) };
}

/** The active editor's selections. With none, its cursors' lines, a notebook's selected cells or a preview's file. */
export function subjectInEditor(): Subject | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return subjectInPreview() ?? subjectOfCells(selectedCells());
  const { document, selections } = editor;
  const wholeCells = document.uri.scheme === CELL_SCHEME && selections.every(({ isEmpty }) => isEmpty);
  return (
    (wholeCells ? subjectOfCells(selectedCells()) : undefined) ?? {
      excerpts: excerptsInEditor(editor),
      folder: folderOf(originOf(document.uri)),
    }
  );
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
  const error = cellError.safeParse(parseJson(Buffer.from(data).toString())).data;
  const { name, message, stack = '' } = error ?? {};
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
