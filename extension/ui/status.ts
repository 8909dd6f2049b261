import * as vscode from 'vscode';
import { OPENING_WORDS } from '../../bridge/common/base/constants';
import { Disposables, type Disposable } from '../../bridge/common/base/events';
import { Timer } from '../../bridge/common/base/time';
import type { AskHistory, Stranded } from '../asks/history';
import { Attention } from '../sessions/attention';
import { onQueuePause } from '../sessions/paused-queues';
import type { Sight } from '../status/area-signals';
import type { ReturningSessions } from '../window/returning-sessions';
import { setting } from './editor';
import { Gaze, isWanted, showNotice, showUnsentNotice } from './notices';
import { registerSessionCommands, type SessionCommandParts } from './session-commands';
import type { SessionsView } from './sessions-view';
import { drawStatusItem } from './status-item';
import type { Terminals } from './terminals';
import { registerUnsentCommands } from './unsent-commands';

export interface StatusParts extends Omit<SessionCommandParts, 'attention'> {
  readonly history: AskHistory;
  readonly returning: ReturningSessions;
  readonly terminals: Terminals;
  readonly view: SessionsView;
}

/** A paste comes whole, or begins with our opening words. */
const isFirstKeys = (sight: Sight): boolean =>
  sight.kind === 'draft' && sight.text.length <= 8 && !OPENING_WORDS.startsWith(sight.text);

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

  function showStranded({ ask, result: { outcome, reason = '' }, session: addressee }: Stranded): void {
    const session = addressee && sessions.get(addressee.id);
    if (outcome === 'failed' || !session)
      void flow.offerRecovery(ask, reason, () => flow.backTo(session?.id));
    else if (!gaze.isOn(session)) void showUnsentNotice(session, ask.id);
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
    registerUnsentCommands(sessions, flow),
    sessions.onChange(redraw),
    attention.onNotice((notice) => void showNotice(notice)),
    gaze.onMove(markSeen),
    // A switch of tmux pane moves the gaze with no event in the editor.
    sessions.onChange(markSeen),
    sessions.follow((session) =>
      session.monitor.onPrompt((prompt) => {
        if (!prompt.includes(OPENING_WORDS)) gaze.noteTyping(session);
      }),
    ),
    // The editor does not tell of a click into the active terminal, but the keys that follow it show in the box.
    sessions.follow(({ monitor, seat, status }) =>
      monitor.onSight((sight) => {
        if (isFirstKeys(sight) && seat.isInFront()) status.setUnread(false);
      }),
    ),
    parts.returning.onWait((back) =>
      vscode.window.setStatusBarMessage('$(sync~spin) The ask waits for the sessions to come back', back),
    ),
    history.onStranded(showStranded),
    onQueuePause(sessions, (session, after) => {
      // The notice of a failure tells of the queue too.
      const isTold = after === 'failed' && isWanted('failed');
      if (!isTold && isWanted('needsYou') && !gaze.isOn(session)) void showUnsentNotice(session);
    }),
  );
}
