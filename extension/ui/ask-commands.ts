import * as vscode from 'vscode';
import type { Outcome } from '../asks/ask';
import type { Core } from '../window/core';
import { askOptionsIn } from './ask-argument';
import type { AskFlow } from './ask-flow';
import { subjectInEditor } from './editor-subject';
import { showRecentAsks } from './recent-asks';

export function registerAskCommands(core: Core, flow: AskFlow): vscode.Disposable {
  async function ask(argument: unknown, choose: boolean): Promise<Outcome> {
    const options = askOptionsIn(argument);
    const subject = subjectInEditor() ?? { excerpts: [] };
    return (await flow.run(subject, { ...options, choose })).outcome;
  }

  const { registerCommand } = vscode.commands;
  return vscode.Disposable.from(
    registerCommand('socraticShell.ask', (argument: unknown) => ask(argument, false)),
    registerCommand('socraticShell.askChoosingSession', (argument: unknown) => ask(argument, true)),
    registerCommand('socraticShell.chooseAnotherSession', () => flow.box.trigger('choose')),
    registerCommand('socraticShell.sendWhenDone', () => flow.box.trigger('sendWhenDone')),
    registerCommand('socraticShell.previousQuestion', () => flow.box.step(-1)),
    registerCommand('socraticShell.nextQuestion', () => flow.box.step(1)),
    registerCommand('socraticShell.showRecentAsks', () => showRecentAsks(core, flow)),
    registerCommand('socraticShell.clearRecentAsks', () => core.asks.history.clear()),
    registerCommand('socraticShell.forgetChoices', () => {
      const count = core.router.forgetAll();
      const choices = count === 1 ? '1 remembered choice' : `${count} remembered choices`;
      void vscode.window.showInformationMessage(`Forgot ${choices} in this workspace.`);
    }),
  );
}
