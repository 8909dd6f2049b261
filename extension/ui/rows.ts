import * as vscode from 'vscode';
import { troubleLabel, troubleLine } from '../../bridge/common/agents/trouble';
import type { SessionState } from '../../bridge/common/base/constants';
import { inert } from '../../bridge/common/base/text';
import type { Endpoint } from '../../bridge/common/protocol/endpoints';
import type { SessionListing } from '../../bridge/common/protocol/messages';
import type { Unlinked } from '../sessions/bridge-link';
import type { SessionSnapshot } from '../sessions/session';
import { durationLabel, folderLabel, sessionLabel } from './labels';
import { focusCommand, wrapped, type Row } from './row';
import { troubleIcon, troubleRows } from './trouble-rows';
import { unsentCounts, unsentRows } from './unsent-rows';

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

const { Expanded } = vscode.TreeItemCollapsibleState;

function caveatWords(caveat: NonNullable<SessionSnapshot['caveat']>) {
  if (caveat === 'inBackground')
    return {
      label: 'In the background',
      cause: 'Asks wait until it has its terminal.',
      remedy: 'Bring it back with fg.',
    };
  return { label: 'Screen not watched', cause: inert(caveat.cause), remedy: inert(caveat.remedy) };
}

export function sessionRow(
  session: SessionSnapshot,
  all: readonly SessionSnapshot[],
  extraRows: readonly Row[],
): Row {
  const { state, since, unread, branch, trouble } = session;
  // A hook's error is the summary too.
  const summary = trouble?.message?.includes(session.summary?.slice(0, -1) ?? '')
    ? undefined
    : session.summary;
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
  const caveatRows = ({ label, cause, remedy }: ReturnType<typeof caveatWords>): Row[] =>
    [label, ...wrapped(remedy)].map((text, index) =>
      note(`caveat/${index}`, index === 0 ? 'eye-closed' : 'blank', text, `${cause} ${remedy}`),
    );
  const children = [
    note('place', 'folder', place, inert(session.folder)),
    ...troubleRows(session),
    ...(summary === undefined ? [] : [note('summary', 'comment', inert(summary))]),
    ...(session.backgroundWork ? [note('background', 'server-process', 'Background tasks are running')] : []),
    ...(session.caveat ? caveatRows(caveatWords(session.caveat)) : []),
    ...unsentRows(session),
    ...extraRows,
  ];
  const advice = session.canBeConnected ? '; connect it for exact status and attachments' : '';
  const link = session.isConnected ? 'connected' : `detected${advice}`;
  return {
    id: session.id,
    sessionId: session.id,
    label,
    // What has not gone comes first, since a narrow side bar cuts off the end.
    description: [
      trouble && troubleLabel(trouble),
      unsentCounts(session.unsent),
      label !== agent && agent,
      stateText,
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: [
      `${agent}, PID ${session.pid}, ${link}`,
      place,
      state,
      ...(trouble ? [inert(troubleLine(trouble), 600)] : []),
    ].join('\n'),
    iconPath: trouble?.isRetrying ? troubleIcon(trouble) : iconOf(state, unread),
    contextValue: session.canBeConnected ? 'session.unconnected' : 'session',
    collapsibleState: Expanded,
    command: focusCommand(session.id),
    children,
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
  const { status, summary, trouble } = listing;
  const place = folderLabel(listing.cwd);
  return {
    id: `foreign/${endpoint.pid}/${listing.id}`,
    label: inert(listing.terminal),
    description: [trouble && troubleLabel(trouble), inert(agentName), status, place]
      .filter(Boolean)
      .join(' · '),
    tooltip: `${place}\n${inert(trouble ? troubleLine(trouble) : (summary ?? ''))}`.trim(),
    iconPath: trouble?.isRetrying ? troubleIcon(trouble) : iconOf(status),
    command: focusCommand(listing.id),
  };
}

export function groupRow(label: string, children: readonly Row[]): Row[] {
  return children.length === 0 ? [] : [{ id: label, label, children, collapsibleState: Expanded }];
}
