import * as vscode from 'vscode';
import { troubleLabel, type Trouble } from '../../bridge/common/agents/trouble';
import { inert } from '../../bridge/common/base/text';
import type { SessionSnapshot } from '../sessions/session';
import { focusCommand, wrapped, type Row } from './row';

/** The tooltip has the rest. */
const MESSAGE_ROWS = 3;

export const troubleIcon = ({ isRetrying }: Trouble): vscode.ThemeIcon =>
  new vscode.ThemeIcon(
    isRetrying ? 'warning' : 'error',
    new vscode.ThemeColor(isRetrying ? 'list.warningForeground' : 'list.errorForeground'),
  );

/** What the API has refused, and the agent's words for it. The first row has the Replace Agent button. */
export function troubleRows({ id: sessionId, state, trouble, successor }: SessionSnapshot): Row[] {
  if (!trouble) return [];
  const heading = troubleLabel(trouble).replace(/^./, (letter) => letter.toUpperCase());
  const message = inert(trouble.message ?? '', 600);
  const urgency = state === 'waiting' ? 'question' : 'trouble';
  const lines = wrapped(message).filter(Boolean);
  const shown = [...lines.slice(0, MESSAGE_ROWS - 1), lines.slice(MESSAGE_ROWS - 1).join(' ')];
  return [heading, ...shown.filter(Boolean)].map((label, line) => ({
    id: `${sessionId}/trouble/${line}`,
    sessionId,
    label,
    tooltip: message || heading,
    iconPath: line === 0 ? troubleIcon(trouble) : new vscode.ThemeIcon('blank'),
    contextValue: line === 0 && successor === undefined ? 'trouble' : undefined,
    command: focusCommand(sessionId),
    brief: line === 0 ? { urgency, label: heading, description: message } : undefined,
  }));
}
