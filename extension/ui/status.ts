import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { OPENING_WORDS } from '../asks/compose';
import { consume } from '../seats/command-output';
import { Attention } from '../sessions/attention';
import type { AskFlow } from '../window/ask-flow';
import type { Core } from '../window/window';
import { setting } from './editor';
import { Gaze, isWanted, showNotice } from './notices';
import { registerSessionCommands } from './session-commands';
import { SessionsView } from './sessions-view';
import type { Terminals } from './terminals';

export function createStatusItem(): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem('socraticShell.status', vscode.StatusBarAlignment.Left);
  item.name = 'Socratic Shell';
  return item;
}

export function drawStatusItem(item: vscode.StatusBarItem, core: Core, needingUser: number): void {
  const sessions = core.sessions.all();
  const statuses = sessions.map((session) => core.board.of(session));
  const counts = {
    waiting: statuses.filter(({ state }) => state === 'waiting').length,
    failed: statuses.filter(({ state }) => state === 'failed').length,
    unread: statuses.filter(({ state, unread }) => unread && (state === 'idle' || state === 'quiet')).length,
    working: statuses.filter(({ state }) => state === 'working').length,
    held: sessions.reduce((sum, session) => sum + core.asks.heldCount(session), 0),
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

export interface StatusInterface {
  readonly view: SessionsView;
  dispose(): void;
}

/** The Sessions view, the status bar item and the notifications. */
export function registerStatus(core: Core, flow: AskFlow, terminals: Terminals): StatusInterface {
  const { sessions, board, asks } = core;
  const gaze = new Gaze(terminals);
  const view = new SessionsView(core);
  const item = createStatusItem();
  const attention = new Attention({
    sessions,
    board,
    heldCount: (session) => asks.heldCount(session),
    isLookingAt: (session) => gaze.isOn(session),
    isWanted,
    longTurnMs: () => setting('notifications.longTurnSeconds', 30) * 1000,
  });

  let scheduled: NodeJS.Timeout | undefined;
  function redraw(): void {
    view.redraw();
    scheduled ??= setTimeout(() => {
      scheduled = undefined;
      const { length } = attention.needingUser();
      view.setBadge(length);
      drawStatusItem(item, core, length);
    }, 50);
  }

  function markSeen(): void {
    for (const session of sessions.all()) if (gaze.isOn(session)) board.of(session).setUnread(false);
  }

  const subscriptions = vscode.Disposable.from(
    gaze,
    view,
    item,
    attention,
    { dispose: () => clearTimeout(scheduled) },
    registerSessionCommands(core, flow, attention),
    sessions.onChange(redraw),
    board.onChange(redraw),
    asks.onHeldChange(redraw),
    attention.onNotice((notice) => void showNotice(core, notice)),
    gaze.onMove(markSeen),
    // A switch of tmux pane moves the gaze with no event in the editor.
    sessions.onChange(markSeen),
    board.onPrompt(({ session, prompt }) => {
      if (!prompt.includes(OPENING_WORDS)) gaze.noteTyping(session);
    }),
    asks.onStranded(({ ask, result: { outcome, reason = '' }, session }) => {
      if (outcome === 'failed' || !session) {
        void flow.offerRecovery(ask, reason, () => flow.backTo(session?.id));
        return;
      }
      const text = `A held ask was typed into ${inert(session.agentName)}, and may need Enter. ${inert(reason)}`;
      void vscode.window
        .showWarningMessage(text, 'Show Terminal')
        .then((chosen) => chosen && session.seat.focus());
    }),
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      // Output before this call is never given, so it cannot wait for the terminal's PID.
      const chunks = consume(execution.read());
      void terminal.processId.then((pid) =>
        pid === undefined ? undefined : board.followCommand(pid, chunks),
      );
    }),
    vscode.window.onDidCloseTerminal((terminal) => {
      void terminal.processId.then((pid) => pid !== undefined && board.forgetTerminal(pid));
    }),
  );
  return { view, dispose: () => void subscriptions.dispose() };
}
