import * as vscode from 'vscode';
import type { SessionState } from '../../bridge/common/protocol/status';

const LOOKS: Record<SessionState, readonly [icon: string, colour?: string]> = {
  working: ['loading~spin'],
  waiting: ['bell-dot', 'list.warningForeground'],
  idle: ['check'],
  quiet: ['debug-pause'],
  failed: ['error', 'list.errorForeground'],
  unknown: ['question', 'disabledForeground'],
};

export function iconOf(state: SessionState, unread = false): vscode.ThemeIcon {
  const fresh = unread && (state === 'idle' || state === 'quiet');
  const [icon, colour] = fresh ? ['circle-filled', 'charts.blue'] : LOOKS[state];
  return new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}
