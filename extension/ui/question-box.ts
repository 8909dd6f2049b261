import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { textsIn } from '../../bridge/common/base/values';
import { platform } from '../../bridge/common/platform/system';
import type { Answer } from '../window/interview';
import { setContext } from './editor';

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

interface BoxAnswer {
  readonly action: Answer['action'] | 'recall';
  readonly question: string;
}

export interface QuestionOptions {
  readonly title: string;
  /** Says which session will get the question. */
  readonly destination: string;
  readonly question: string;
  readonly recall: () => KnownQuestions;
}

const button = (icon: string, tooltip: string): vscode.QuickInputButton => ({
  iconPath: new vscode.ThemeIcon(icon),
  tooltip,
});

const BUTTONS = new Map<vscode.QuickInputButton, BoxAnswer['action']>([
  [button('history', 'Saved Prompts and Recent Questions (↓, ↑)'), 'recall'],
  [button('watch', `Send When Done (${platform.keyNames.alt}Enter)`), 'sendWhenDone'],
  [button('arrow-swap', `Choose Another Session (${platform.keyNames.primary}K Q)`), 'choose'],
]);

/** Steps up through the recent questions and down through the saved prompts. What was typed lies between. */
function stepperFor(box: vscode.InputBox, recall: () => KnownQuestions): (step: number) => void {
  let texts: string[] | undefined;
  let position = 0;
  return (step) => {
    if (!texts) {
      const { recent, saved } = recall();
      texts = [...recent.toReversed(), '', ...saved].map(asBoxText);
      position = recent.length;
    }
    const next = texts[position + step];
    if (next === undefined) return;
    texts[position] = box.value;
    position += step;
    box.value = next;
    box.valueSelection = [next.length, next.length];
  };
}

/** The input box that takes a question. */
export class QuestionBox {
  private finish?: (action: BoxAnswer['action']) => void;
  private stepper?: (step: number) => void;

  /** Ends the open box, if there is one, as its button or key would. */
  trigger(action: BoxAnswer['action']): void {
    this.finish?.(action);
  }

  /** Puts the known question above (-1) or below (1) in the open box, if there is one. */
  step(direction: -1 | 1): void {
    this.stepper?.(direction);
  }

  show({ title, destination, question, recall }: QuestionOptions): Promise<BoxAnswer> {
    this.trigger('cancel');
    const box = vscode.window.createInputBox();
    box.title = title;
    box.prompt = destination;
    box.placeholder = 'Your question, or nothing for only the code. ↑ recent questions, ↓ saved prompts';
    box.value = asBoxText(question);
    box.ignoreFocusOut = true;
    box.buttons = [...BUTTONS.keys()];
    this.stepper = stepperFor(box, recall);
    return new Promise((resolve) => {
      const finish = (action: BoxAnswer['action']): void => {
        if (this.finish !== finish) return;
        this.finish = this.stepper = undefined;
        void setContext('asking', false);
        resolve({ action, question: box.value });
        box.dispose();
      };
      this.finish = finish;
      box.onDidAccept(() => finish('send'));
      box.onDidTriggerButton((pressed) => finish(BUTTONS.get(pressed) ?? 'cancel'));
      box.onDidHide(() => finish('cancel'));
      void setContext('asking', true);
      box.show();
    });
  }
}
