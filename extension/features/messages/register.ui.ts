import path from 'node:path';
import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { askFromShell, locateAsk } from '../../../bridge/common/protocol/agent-messages';
import { launcherPath } from '../../../bridge/common/store/folders';
import { Inbox, unreadLabel } from '../../../bridge/common/store/inbox';
import { createAsk, type Subject } from '../../asks/ask';
import { secretsIn } from '../../asks/secret-asks';
import { placeOf } from '../../routing/folders';
import type { Session } from '../../sessions/session';
import { raiseWindow, workspaceFolders } from '../../ui/editor';
import type { Row } from '../../ui/rows';
import { secretFiles } from '../../ui/secret-guard';
import type { SessionsView } from '../../ui/sessions-view';
import type { AskFlow, AskOptions, FlowResult } from '../../window/ask-flow';
import { listingOf } from '../../window/listing';
import type { Core } from '../../window/window';
import type { Exchange } from './exchange';
import { subjectFromShell } from './shell-asks';

function inboxRows({ id, storage }: Session): Row[] {
  const unread = new Inbox(storage).peek();
  if (unread.length === 0) return [];
  const previews = unread.map(({ from, text }) => `${inert(from.terminal)}: ${inert(text, 200)}`);
  return [
    {
      id: `${id}/inbox`,
      sessionId: id,
      label: unreadLabel(unread.length),
      description: `from ${inert([...new Set(unread.map(({ from }) => from.terminal))].join(', '))}`,
      tooltip: [...previews, 'The agent hears of unread messages at your next prompt.'].join('\n'),
      iconPath: new vscode.ThemeIcon('mail'),
      command: { command: 'socraticShell.focusSession', title: 'Show Terminal', arguments: [id] },
    },
  ];
}

/** Gives each session with unread messages a row in the Sessions view. */
export function showInboxes(exchange: Exchange, view: SessionsView): Disposable {
  view.addRows(inboxRows);
  return exchange.onInboxChange(() => view.redraw());
}

/**
 * Runs an ask whose pipe has ended long after the user's Enter. They may be typing elsewhere by now, and their
 * keys must not go to an agent, a picker or a dialog. So nothing takes the keyboard until they click.
 */
export async function runLate(
  core: Core,
  flow: AskFlow,
  subject: Subject,
  options: AskOptions,
): Promise<FlowResult> {
  const ask = createAsk(subject, options.question ?? '', options.origin);
  await core.sessions.refresh();
  const target = options.session ?? core.router.preview(subject.folder).session;
  const needsUser = !target || secretsIn(ask, secretFiles()).length > 0;
  if (needsUser && core.sessions.all().length > 0) {
    const go = await vscode.window.showWarningMessage(
      'An ask from a shell is ready, and needs you.',
      'Continue…',
    );
    return go ? flow.run(subject, options) : flow.decline(ask);
  }
  const result = await flow.run(subject, { ...options, session: target, keepFocus: true });
  const { outcome, session } = result;
  if (outcome === 'typed' && session) {
    void vscode.window
      .showInformationMessage(
        `An ask from a shell is in the box of ${inert(session.agentName)}.`,
        'Show Terminal',
      )
      .then((chosen) => chosen && session.seat.focus());
  }
  return result;
}

function nearnessOf(folder: string, around: readonly string[]): number {
  const { key } = placeOf(folder);
  const above = around.map((other) => placeOf(other).key).filter((other) => key.startsWith(other));
  return Math.max(0, ...above.map((other) => other.split('/').length - 1));
}

/** Answers `socratic-shell ask`. */
export function serveShellAsks(core: Core, flow: AskFlow): Disposable {
  const { connections, sessions, router, board } = core;
  return connections.onCommand((peer) => {
    peer.onRequest(locateAsk, async ({ folder, ancestors }) => {
      await sessions.refresh();
      const listings = sessions.all().map((session) => listingOf(session, board));
      return {
        callerSince: sessions.seatAmong(ancestors)?.since,
        nearness: nearnessOf(folder, [
          ...workspaceFolders(),
          ...listings.map(({ cwd }) => cwd).filter(Boolean),
        ]),
        sessions: listings,
        needsPick: listings.length > 0 && !router.preview(folder).session,
      };
    });
    peer.onRequest(askFromShell, async (ask) => {
      const { question, sessionId, late } = ask;
      const named = sessionId === undefined ? undefined : sessions.get(sessionId);
      if (sessionId !== undefined && !named)
        return { outcome: 'failed' as const, reason: 'The session has gone.' };
      const subject = subjectFromShell(ask);
      const options = { origin: 'socket', question, session: named } as const;
      // The user's next step is in this window: a pick, a confirmation or Enter.
      if (!late) raiseWindow();
      const { outcome, reason, session } = await (late
        ? runLate(core, flow, subject, options)
        : flow.run(subject, options));
      return { outcome, reason, session: session && listingOf(session, board) };
    });
  });
}

/** Puts the launcher's folder on the PATH of integrated terminals. */
export function addLauncherToPath({
  environmentVariableCollection: variables,
}: vscode.ExtensionContext): void {
  const addition = `${path.delimiter}${path.dirname(launcherPath())}`;
  // The editor keeps the collection through a reload. Any change to it asks running terminals to relaunch.
  if (variables.get('PATH')?.value === addition) return;
  variables.description = 'Adds the socratic-shell command.';
  // A shell's profile can reset PATH, so shell integration adds the folder again afterwards.
  variables.append('PATH', addition, { applyAtProcessCreation: true, applyAtShellIntegration: true });
}
