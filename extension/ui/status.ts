import * as vscode from 'vscode';
import { OPENING_WORDS } from '../../bridge/common/base/constants';
import { Disposables, type Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { Timer } from '../../bridge/common/base/time';
import type { AskHistory, Stranded } from '../asks/history';
import { Attention } from '../sessions/attention';
import type { SessionSnapshot } from '../sessions/session';
import type { AskFlow } from '../window/ask-flow';
import { setting } from './editor';
import { Gaze, isWanted, showNotice } from './notices';
import { registerSessionCommands, type SessionCommandParts } from './session-commands';
import type { SessionsView } from './sessions-view';
import type { Terminals } from './terminals';

function drawStatusItem(
  item: vscode.StatusBarItem,
  sessions: readonly SessionSnapshot[],
  needingUser: number,
): void {
  const counts = {
    waiting: sessions.filter(({ state }) => state === 'waiting').length,
    failed: sessions.filter(({ state }) => state === 'failed').length,
    unread: sessions.filter(({ state, unread }) => unread && (state === 'idle' || state === 'quiet')).length,
    working: sessions.filter(({ state }) => state === 'working').length,
    held: sessions.reduce((sum, { unsent }) => sum + unsent.length, 0),
  };
  const parts = Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
  const all = sessions.length === 1 ? '1 agent' : `${sessions.length} agents`;
  item.text = `$(${counts.waiting > 0 ? 'bell-dot' : 'comment-discussion'}) ${parts.join(', ') || all}`;
  item.backgroundColor =
    counts.waiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  item.command = needingUser > 0 ? 'socraticShell.nextSession' : 'socraticShell.sessions.focus';
  item.tooltip = `Socratic Shell: ${all}. ${needingUser > 0 ? 'Go to the next that needs you.' : 'Show the sessions.'}`;
  if (sessions.length > 0) item.show();
  else item.hide();
}

function showStranded({ ask, result: { outcome, reason = '' }, session }: Stranded, flow: AskFlow): void {
  if (outcome === 'failed' || !session) {
    void flow.offerRecovery(ask, reason, () => flow.backTo(session?.id));
    return;
  }
  const text = `A held ask was typed into ${inert(session.agentName)}, and may need Enter. ${inert(reason)}`;
  void vscode.window
    .showWarningMessage(text, 'Show Terminal')
    .then((chosen) => chosen && session.seat.focus());
}

export interface StatusParts extends Omit<SessionCommandParts, 'attention'> {
  readonly history: AskHistory;
  readonly terminals: Terminals;
  readonly view: SessionsView;
}

/** Keeps the Sessions view and the status bar item up to date, and raises the notifications. */
export function registerStatus(parts: StatusParts): Disposable {
  const { sessions, history, terminals, view, flow } = parts;
  const gaze = new Gaze(terminals);
  const item = vscode.window.createStatusBarItem('socraticShell.status', vscode.StatusBarAlignment.Left);
  item.name = 'Socratic Shell';
  const attention = new Attention({
    sessions,
    isLookingAt: (session) => gaze.isOn(session),
    isWanted,
    longTurnMs: () => setting('notifications.longTurnSeconds', 30) * 1000,
  });

  const redrawTimer = new Timer();
  function redraw(): void {
    view.redraw();
    redrawTimer.startUnlessRunning(50, () => {
      const { length } = attention.needingUser();
      view.setBadge(length);
      drawStatusItem(item, sessions.snapshots(), length);
    });
  }

  function markSeen(): void {
    for (const session of sessions.all()) if (gaze.isOn(session)) session.status.setUnread(false);
  }

  return new Disposables(
    gaze,
    item,
    attention,
    redrawTimer,
    registerSessionCommands({ ...parts, attention }),
    sessions.onChange(redraw),
    attention.onNotice((notice) => void showNotice(notice, sessions.snapshots())),
    gaze.onMove(markSeen),
    // A switch of tmux pane moves the gaze with no event in the editor.
    sessions.onChange(markSeen),
    sessions.follow((session) =>
      session.monitor.onPrompt((prompt) => {
        if (!prompt.includes(OPENING_WORDS)) gaze.noteTyping(session);
      }),
    ),
    history.onStranded((stranded) => showStranded(stranded, flow)),
  );
}
