import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/inert-text';
import { sessionFor } from '../../ui/session-commands';
import type { SessionsView } from '../../ui/sessions-view';
import type { Core } from '../../window/core';
import type { AgentCommands } from '../start/commands.ui';
import { defaultAgentId } from '../start/settings.ui';
import { Replacements, type Replacement } from './replacements';
import { successorOf } from './retired';
import { replacementRows } from './rows.ui';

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
