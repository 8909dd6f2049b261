import * as vscode from 'vscode';
import { Disposables } from '../../../bridge/common/base/events';
import type { getSelection } from '../../../bridge/common/protocol/editor-messages';
import type { ResultOf } from '../../../bridge/common/protocol/messages';
import { whyTooLarge } from '../../asks/ask';
import { nameForAgent } from '../../asks/compose';
import { whySecret } from '../../asks/secret-asks';
import { excerptsOf, linesOf, rangesOf } from '../../ui/document-excerpts';
import { diffSideOf, originOf } from '../../ui/document-origin';
import { secretFiles } from '../../ui/secret-guard';

type Answer = ResultOf<typeof getSelection>;

const MAX_SELECTIONS = 100;
/** The editor also makes text editors of its panels and input boxes. */
const NOT_CODE =
  /^(output|debug|comment|vscode-scm|vscode-terminal|chatSessionInput|vscode-chat.*|socratic-shell-question)$/;

interface Selected {
  readonly editor: vscode.TextEditor;
  readonly selections: readonly vscode.Selection[];
  readonly version: number;
  readonly diffSide?: string;
}

const showsCode = (editor: vscode.TextEditor): boolean => !NOT_CODE.test(editor.document.uri.scheme);
const hasSelection = ({ selections }: vscode.TextEditor): boolean =>
  selections.some(({ isEmpty }) => !isEmpty);

function selectionsOf(
  { editor: { document }, selections, diffSide }: Selected,
  folder: string,
): Answer['selections'] {
  const ranges = rangesOf(document, selections).slice(0, MAX_SELECTIONS);
  const excerpts = excerptsOf(document, ranges, diffSide);
  const tooLarge = whyTooLarge(excerpts.map(({ text }) => text)) && 'Over 1 MiB is selected. Read the file.';
  const isSecretFile = secretFiles();
  const path = nameForAgent(folder, originOf(document.uri).source);
  return ranges.flatMap((range, index) => {
    const excerpt = excerpts[index];
    if (!excerpt) return [];
    const { from, to } = linesOf(range);
    const withheld = whySecret(excerpt, isSecretFile) ?? tooLarge;
    const content = withheld === undefined ? { text: excerpt.text } : { withheld };
    const language = document.languageId;
    return { path, startLine: from, endLine: to, language, note: excerpt.note, ...content };
  });
}

/** Follows the user's selection, which must still be known when a terminal or a panel has the focus. */
export class LastSelection {
  private last?: Selected;
  private lastEditor?: vscode.TextEditor;
  private readonly subscriptions = new Disposables(
    vscode.window.onDidChangeActiveTextEditor((editor) => this.observe(editor)),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      // An edit moves the selections of editors in the background too.
      if (textEditor === vscode.window.activeTextEditor) this.observe(textEditor);
    }),
  );

  constructor() {
    this.observe(vscode.window.activeTextEditor);
  }

  describeFor(folder: string): Answer {
    this.observe(vscode.window.activeTextEditor);
    const cursor = this.lastEditor && {
      path: nameForAgent(folder, originOf(this.lastEditor.document.uri).source),
      line: this.lastEditor.selection.active.line + 1,
    };
    const selected = this.stillValid();
    if (!selected) return { selections: [], cursor, notice: 'Nothing is selected.' };
    const count = selected.selections.filter(({ isEmpty }) => !isEmpty).length;
    const isCurrent = selected.editor === this.lastEditor && hasSelection(selected.editor);
    const notice = [
      isCurrent ? [] : 'This is the last selection. The user has moved the cursor since.',
      count > MAX_SELECTIONS ? `These are the first ${MAX_SELECTIONS} of ${count} selections.` : [],
    ].flat();
    return { selections: selectionsOf(selected, folder), cursor, notice: notice.join(' ') || undefined };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private observe(editor: vscode.TextEditor | undefined): void {
    if (!editor || !showsCode(editor)) return;
    this.lastEditor = editor;
    if (!hasSelection(editor)) return;
    const { selections, document } = editor;
    this.last = { editor, selections, version: document.version, diffSide: diffSideOf(document.uri) };
  }

  /** After an edit, remembered ranges would name text that the user never selected. */
  private stillValid(): Selected | undefined {
    if (!this.last) return undefined;
    const { editor, version } = this.last;
    if (editor.document.version === version) return this.last;
    const followed = vscode.window.visibleTextEditors.includes(editor) && hasSelection(editor);
    return followed ? { ...this.last, selections: editor.selections } : undefined;
  }
}
