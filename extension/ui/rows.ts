import * as vscode from 'vscode';
import type { SessionState } from '../../bridge/common/base/constants';
import { inert } from '../../bridge/common/base/text';
import type { Endpoint } from '../../bridge/common/protocol/endpoints';
import type { SessionListing } from '../../bridge/common/protocol/messages';
import { explain, type UnsentAsk } from '../asks/outbox';
import type { Unlinked } from '../sessions/bridge-link';
import type { SessionSnapshot } from '../sessions/session';
import { durationLabel, folderLabel, sessionLabel, subjectLabel } from './labels';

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

export const focusCommand = (sessionId: string): vscode.Command => ({
  command: 'socraticShell.focusSession',
  title: 'Show Terminal',
  arguments: [sessionId],
});

function caveatWords(caveat: NonNullable<SessionSnapshot['caveat']>): [label: string, explanation: string] {
  if (caveat === 'inBackground') return ['In the background', 'Asks wait until it is brought back with fg.'];
  return ['Screen not watched', `${caveat.cause} ${caveat.remedy}`];
}

export function sessionRow(
  session: SessionSnapshot,
  all: readonly SessionSnapshot[],
  extraRows: readonly Row[],
): Row {
  const { state, since, unread, summary, branch } = session;
  const place = `${folderLabel(session.folder)}${branch === undefined ? '' : ` (${inert(branch)})`}`;
  const stateText = `${state} ${durationLabel(Date.now() - since)}${unread ? ', unread' : ''}`;
  const label = sessionLabel(session, all);
  const agent = inert(session.agentName);

  const note = (key: string, icon: string, text: string, tooltip = text): Row => ({
    id: `${session.id}/${key}`,
    sessionId: session.id,
    label: text,
    tooltip,
    iconPath: new vscode.ThemeIcon(icon),
    command: focusCommand(session.id),
  });
  const children = [
    note('place', 'folder', place, inert(session.folder)),
    ...(summary === undefined ? [] : [note('summary', 'comment', inert(summary))]),
    ...(session.backgroundWork ? [note('background', 'server-process', 'Background tasks are running')] : []),
    ...(session.caveat ? [note('caveat', 'eye-closed', ...caveatWords(session.caveat))] : []),
    ...session.unsent.map((ask) => heldRow(session, ask)),
    ...extraRows,
  ];
  const link = session.isConnected ? 'connected' : 'detected; connect it for exact status and attachments';
  return {
    id: session.id,
    sessionId: session.id,
    label,
    description: label === agent ? stateText : `${agent} · ${stateText}`,
    tooltip: [`${agent}, PID ${session.pid}, ${link}`, place, state].join('\n'),
    iconPath: iconOf(state, unread),
    contextValue: 'session',
    collapsibleState: Expanded,
    command: focusCommand(session.id),
    children,
  };
}

function heldRow(session: SessionSnapshot, ask: UnsentAsk): Row {
  const question = inert(ask.question) || '(code only)';
  return {
    id: `${session.id}/held/${ask.id}`,
    sessionId: session.id,
    askId: ask.id,
    label: `Held: ${question}`,
    description: subjectLabel(ask.excerpts),
    tooltip: `${question}\n${inert(explain(ask, session.agentName).reason)}`,
    iconPath: new vscode.ThemeIcon('watch', new vscode.ThemeColor('list.warningForeground')),
    contextValue: 'heldAsk',
  };
}

export function unlinkedRow({ pid, agentName, reason }: Unlinked): Row {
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
    command: focusCommand(listing.id),
  };
}

export function groupRow(label: string, children: readonly Row[]): Row[] {
  return children.length === 0 ? [] : [{ id: label, label, children, collapsibleState: Expanded }];
}
