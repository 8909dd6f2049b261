import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { inert } from '../../../bridge/common/base/text';
import { SEVERITIES, type Severity } from '../../../bridge/common/protocol/editor-messages';
import type { Subject } from '../../asks/ask';
import { whySecret } from '../../asks/secret-asks';
import { excerptsOf, linesOf } from '../../ui/document-excerpts';
import { folderOf, originOf } from '../../ui/document-origin';
import { secretFiles } from '../../ui/secret-guard';

const MAX_ACTIONS = 3;

export function severityOf({ severity }: vscode.Diagnostic): Severity {
  return SEVERITIES[severity];
}

export function codeOf({ code }: vscode.Diagnostic): string | undefined {
  // Language servers send null, whatever the type says.
  const value = typeof code === 'object' ? (code as typeof code | null)?.value : code;
  return value?.toString();
}

const worstFirst = (diagnostics: readonly vscode.Diagnostic[]): vscode.Diagnostic[] =>
  diagnostics.toSorted((first, second) => first.severity - second.severity);

export class Problem {
  constructor(
    private readonly document: vscode.TextDocument,
    private readonly diagnostic: vscode.Diagnostic,
  ) {}

  /** The worst problem at the cursor, else on its line. */
  static atCursor(): Problem | undefined {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return undefined;
    const all = worstFirst(vscode.languages.getDiagnostics(editor.document.uri));
    const within = (place: vscode.Range) => all.find(({ range }) => range.intersection(place));
    const found = within(editor.selection) ?? within(editor.document.lineAt(editor.selection.active).range);
    return found && new Problem(editor.document, found);
  }

  get title(): string {
    return `“${inert(redactSecrets(this.diagnostic.message), 60)}”`;
  }

  /** The problem's whole lines, and its message. */
  subject(): Subject {
    const { document, diagnostic } = this;
    const { from, to } = linesOf(document.validateRange(diagnostic.range));
    const code = excerptsOf(document, [document.lineAt(from - 1).range.union(document.lineAt(to - 1).range)]);
    const note = [diagnostic.source, codeOf(diagnostic)].filter(Boolean).join(' ');
    const message = {
      source: `the ${severityOf(diagnostic)} reported there`,
      note: note === '' ? undefined : note,
      text: diagnostic.message,
      onDisk: false,
      // A message can quote its line.
      secret: code.map((excerpt) => whySecret(excerpt, secretFiles()))[0],
    };
    return { excerpts: [...code, message], folder: folderOf(originOf(document.uri)) };
  }
}

function actionFor(document: vscode.TextDocument, diagnostic: vscode.Diagnostic): vscode.CodeAction {
  const problem = new Problem(document, diagnostic);
  const title = `Ask Socratic Shell about ${problem.title}`;
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.diagnostics = [diagnostic];
  action.command = { command: 'socraticShell.askAboutProblem', title, arguments: [problem] };
  return action;
}

/** Hints get no action: they are everywhere, and each would light a bulb. */
export function registerLightBulb(): Disposable {
  return vscode.languages.registerCodeActionsProvider(
    '*',
    {
      provideCodeActions: (document, _range, { diagnostics }) =>
        worstFirst(diagnostics)
          .filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint)
          .slice(0, MAX_ACTIONS)
          .map((diagnostic) => actionFor(document, diagnostic)),
    },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}
