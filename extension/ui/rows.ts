import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import type { Endpoint } from '../../bridge/common/protocol/endpoints';
import type { SessionListing, SessionState } from '../../bridge/common/protocol/messages';
import type { Ask } from '../asks/ask';
import { branchOf } from '../routing/folders';
import type { BridgeLink } from '../sessions/bridge-link';
import type { Session } from '../sessions/session';
import { caveatOf, durationLabel } from '../status/verdict';
import type { Core } from '../window/window';
import { folderLabel, sessionLabel, subjectLabel } from './labels';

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

/** A row of the Sessions view. Commands in its menus get it as their argument. Tooltips are plain text. */
export interface Row extends Readonly<vscode.TreeItem> {
  readonly children?: readonly Row[];
  readonly sessionId?: string;
  readonly askId?: string;
}

const { Expanded } = vscode.TreeItemCollapsibleState;

const focusCommand = (session: Session): vscode.Command => ({
  command: 'socraticShell.focusSession',
  title: 'Show Terminal',
  arguments: [session.id],
});

export function sessionRow(core: Core, session: Session, extraRows: readonly Row[]): Row {
  const monitor = core.board.monitorOf(session);
  const { state, since, unread, summary, verdict } = monitor.status;
  const branch = branchOf(session.folder);
  const place = `${folderLabel(session.folder)}${branch === undefined ? '' : ` (${inert(branch)})`}`;
  const stateText = `${state} ${durationLabel(Date.now() - since)}${unread ? ', unread' : ''}`;
  const caveat = caveatOf(monitor);
  const label = sessionLabel(session, core.sessions.all());
  const agent = inert(session.agentName);

  const note = (key: string, text: string, icon: string, tooltip = text): Row => ({
    id: `${session.id}/${key}`,
    sessionId: session.id,
    label: text,
    tooltip,
    iconPath: new vscode.ThemeIcon(icon),
    command: focusCommand(session),
  });
  const children = [
    note('place', place, 'folder', inert(session.folder)),
    ...(summary === undefined ? [] : [note('summary', inert(summary), 'comment')]),
    ...(verdict.backgroundWork ? [note('background', 'Background tasks are running', 'server-process')] : []),
    ...(caveat ? [note('caveat', caveat.label, 'eye-closed', caveat.explanation)] : []),
    ...core.asks.held(session).map((ask) => heldRow(session, ask, core.asks.whyHeld(session))),
    ...extraRows,
  ];
  const link = session.isConnected ? 'connected' : 'detected; connect it for exact status and attachments';
  return {
    id: session.id,
    sessionId: session.id,
    label,
    description: label === agent ? stateText : `${agent} · ${stateText}`,
    tooltip: [`${agent}, PID ${session.process.root.pid}, ${link}`, place, state].join('\n'),
    iconPath: iconOf(state, unread),
    contextValue: 'session',
    collapsibleState: Expanded,
    command: focusCommand(session),
    children,
  };
}

function heldRow(session: Session, ask: Ask, reason: string | undefined): Row {
  const question = inert(ask.question) || '(code only)';
  return {
    id: `${session.id}/held/${ask.id}`,
    sessionId: session.id,
    askId: ask.id,
    label: `Held: ${question}`,
    description: subjectLabel(ask.excerpts),
    tooltip: `${question}\n${inert(reason ?? 'It goes after a turn that ends normally, if it can be submitted.')}`,
    iconPath: new vscode.ThemeIcon('watch', new vscode.ThemeColor('list.warningForeground')),
    contextValue: 'heldAsk',
  };
}

export function unlinkedRow({ pid, agentName, reason = '' }: BridgeLink): Row {
  return {
    id: `unlinked/${pid}`,
    label: inert(agentName),
    description: inert(reason),
    tooltip: `The bridge with PID ${pid} takes no asks. ${inert(reason)}`,
    iconPath: new vscode.ThemeIcon('debug-disconnect'),
  };
}

export function foreignRow(listing: SessionListing, endpoint: Endpoint, agentName: string): Row {
  const place = folderLabel(listing.cwd);
  return {
    id: `foreign/${endpoint.pid}/${listing.id}`,
    label: inert(listing.terminal),
    description: `${inert(agentName)} · ${listing.status} · ${place}`,
    tooltip: `${place}\n${inert(listing.summary ?? '')}`.trim(),
    iconPath: iconOf(listing.status),
    command: { command: 'socraticShell.focusSession', title: 'Show Terminal', arguments: [listing.id] },
  };
}

export function groupRow(label: string, children: readonly Row[]): Row[] {
  return children.length === 0 ? [] : [{ id: label, label, children, collapsibleState: Expanded }];
}
