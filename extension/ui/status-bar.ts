import * as vscode from 'vscode';
import type { Core } from '../window/core';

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
