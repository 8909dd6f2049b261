import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { explain } from '../asks/outbox';
import type { SessionSnapshot } from '../sessions/session';
import { sessionLabel } from './labels';

const MAX_TOOLTIP_ASKS = 5;

/** Those that need the user come first. */
function unsentIn(sessions: readonly SessionSnapshot[]) {
  return sessions
    .flatMap((session) => session.unsent.map((ask) => ({ session, ...explain(ask, session.agentName) })))
    .sort((first, second) => Number(second.needsUser) - Number(first.needsUser));
}

export function drawStatusItem(
  item: vscode.StatusBarItem,
  sessions: readonly SessionSnapshot[],
  needingUser: number,
): void {
  const counts = {
    waiting: sessions.filter(({ state }) => state === 'waiting').length,
    failed: sessions.filter(({ state }) => state === 'failed').length,
    unread: sessions.filter(({ state, unread }) => unread && (state === 'idle' || state === 'quiet')).length,
    working: sessions.filter(({ state }) => state === 'working').length,
  };
  const parts = Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
  const all = sessions.length === 1 ? '1 agent' : `${sessions.length} agents`;
  const unsent = unsentIn(sessions);
  const [first, ...others] = unsent;
  const mark = first && `${inert(first.label)}${others.length > 0 ? ` (+${others.length})` : ''}`;
  const isUrgent = counts.waiting > 0 || first?.needsUser === true;

  const text = [parts.join(', '), mark].filter(Boolean).join(' · ') || all;
  item.text = `$(${isUrgent ? 'bell-dot' : 'comment-discussion'}) ${text}`;
  item.backgroundColor = isUrgent ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  // The buttons of an ask are in the view.
  const goesToTerminal = needingUser > 0 && first?.button === undefined;
  item.command = goesToTerminal ? 'socraticShell.nextSession' : 'socraticShell.sessions.focus';
  item.tooltip = [
    `Socratic Shell: ${all}. ${goesToTerminal ? 'Go to the next that needs you.' : 'Show the sessions.'}`,
    ...unsent
      .slice(0, MAX_TOOLTIP_ASKS)
      .map(({ session, reason }) => `${sessionLabel(session, sessions)}: ${inert(reason, 600)}`),
  ].join('\n');
  if (sessions.length > 0) item.show();
  else item.hide();
}
