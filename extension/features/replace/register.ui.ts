import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import type { Session } from '../../sessions/session';
import type { Row } from '../../ui/rows';
import { sessionFor } from '../../ui/session-commands';
import type { SessionsView } from '../../ui/sessions-view';
import type { Core } from '../../window/window';
import type { AgentCommands } from '../start/register.ui';
import { defaultAgentId } from '../start/tools';
import { Replacements, type Replacement, type Stage } from './replacements';
import { successorOf } from './retired';

const STAGES: Record<Stage, { readonly words: string; readonly contextValue?: string }> = {
  choosing: { words: 'choosing an agent' },
  checking: { words: 'checking it', contextValue: 'replacement' },
  editing: { words: 'edit the hand-over', contextValue: 'replacement.editing' },
  starting: { words: 'starting', contextValue: 'replacement' },
  waiting: { words: 'not ready yet', contextValue: 'replacement.waiting' },
  troubled: { words: 'its turn failed', contextValue: 'replacement.waiting' },
  retiring: { words: 'ending this agent' },
};

/** What shows under a session that is being replaced, or has outlived its replacement. */
export function replacementRows(session: Session, replacement: Replacement | undefined): Row[] {
  const row = { id: `${session.id}/replacement`, sessionId: session.id };
  if (replacement && replacement.stage !== 'choosing') {
    const { words, contextValue } = STAGES[replacement.stage];
    const label = `Handing over to ${inert(replacement.newAgentName)}`;
    const iconPath = new vscode.ThemeIcon('arrow-swap');
    return [{ ...row, label, description: words, tooltip: `${label}: ${words}`, contextValue, iconPath }];
  }
  const successor = successorOf(session);
  if (successor === undefined) return [];
  return [
    {
      ...row,
      label: 'Replaced, and still running',
      tooltip: `${inert(successor)} has taken over. This agent gets an ask only if you pick it.`,
      contextValue: 'replacedAgent',
      iconPath: new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground')),
    },
  ];
}

function messageFor({ stage, old, newAgentName }: Replacement): string {
  const name = inert(newAgentName);
  const link = (text: string, command: string): string =>
    `[${text}](command:socraticShell.${command}?${encodeURIComponent(JSON.stringify([old.id]))})`;
  const ready = link('say that it is ready', 'finishReplacement');
  return {
    choosing: '',
    checking: `Checking ${name}…`,
    editing: `Edit the hand-over, then ${link('start the new agent', 'sendHandOver')}.`,
    starting: `Starting ${name}…`,
    waiting: `Waiting for ${name} to take the hand-over. Answer any login or trust screen in its terminal. If it is already at work, ${ready}.`,
    troubled: `The turn of ${name} ended in an error. Put that right in its terminal, or ${ready}.`,
    retiring: 'Ending the old agent…',
  }[stage];
}

/** One notification for the whole replacement. Unlike a message, it stays up, and goes when it is done. */
export function showProgress(replacement: Replacement): vscode.Disposable {
  const disposed = new vscode.EventEmitter<void>();
  const done = new Promise<void>((resolve) => disposed.event(resolve));
  const firstChange = replacement.onChange(() => {
    firstChange.dispose();
    const title = `Replacing ${inert(replacement.old.agentName)}`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      const report = (): void => progress.report({ message: messageFor(replacement) });
      token.onCancellationRequested(() => replacement.cancel());
      replacement.onChange(report);
      report();
      return done;
    });
  });
  return new vscode.Disposable(() => disposed.fire());
}

const namesAgent = z.object({ agent: z.string() });
const namesSession = z.object({ sessionId: z.string() });

/** Replace Agent, its rows in the Sessions view, and the offer of it when the default agent changes. */
export function registerReplace(core: Core, agents: AgentCommands, view: SessionsView): vscode.Disposable {
  const replacements = new Replacements();
  view.addRows((session) => replacementRows(session, replacements.of(session.id)));

  async function replace(argument: unknown): Promise<string> {
    const old = await sessionFor(core, argument, 'Replace Agent');
    if (!old) return 'cancelled';
    const agentId = namesAgent.safeParse(argument).data?.agent;
    return replacements.conduct(old, async (replacement) =>
      (await import('./replace-agent.ui')).replaceAgent(await agents.tools(), replacement, agentId),
    );
  }

  async function endSurvivor(argument: unknown): Promise<void> {
    const session = await sessionFor(core, argument, 'End a Replaced Agent');
    if (!session) return;
    if (successorOf(session) === undefined) throw new Error(`${session.agentName} has not been replaced.`);
    await (await import('./replace-agent.ui')).endByForce(await agents.tools(), session);
  }

  async function offerDefault(): Promise<void> {
    const agent = core.catalog().find(({ id }) => id === defaultAgentId());
    const [first, second] = core.sessions
      .all()
      .filter((each) => each.agent !== agent?.id && !replacements.of(each.id) && !successorOf(each));
    if (!agent || !first) return;
    const which = second ? 'a running session' : `the running ${inert(first.agentName)}`;
    const message = `${inert(agent.name)} is now the default agent. Replace ${which} with it?`;
    if (!(await vscode.window.showInformationMessage(message, 'Replace…'))) return;
    const argument = { agent: agent.id, sessionId: second ? undefined : first.id };
    await vscode.commands.executeCommand('socraticShell.replaceAgent', argument);
  }

  const onReplacement = (action: (replacement: Replacement) => void) => (argument: unknown) => {
    const id = typeof argument === 'string' ? argument : namesSession.safeParse(argument).data?.sessionId;
    const [only, other] = replacements.all();
    if (id === undefined && other)
      throw new Error('Several agents are being replaced. Use the buttons in the Sessions view.');
    const replacement = id === undefined ? only : replacements.of(id);
    if (replacement) action(replacement);
  };

  const register = (name: string, run: (argument: unknown) => unknown): vscode.Disposable =>
    vscode.commands.registerCommand(`socraticShell.${name}`, async (argument: unknown) => {
      try {
        return await run(argument);
      } catch (error) {
        void vscode.window.showErrorMessage(inert(messageOf(error), 600));
        return 'failed';
      }
    });

  return vscode.Disposable.from(
    register('replaceAgent', replace),
    register(
      'sendHandOver',
      onReplacement((replacement) => replacement.acceptHandOver()),
    ),
    register(
      'finishReplacement',
      onReplacement((replacement) => replacement.approve()),
    ),
    register(
      'cancelReplacement',
      onReplacement((replacement) => replacement.cancel()),
    ),
    register('endReplacedAgent', endSurvivor),
    replacements.onChange(() => {
      view.redraw();
      void vscode.commands.executeCommand(
        'setContext',
        'socraticShell.replacing',
        replacements.all().length > 0,
      );
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('socraticShell.defaultAgent')) void offerDefault();
    }),
  );
}
