import * as vscode from 'vscode';

const ASKING_CONTEXT = 'socraticShell.asking';
const CHOOSE_KEY = process.platform === 'darwin' ? '⌘K Q' : 'Ctrl+K Q';

export interface Answer {
  readonly action: 'send' | 'sendWhenDone' | 'choose' | 'cancel';
  readonly question: string;
}

export interface QuestionOptions {
  readonly title: string;
  /** Says which session will get the question. */
  readonly destination: string;
  readonly question: string;
}

const chooseButton: vscode.QuickInputButton = {
  iconPath: new vscode.ThemeIcon('arrow-swap'),
  tooltip: `Choose Another Session (${CHOOSE_KEY})`,
};

const whenDoneButton: vscode.QuickInputButton = {
  iconPath: new vscode.ThemeIcon('watch'),
  tooltip: `Send When Done (${process.platform === 'darwin' ? '⌥' : 'Alt+'}Enter)`,
};

/** The input box that takes a question. */
export class QuestionBox {
  private finish?: (action: Answer['action']) => void;

  /** Ends the open box, if there is one, as its button or key would. */
  trigger(action: Answer['action']): void {
    this.finish?.(action);
  }

  show({ title, destination, question }: QuestionOptions): Promise<Answer> {
    this.trigger('cancel');
    const box = vscode.window.createInputBox();
    box.title = title;
    box.prompt = destination;
    box.placeholder = 'Your question. Leave it empty to put only the code in the agent’s box.';
    box.value = question;
    box.ignoreFocusOut = true;
    box.buttons = [whenDoneButton, chooseButton];
    return new Promise((resolve) => {
      const finish = (action: Answer['action']): void => {
        if (this.finish !== finish) return;
        this.finish = undefined;
        void vscode.commands.executeCommand('setContext', ASKING_CONTEXT, false);
        resolve({ action, question: box.value });
        box.dispose();
      };
      this.finish = finish;
      box.onDidAccept(() => finish('send'));
      box.onDidTriggerButton((button) => finish(button === chooseButton ? 'choose' : 'sendWhenDone'));
      box.onDidHide(() => finish('cancel'));
      void vscode.commands.executeCommand('setContext', ASKING_CONTEXT, true);
      box.show();
    });
  }
}
