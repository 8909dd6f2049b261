import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import type { Outcome, Subject } from '../../asks/ask';
import type { Sessions } from '../../sessions/sessions';
import { askOptionsIn } from '../../ui/ask-commands';
import { cellsIn, subjectInEditor, subjectOfCells } from '../../ui/document-excerpts';
import { registerCommands } from '../../ui/editor';
import type { Terminals } from '../../ui/terminals';
import type { AskFlow, AskOptions } from '../../window/ask-flow';
import type { CollectedView } from './collected-view.ui';
import { FailedCommands } from './failed-commands.ui';
import { filesIn, joinSubjects, subjectOfFile } from './files.ui';
import { Problem, registerLightBulb } from './problems.ui';
import { selectionIn, whyNoSelection } from './terminal-text.ui';

const row = z.object({ id: z.string() });

function nothingThere(why: string): Outcome {
  void vscode.window.showInformationMessage(why);
  return 'failed';
}

export interface SourcesParts {
  readonly flow: AskFlow;
  readonly sessions: Sessions;
  readonly terminals: Terminals;
  readonly collected: CollectedView;
}

/** The commands that ask about something other than the editor's selection. */
export function registerSources({ flow, sessions, terminals, collected }: SourcesParts): Disposable {
  const failedCommands = new FailedCommands(terminals);

  async function ask(subject: Subject, argument: unknown, options?: AskOptions): Promise<Outcome> {
    return (await flow.run(subject, { ...options, ...askOptionsIn(argument) })).outcome;
  }

  async function askAboutProblem(argument: unknown): Promise<Outcome> {
    const problem = argument instanceof Problem ? argument : Problem.atCursor();
    if (!problem) return nothingThere('There is no problem on the cursor’s line.');
    return ask(problem.subject(), argument, {
      about: problem.title,
      suggestion: 'What causes this, and what is the fix?',
    });
  }

  async function askAboutCell(argument: unknown): Promise<Outcome> {
    const subject = subjectOfCells(cellsIn(argument));
    return subject ? ask(subject, argument) : nothingThere('No notebook cell is selected.');
  }

  async function askAboutFailedCommand(argument: unknown): Promise<Outcome> {
    const failure = failedCommands.last();
    if (!failure) return nothingThere(failedCommands.whyNone());
    // The terminal's menu passes an argument, and the palette none.
    const refocus = argument === undefined ? undefined : 'workbench.action.terminal.focus';
    return ask(failure.subject, argument, {
      about: failure.title,
      suggestion: 'Why does this fail?',
      refocus,
    });
  }

  async function askAboutTerminalSelection(argument: unknown): Promise<Outcome> {
    const terminal = vscode.window.activeTerminal;
    const selection = terminal && selectionIn(terminal);
    if (!selection) return nothingThere(whyNoSelection(terminal));
    return ask(selection.subject, argument, {
      about: selection.title,
      // What an agent has printed is a matter for that agent.
      session: sessions.all().find(({ seat, inForeground }) => inForeground && seat.isInFront()),
      refocus: 'workbench.action.terminal.focus',
    });
  }

  async function collect(): Promise<void> {
    const subject = subjectInEditor();
    if (subject) await collected.add([subject], { reveal: true });
    else nothingThere('Open a file and select what to collect.');
  }

  /** A row's button passes its row, the menu also all selected rows, and a key nothing. */
  function removeCollected(clicked: unknown, selected: unknown): Promise<void> {
    const rows = z.array(row).safeParse(selected ?? [clicked]).data;
    return collected.remove(rows ?? collected.selected);
  }

  const commands = registerCommands({
    askAboutProblem,
    askAboutFiles: (argument, selected) =>
      ask(joinSubjects(filesIn(argument, selected).map(subjectOfFile)), argument, {
        refocus: argument instanceof vscode.Uri ? 'workbench.files.action.focusFilesExplorer' : undefined,
      }),
    askAboutCell,
    askAboutFailedCommand,
    askAboutTerminalSelection,
    collect,
    // The view would take the Explorer's place while the user is still picking from it.
    collectFiles: (argument, selected) =>
      collected.add(filesIn(argument, selected).map(subjectOfFile), { reveal: false }),
    removeCollected,
    clearCollected: () => collected.remove(collected.items),
  });
  return new Disposables(failedCommands, registerLightBulb(), commands);
}
