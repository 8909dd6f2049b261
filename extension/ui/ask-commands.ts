import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Outcome } from '../asks/ask';
import type { Core } from '../core';
import type { AskFlow } from './ask-flow';
import { subjectInEditor } from './editor-subject';
import { showRecentAsks } from './recent-asks';

/** A menu passes the file's URI, which has no `question` and so means "no argument". */
const askArgument = z.optional(
  z.nullable(z.object({ question: z.optional(z.string()), whenDone: z.optional(z.boolean()) })),
);

export function registerAskCommands(core: Core, flow: AskFlow): vscode.Disposable {
  async function ask(argument: unknown, choose: boolean): Promise<Outcome> {
    const parsed = askArgument.safeParse(argument);
    if (!parsed.success)
      throw new Error('The argument must be { question?: string, whenDone?: boolean }, or be left out.');
    const subject = subjectInEditor() ?? { excerpts: [] };
    return (await flow.run(subject, { ...parsed.data, choose })).outcome;
  }

  const { registerCommand } = vscode.commands;
  return vscode.Disposable.from(
    registerCommand('socraticShell.ask', (argument: unknown) => ask(argument, false)),
    registerCommand('socraticShell.askChoosingSession', (argument: unknown) => ask(argument, true)),
    registerCommand('socraticShell.chooseAnotherSession', () => flow.box.trigger('choose')),
    registerCommand('socraticShell.sendWhenDone', () => flow.box.trigger('sendWhenDone')),
    registerCommand('socraticShell.showRecentAsks', () => showRecentAsks(core, flow)),
    registerCommand('socraticShell.clearRecentAsks', () => core.asks.history.clear()),
    registerCommand('socraticShell.forgetChoices', () => {
      const count = core.router.forgetAll();
      const choices = count === 1 ? '1 remembered choice' : `${count} remembered choices`;
      void vscode.window.showInformationMessage(`Forgot ${choices} in this workspace.`);
    }),
  );
}
