import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { explain, type UnsentAsk } from '../asks/outbox';
import type { SessionSnapshot } from '../sessions/session';
import { subjectLabel } from './labels';
import { focusCommand, wrapped, type Row } from './row';

const WARNING = new vscode.ThemeColor('list.warningForeground');

/** Such as "1 not sent, 2 queued", or nothing. */
export function unsentCounts(unsent: readonly UnsentAsk[]): string {
  const inBox = unsent.filter((ask) => 'why' in ask).length;
  const counts = { 'not sent': inBox, queued: unsent.length - inBox };
  return Object.entries(counts)
    .flatMap(([words, count]) => (count > 0 ? `${count} ${words}` : []))
    .join(', ');
}

/** A narrow side bar has no room for both, so the reason has rows of its own, above the asks that share it. */
export function unsentRows({ id: sessionId, agentName, unsent }: SessionSnapshot): Row[] {
  const allExcerpts = unsent.flatMap(({ excerpts }) => excerpts);
  let heading: string | undefined;
  return unsent.flatMap((ask, index) => {
    const { label, reason, needsUser, button } = explain(ask, agentName);
    const isQueued = 'obstacle' in ask;
    const isInLine = isQueued && ask.obstacle.kind === 'behind' && 'obstacle' in (unsent[index - 1] ?? {});
    const id = `${sessionId}/unsent/${ask.id}`;
    const shared = { sessionId, askId: ask.id, command: focusCommand(sessionId) };
    const question = inert(ask.question) || '(code only)';
    const questionRow: Row = {
      ...shared,
      id,
      label: question,
      brief: needsUser
        ? { urgency: 'stuckAsk', label: inert(label), description: question }
        : { urgency: 'queued', label: `Queued: ${question}` },
      description: subjectLabel(ask.excerpts, allExcerpts),
      tooltip: [inert(ask.question, 1000), inert(reason, 600)].filter(Boolean).join('\n\n'),
      iconPath: new vscode.ThemeIcon('indent'),
      contextValue: isQueued ? `heldAsk.${button ?? 'sendNow'}` : 'askInBox',
    };
    if (isInLine || label === heading) return questionRow;
    heading = label;
    const icon = button === 'send' ? 'debug-pause' : needsUser ? 'warning' : 'watch';
    const reasonRows = wrapped(inert(label)).map((words, line): Row => ({
      ...shared,
      id: `${id}/reason/${line}`,
      label: words,
      tooltip: inert(reason, 600),
      iconPath: new vscode.ThemeIcon(line === 0 ? icon : 'blank', needsUser ? WARNING : undefined),
      contextValue: button && `heldReason.${button}`,
    }));
    return [...reasonRows, questionRow];
  });
}
