/** What the user is told once Connect has run: what is true now, and a button for what is left to do. */
import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert, listOf } from '../../../bridge/common/base/text';
import { ReadOnlyError } from '../../../bridge/common/setup/connect/files';
import {
  COST_OF_STOPPING,
  DAEMON_RUNS,
  isDaemonRunning,
  stopDaemon,
} from '../../../bridge/common/setup/daemon';
import { howToInstall } from '../../../bridge/common/setup/doctor';
import { locate } from '../../../bridge/common/setup/locate';
import { isSameTarget, type Target } from '../../../bridge/common/setup/target';
import type { Session } from '../../sessions/session';
import { reporting, setContext } from '../../ui/editor';
import type { AgentTools } from './agent-tools';
import { showReadOnlyText } from './documents.ui';
import { lacksSettings, withTargets } from './unconnected';

const MAX_MESSAGE = 900;

export interface Outcome {
  readonly target: Target;
  readonly isChanged: boolean;
  /** What the agent will ask of the user. */
  readonly notices?: readonly string[];
}

interface Button {
  readonly title: string;
  readonly run: () => unknown;
}

/** Nobody waits for a notification, which may never be answered. */
function notify(kind: 'Information' | 'Warning', sentences: readonly string[], button?: Button): void {
  const message = inert(sentences.join(' '), MAX_MESSAGE);
  void vscode.window[`show${kind}Message`](message, ...(button ? [button.title] : [])).then(
    (chosen) => chosen && button && reporting(button.run)(undefined, undefined),
  );
}

const namesOf = (sessions: readonly Session[]): string => listOf(sessions.map(({ name }) => `“${name}”`));

function restartButton(sessions: readonly Session[]): Button | undefined {
  if (sessions.length === 0) return undefined;
  return {
    title: sessions.length === 1 ? 'Restart Session' : `Restart ${sessions.length} Sessions`,
    async run() {
      for (const session of sessions) {
        if (session.hasLeft) continue;
        await vscode.commands.executeCommand('socraticShell.restartSession', { sessionId: session.id });
      }
    },
  };
}

async function tellOfReady(tools: AgentTools, state: string, outcomes: readonly Outcome[]): Promise<void> {
  const running = await withTargets(tools.sessions.all(), tools.context);
  const behind = running.flatMap(({ session, target }) => {
    const outcome = outcomes.find((each) => isSameTarget(each.target, target));
    const isBehind = session.canBeConnected || (outcome?.isChanged && !session.hasLaunchBridge);
    return outcome && isBehind ? session : [];
  });
  // An agent whose program only the user's shell can find is the user's to restart.
  const restartable: Session[] = [];
  for (const session of behind)
    if (session.definition && (await locate(session.definition, tools.context))) restartable.push(session);
  const names = listOf(outcomes.map(({ target }) => target.name));
  const sentences = [
    `${names} ${outcomes.length === 1 ? 'is' : 'are'} ${state}` +
      (behind.length > 0 ? ' for new sessions.' : '.'),
    ...(behind.length > 0 ? [`${namesOf(behind)} must restart to pick that up.`] : []),
    ...outcomes.flatMap(({ notices = [] }) => notices),
  ];
  void setContext('hasConnected', true);
  notify('Information', sentences, restartButton(restartable));
}

/** For a target whose settings are in place, and whose daemon is running. */
export function offerToStopDaemon(tools: AgentTools, outcome: Outcome): void {
  const { target } = outcome;
  notify('Warning', [`${target.name} has its settings, but ${DAEMON_RUNS}. Stop it?`, COST_OF_STOPPING], {
    title: 'Stop Server',
    async run() {
      await stopDaemon(target);
      await tellOfReady(tools, 'connected', [outcome]);
    },
  });
}

/** `state` is what a target is once nothing is left to do, such as "connected". */
export async function tellOutcomes(
  tools: AgentTools,
  state: string,
  outcomes: readonly Outcome[],
): Promise<void> {
  const running = await withTargets(tools.sessions.all(), tools.context);
  const ready: Outcome[] = [];
  for (const outcome of outcomes) {
    const { agent, context, name } = outcome.target;
    const ofAgent = running.filter(({ target }) => target.agent.id === agent.id);
    if (ofAgent.length === 0 && !(await locate(agent, context)))
      notify('Warning', [`${name} has its settings, but it is not installed.`, howToInstall(agent)]);
    else if (await isDaemonRunning(agent, context)) offerToStopDaemon(tools, outcome);
    else ready.push(outcome);

    for (const { session, target } of ofAgent) {
      if (!session.canBeConnected || isSameTarget(target, outcome.target)) continue;
      if (!(await lacksSettings(target))) continue;
      notify(
        'Warning',
        [`${namesOf([session])} is not connected: it runs ${target.name}, with other settings.`],
        {
          title: 'Connect That Folder…',
          run: () => vscode.commands.executeCommand('socraticShell.connect', { sessionId: session.id }),
        },
      );
    }
  }
  const isNew = ready.some(({ isChanged }) => isChanged);
  if (ready.length > 0) await tellOfReady(tools, isNew ? state : `already ${state}`, ready);
}

/** Settings that cannot be written can still be added by hand, or brought by a launch. */
export async function tellOfFailure({ agent, account, name }: Target, error: unknown): Promise<void> {
  if (!(error instanceof ReadOnlyError)) {
    void vscode.window.showErrorMessage(inert(`${name} is not connected. ${messageOf(error)}`, MAX_MESSAGE));
    return;
  }
  // A preview would give way to the next agent's.
  await showReadOnlyText(`/Entries for ${agent.name}`, error.instructions, { preview: false });
  const sentences = [error.message, `The entries that ${name} needs are open in the editor.`];
  // A launch has the editor's account.
  if (!agent.connection?.launch || account) notify('Warning', sentences);
  else {
    notify('Warning', [...sentences, 'Start Session connects one launch without them.'], {
      title: 'Start Session…',
      run: () => vscode.commands.executeCommand('socraticShell.startSession', agent.id),
    });
  }
}
