import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Outcome } from '../asks/ask';
import type { AskFlow } from '../window/ask-flow';
import type { Core } from '../window/window';
import { subjectInEditor } from './document-excerpts';
import { showRecentAsks } from './recent-asks';

const askArgument = z.optional(
  z.nullable(z.object({ question: z.optional(z.string()), whenDone: z.optional(z.boolean()) })),
);

/** What a program or a key binding passed to a command. What a menu passes, such as a URI, sets nothing. */
export function askOptionsIn(argument: unknown): { question?: string; whenDone?: boolean } {
  const parsed = askArgument.safeParse(argument);
  if (parsed.success) return parsed.data ?? {};
  throw new Error('The argument must be { question?: string, whenDone?: boolean }, or be left out.');
}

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
