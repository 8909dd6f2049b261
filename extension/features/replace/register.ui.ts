import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import type { Router } from '../../routing/router';
import type { Session, SessionSnapshot } from '../../sessions/session';
import { defaultAgentId } from '../../ui/catalog-setting';
import { onSettingChange, registerCommands, reporting, setContext } from '../../ui/editor';
import type { Row } from '../../ui/row';
import { rowArgument, type SessionPicker } from '../../ui/session-picker';
import type { SessionsView } from '../../ui/sessions-view';
import type { AgentTools } from '../start/agent-tools';
import type { Turns } from '../turns/turns';
import { endByForce, replaceAgent } from './replace-agent.ui';
import { Replacements, type Replacement, type Stage } from './replacements';

const STAGES: Record<Stage, { readonly words: string; readonly contextValue?: string }> = {
  choosing: { words: 'choosing an agent' },
  checking: { words: 'checking it', contextValue: 'replacement' },
  editing: { words: 'edit the hand-over', contextValue: 'replacement.editing' },
  starting: { words: 'starting', contextValue: 'replacement' },
  waiting: { words: 'not ready yet', contextValue: 'replacement.waiting' },
  troubled: { words: 'it has hit an error', contextValue: 'replacement.waiting' },
  retiring: { words: 'ending this agent' },
};

/** What shows under a session that is being replaced, or has outlived its replacement. */
function replacementRows(session: SessionSnapshot, replacement: Replacement | undefined): Row[] {
  const row = { id: `${session.id}/replacement`, sessionId: session.id };
  if (replacement && replacement.stage !== 'choosing') {
    const { words, contextValue } = STAGES[replacement.stage];
    const label = `Handing over to ${inert(replacement.newAgentName)}`;
    const iconPath = new vscode.ThemeIcon('arrow-swap');
    const brief = { urgency: 'replacement', label, description: words } as const;
    return [
      { ...row, label, description: words, tooltip: `${label}: ${words}`, contextValue, iconPath, brief },
    ];
  }
  const { successor } = session;
  if (successor === undefined) return [];
  const label = 'Replaced, and still running';
  return [
    {
      ...row,
      label,
      brief: { urgency: 'replacement', label },
      tooltip: `${inert(successor)} has taken over. This agent gets an ask only if you pick it.`,
      contextValue: 'replacedAgent',
      iconPath: new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground')),
    },
  ];
}

const namesAgent = z.object({ agent: z.string() });

export interface ReplaceParts {
  readonly tools: AgentTools;
  readonly router: Router<Session>;
  readonly turns: Pick<Turns, 'soFar'>;
  readonly picker: SessionPicker;
  readonly view: SessionsView;
}

/** Replace Agent, its rows in the Sessions view, and the offer of it when the default agent changes. */
export function registerReplace({ tools, router, turns, picker, view }: ReplaceParts): Disposable {
  const replacements = new Replacements();
  view.addRows((session) => replacementRows(session, replacements.of(session.id)));

  async function replace(argument: unknown): Promise<string> {
    const old = await picker.sessionFor(argument, 'Replace Agent');
    if (!old) return 'cancelled';
    const agentId = namesAgent.safeParse(argument).data?.agent;
    return replacements.conduct(old, (replacement) =>
      replaceAgent({ tools, router, turns }, replacement, agentId),
    );
  }

  async function endSurvivor(argument: unknown): Promise<void> {
    const session = await picker.sessionFor(argument, 'End a Replaced Agent');
    if (!session) return;
    if (session.successor === undefined) throw new Error(`${session.agentName} has not been replaced.`);
    await endByForce(tools, session);
  }

  async function offerDefault(): Promise<void> {
    const agent = tools.catalog.current.find(({ id }) => id === defaultAgentId());
    const [first, second] = tools.sessions
      .all()
      .filter(
        (each) => each.agent !== agent?.id && !replacements.of(each.id) && each.successor === undefined,
      );
    if (!agent || !first) return;
    const which = second ? 'a running session' : `the running ${inert(first.agentName)}`;
    const message = `${inert(agent.name)} is now the default agent. Replace ${which} with it?`;
    if (!(await vscode.window.showInformationMessage(message, 'Replace…'))) return;
    const argument = { agent: agent.id, sessionId: second ? undefined : first.id };
    await vscode.commands.executeCommand('socraticShell.replaceAgent', argument);
  }

  const onReplacement = (action: (replacement: Replacement) => void) => (argument: unknown) => {
    const id = typeof argument === 'string' ? argument : rowArgument.safeParse(argument).data?.sessionId;
    const [only, other] = replacements.all();
    if (id === undefined && other)
      throw new Error('Several agents are being replaced. Use the buttons in the Sessions view.');
    const replacement = id === undefined ? only : replacements.of(id);
    if (replacement) action(replacement);
  };

  return new Disposables(
    registerCommands({
      replaceAgent: reporting(replace),
      sendHandOver: reporting(onReplacement((replacement) => replacement.acceptHandOver())),
      finishReplacement: reporting(onReplacement((replacement) => replacement.approve())),
      cancelReplacement: reporting(onReplacement((replacement) => replacement.cancel())),
      endReplacedAgent: reporting(endSurvivor),
    }),
    replacements.onChange(() => {
      view.redraw();
      void setContext('replacing', replacements.all().length > 0);
    }),
    onSettingChange('defaultAgent', offerDefault),
  );
}
