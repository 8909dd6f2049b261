import * as vscode from 'vscode';
import { troubleLabel, troubleLine } from '../../bridge/common/agents/trouble';
import type { SessionState } from '../../bridge/common/base/constants';
import { inert } from '../../bridge/common/base/text';
import type { Endpoint } from '../../bridge/common/protocol/endpoints';
import type { SessionListing } from '../../bridge/common/protocol/messages';
import type { Unlinked } from '../sessions/bridge-link';
import type { SessionSnapshot } from '../sessions/session';
import { durationLabel, folderLabel } from './labels';
import { focusCommand, rowName, wrapped, type Row } from './row';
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

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type Note = (key: string, icon: string, text: string, tooltip?: string) => Row;

function caveatWords(caveat: NonNullable<SessionSnapshot['caveat']>) {
  if (caveat === 'inBackground')
    return {
      label: 'In the background',
      cause: 'Asks wait until it has its terminal.',
      remedy: 'Bring it back with fg.',
    };
  return { label: 'Screen not watched', cause: inert(caveat.cause), remedy: inert(caveat.remedy) };
}

const placeOf = ({ folder, branch }: SessionSnapshot): string =>
  `${folderLabel(folder)}${branch === undefined ? '' : ` (${inert(branch)})`}`;

/** What the session does, or what it asks. */
function activityRows({ name, state, question, summary, trouble }: SessionSnapshot, note: Note): Row[] {
  if (state === 'waiting' && !trouble) {
    const label = inert(question ?? 'Answer it in its terminal');
    return [{ ...note('question', 'question', label), brief: { urgency: 'question', label } }];
  }
  // A hook's error is the summary too.
  if (summary === undefined || trouble?.message?.includes(summary.slice(0, -1))) return [];
  const description = inert(summary);
  const urgency = state === 'working' ? 'activity' : 'summary';
  const isNews = summary.replace(/\.$/, '') !== name;
  return [
    { ...note('summary', 'comment', description), brief: isNews ? { urgency, description } : undefined },
  ];
}

function caveatRows({ caveat }: SessionSnapshot, note: Note): Row[] {
  if (!caveat) return [];
  const { label, cause, remedy } = caveatWords(caveat);
  // Hooks go on telling of an agent whose screen is not watched, so that must not hide what they say.
  const urgency = caveat === 'inBackground' ? 'caveat' : 'place';
  const tooltip = `${cause} ${remedy}`;
  return [
    { ...note('caveat', 'eye-closed', label, tooltip), brief: { urgency, label, description: remedy } },
    ...wrapped(remedy).map((text, index) => note(`caveat/${index}`, 'blank', text, tooltip)),
  ];
}

export function sessionRow(session: SessionSnapshot, extraRows: readonly Row[], isExpanded: boolean): Row {
  const { state, since, unread, trouble } = session;
  const [name, agent, place] = [inert(session.name), inert(session.agentName), placeOf(session)];
  const note: Note = (key, icon, text, tooltip = text) => ({
    id: `${session.id}/${key}`,
    sessionId: session.id,
    label: text,
    tooltip,
    iconPath: new vscode.ThemeIcon(icon),
    command: focusCommand(session.id),
  });
  const children: Row[] = [
    {
      ...note('place', 'folder', place, inert(session.folder)),
      brief: session.caveat ? undefined : { urgency: 'place', description: place },
    },
    ...troubleRows(session),
    ...activityRows(session, note),
    ...(session.isUntested ? [note('untested', 'beaker', 'Untested: you press Enter')] : []),
    ...(session.backgroundWork ? [note('background', 'server-process', 'Background tasks are running')] : []),
    ...caveatRows(session, note),
    ...unsentRows(session),
    ...extraRows,
  ];
  return {
    id: session.id,
    sessionId: session.id,
    label: rowName(name),
    // A narrow side bar cuts off the end.
    description: [
      `${state} ${durationLabel(Date.now() - since)}${unread ? ', unread' : ''}`,
      trouble && troubleLabel(trouble),
      unsentCounts(session.unsent),
      name !== agent && agent,
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: [
      `${name}: ${state}`,
      `${agent} in ${place}`,
      `Terminal ${inert(session.terminalName)}, PID ${session.pid}`,
      ...(session.canBeConnected ? ['Not connected. Connect it for exact status and attachments.'] : []),
      ...(trouble ? [inert(troubleLine(trouble), 600)] : []),
    ].join('\n'),
    iconPath: trouble?.isRetrying ? troubleIcon(trouble) : iconOf(state, unread),
    contextValue: session.canBeConnected ? 'session.unconnected' : 'session',
    collapsibleState: isExpanded ? Expanded : Collapsed,
    command: focusCommand(session.id),
    children,
  };
}

export function unlinkedRow({ pid, agentName, reason }: Unlinked): Row {
  return {
    id: `unlinked/${pid}`,
    label: inert(agentName),
    description: inert(reason),
    tooltip: `This agent takes no asks. ${inert(reason)} (Socratic Shell runs in it as PID ${pid}.)`,
    iconPath: new vscode.ThemeIcon('debug-disconnect'),
  };
}

export function foreignRow(listing: SessionListing, endpoint: Endpoint, agentName: string): Row {
  const { status, summary, question, trouble } = listing;
  const name = inert(listing.name ?? listing.terminal);
  const place = folderLabel(listing.cwd);
  return {
    id: `foreign/${endpoint.pid}/${listing.id}`,
    label: rowName(name),
    description: [status, trouble && troubleLabel(trouble), inert(agentName), place]
      .filter(Boolean)
      .join(' · '),
    tooltip:
      `${name}\n${place}\n${inert(trouble ? troubleLine(trouble) : (question ?? summary ?? ''))}`.trim(),
    iconPath: trouble?.isRetrying ? troubleIcon(trouble) : iconOf(status),
    command: focusCommand(listing.id),
  };
}

export function groupRow(label: string, children: readonly Row[]): Row[] {
  return children.length === 0 ? [] : [{ id: label, label, children, collapsibleState: Expanded }];
}
