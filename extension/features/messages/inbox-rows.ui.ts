import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/inert-text';
import { Inbox, unreadLabel } from '../../../bridge/common/store/inbox';
import type { Session } from '../../sessions/session';
import type { Row } from '../../ui/rows';
import type { SessionsView } from '../../ui/sessions-view';
import type { Exchange } from './exchange';

function inboxRows({ id, storage }: Session): Row[] {
  const unread = new Inbox(storage).peek();
  if (unread.length === 0) return [];
  const previews = unread.map(({ from, text }) => `${inert(from.terminal)}: ${inert(text, 200)}`);
  return [
    {
      id: `${id}/inbox`,
      sessionId: id,
      label: unreadLabel(unread.length),
      description: `from ${inert([...new Set(unread.map(({ from }) => from.terminal))].join(', '))}`,
      tooltip: [...previews, 'The agent hears of unread messages at your next prompt.'].join('\n'),
      iconPath: new vscode.ThemeIcon('mail'),
      command: { command: 'socraticShell.focusSession', title: 'Show Terminal', arguments: [id] },
    },
  ];
}

/** Gives each session with unread messages a row in the Sessions view. */
export function showInboxes(exchange: Exchange, view: SessionsView): Disposable {
  view.addRows(inboxRows);
  return exchange.onInboxChange(() => view.redraw());
}
