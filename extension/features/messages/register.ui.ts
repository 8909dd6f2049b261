import path from 'node:path';
import * as vscode from 'vscode';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { launcherPath } from '../../../bridge/common/store/folders';
import { unreadLabel, type Mail } from '../../../bridge/common/store/inbox';
import { createAsk, type Subject } from '../../asks/ask';
import type { Router } from '../../routing/router';
import type { Session, SessionSnapshot } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { raiseWindow, workspaceFolders } from '../../ui/editor';
import { focusCommand, type Row } from '../../ui/row';
import type { SessionsView } from '../../ui/sessions-view';
import type { AskFlow, AskOptions, FlowResult } from '../../window/ask-flow';
import type { Connections } from '../../window/connections';
import { Exchange } from './exchange';
import { serveShellAsks } from './shell-asks';
import { pathAddition } from './terminal-path';

function inboxRows({ id, mail: unread }: SessionSnapshot, sessions: Sessions): Row[] {
  if (unread.length === 0) return [];
  const senderOf = ({ from }: Mail): string => inert(sessions.get(from.id)?.name ?? from.terminal);
  const previews = unread.map((mail) => `${senderOf(mail)}: ${inert(mail.text, 200)}`);
  return [
    {
      id: `${id}/inbox`,
      sessionId: id,
      label: unreadLabel(unread.length),
      description: `from ${inert([...new Set(unread.map(senderOf))].join(', '))}`,
      tooltip: [...previews, 'The agent hears of unread messages at your next prompt.'].join('\n'),
      iconPath: new vscode.ThemeIcon('mail'),
      command: focusCommand(id),
    },
  ];
}

export interface MessagesParts {
  readonly context: vscode.ExtensionContext;
  readonly connections: Connections;
  readonly sessions: Sessions;
  readonly router: Router<Session>;
  readonly flow: AskFlow;
  readonly view: SessionsView;
}

/** What reaches an agent from outside the editor: other agents' messages, and asks from a shell. */
export function registerMessages(parts: MessagesParts): Disposable {
  addLauncherToPath(parts.context);
  parts.view.addRows((session) => inboxRows(session, parts.sessions));
  return new Disposables(
    new Exchange(parts),
    serveShellAsks({
      ...parts,
      workspaceFolders,
      raiseWindow,
      runLate: (...args) => runLate(parts, ...args),
    }),
  );
}

/**
 * Runs an ask whose pipe has ended long after the user's Enter. They may be typing elsewhere by now, and their
 * keys must not go to an agent, a picker or a dialog. So nothing takes the keyboard until they click.
 */
async function runLate(
  { router, flow }: MessagesParts,
  subject: Subject,
  options: AskOptions = {},
): Promise<FlowResult> {
  if (flow.needsAnswer(subject, options)) {
    const go = await vscode.window.showWarningMessage(
      'An ask from a shell is ready, and needs you.',
      'Continue…',
    );
    return go
      ? flow.run(subject, options)
      : flow.decline(createAsk(subject, options.question ?? '', options.origin));
  }
  const target = options.session ?? router.preview(subject.folder).session;
  const result = await flow.run(subject, { ...options, session: target, keepFocus: true });
  const { outcome, session } = result;
  if (outcome === 'typed' && session) {
    const message = `An ask from a shell is in the box of “${inert(session.name)}”. Press Enter there to send it.`;
    void vscode.window
      .showInformationMessage(message, 'Show Terminal')
      .then((chosen) => chosen && session.seat.focus());
  }
  return result;
}

/** Puts the launcher's folder on the PATH of integrated terminals. */
function addLauncherToPath({ environmentVariableCollection: variables }: vscode.ExtensionContext): void {
  const addition = pathAddition(path.dirname(launcherPath()), path.delimiter);
  if (!addition) return;
  const { value, options } = addition;
  const kept = variables.get('PATH');
  // The editor keeps the collection through a reload. Any change to it asks running terminals to relaunch.
  if (kept?.value === value && kept.options.applyAtShellIntegration === options.applyAtShellIntegration)
    return;
  variables.description = 'Adds the socratic-shell command.';
  variables.append('PATH', value, options);
}
