import * as vscode from 'vscode';
import { troubleLine } from '../../bridge/common/agents/trouble';
import { inert } from '../../bridge/common/base/text';
import { explain } from '../asks/outbox';
import type { SessionSnapshot } from '../sessions/session';

const MAX_TOOLTIP_ASKS = 5;
const WORDS = ['waiting', 'rate-limited', 'failed', 'retrying', 'unread', 'working'] as const;

/** Those that need the user come first. */
function unsentIn(sessions: readonly SessionSnapshot[]) {
  return sessions
    .flatMap((session) => session.unsent.map((ask) => ({ session, ...explain(ask, session.agentName) })))
    .sort((first, second) => Number(second.needsUser) - Number(first.needsUser));
}

/** The word under which a session is counted, if it is. */
function wordFor({ state, unread, trouble }: SessionSnapshot): (typeof WORDS)[number] | undefined {
  if (state === 'waiting') return state;
  if (trouble?.kind === 'rateLimit') return 'rate-limited';
  if (trouble?.isRetrying) return 'retrying';
  if (state === 'failed' || state === 'working') return state;
  return unread && state !== 'unknown' ? 'unread' : undefined;
}

export function drawStatusItem(
  item: vscode.StatusBarItem,
  sessions: readonly SessionSnapshot[],
  needingUser: number,
): void {
  const parts = WORDS.flatMap((word) => {
    const { length } = sessions.filter((session) => wordFor(session) === word);
    return length > 0 ? `${length} ${word}` : [];
  });
  const all = sessions.length === 1 ? '1 agent' : `${sessions.length} agents`;
  const unsent = unsentIn(sessions);
  const [first, ...others] = unsent;
  const mark = first && `${inert(first.label)}${others.length > 0 ? ` (+${others.length})` : ''}`;
  // A limit can last for hours, so one that the user has seen is no longer urgent.
  const isStuck = ({ state, unread, trouble }: SessionSnapshot): boolean =>
    state === 'waiting' ||
    (trouble?.isRetrying ? trouble.kind === 'rateLimit' : unread && state === 'failed');
  const isUrgent = sessions.some(isStuck) || first?.needsUser === true;

  // The status bar cuts off a long item, and the words about an ask are at its end.
  const text = [parts.slice(0, mark ? 2 : undefined).join(', '), mark].filter(Boolean).join(' · ') || all;
  item.text = `$(${isUrgent ? 'bell-dot' : 'comment-discussion'}) ${text}`;
  item.backgroundColor = isUrgent ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  // The buttons of an ask are in the view.
  const goesToTerminal = needingUser > 0 && first?.button === undefined;
  item.command = goesToTerminal ? 'socraticShell.nextSession' : 'socraticShell.sessions.focus';
  item.tooltip = [
    `Socratic Shell: ${all}. ${goesToTerminal ? 'Go to the next that needs you.' : 'Show the sessions.'}`,
    ...sessions.flatMap(({ name, trouble, question }) => {
      const line = trouble ? troubleLine(trouble) : question;
      return line === undefined ? [] : `${inert(name)}: ${inert(line)}`;
    }),
    ...unsent
      .slice(0, MAX_TOOLTIP_ASKS)
      .map(({ session, reason }) => `${inert(session.name)}: ${inert(reason, 600)}`),
  ].join('\n');
  if (sessions.length > 0) item.show();
  else item.hide();
}
