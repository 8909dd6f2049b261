import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/inert-text';
import { textsIn } from './list-setting';

export interface KnownQuestions {
  readonly saved: readonly string[];
  /** Newest first. */
  readonly recent: readonly string[];
}

export function savedPrompts(): string[] {
  return textsIn(vscode.workspace.getConfiguration('socraticShell').get('savedPrompts')) ?? [];
}

/** An input box drops line breaks, which would join the words around them. */
export function asBoxText(question: string): string {
  return question.replace(/[\r\n]+/g, ' ');
}

export async function pickQuestion(title: string, known: KnownQuestions): Promise<string | undefined> {
  type Row = vscode.QuickPickItem & { question?: string };
  const section = (label: string, questions: readonly string[]): Row[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...questions.map((question) => ({ label: inert(question), question })),
  ];
  const recent = known.recent.filter((question) => !known.saved.includes(question));
  const picked = await vscode.window.showQuickPick(
    [...section('saved prompts', known.saved), ...section('recent questions', recent)],
    { title, placeHolder: 'Choose a question. You can edit it before it is sent.', ignoreFocusOut: true },
  );
  return picked?.question;
}
