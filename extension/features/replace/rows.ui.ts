import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/inert-text';
import type { Session } from '../../sessions/session';
import type { Row } from '../../ui/rows';
import type { Replacement, Stage } from './replacements';
import { successorOf } from './retired';

const STAGES: Record<Stage, { readonly words: string; readonly contextValue?: string }> = {
  choosing: { words: 'choosing an agent' },
  checking: { words: 'checking it', contextValue: 'replacement' },
  editing: { words: 'edit the hand-over', contextValue: 'replacement.editing' },
  starting: { words: 'starting', contextValue: 'replacement' },
  waiting: { words: 'not ready yet', contextValue: 'replacement.waiting' },
  troubled: { words: 'its turn failed', contextValue: 'replacement.waiting' },
  retiring: { words: 'ending this agent' },
};

/** What shows under a session that is being replaced, or has outlived its replacement. */
export function replacementRows(session: Session, replacement: Replacement | undefined): Row[] {
  const row = { id: `${session.id}/replacement`, sessionId: session.id };
  if (replacement && replacement.stage !== 'choosing') {
    const { words, contextValue } = STAGES[replacement.stage];
    const label = `Handing over to ${inert(replacement.newAgentName)}`;
    const iconPath = new vscode.ThemeIcon('arrow-swap');
    return [{ ...row, label, description: words, tooltip: `${label}: ${words}`, contextValue, iconPath }];
  }
  const successor = successorOf(session);
  if (successor === undefined) return [];
  return [
    {
      ...row,
      label: 'Replaced, and still running',
      tooltip: `${inert(successor)} has taken over. This agent gets an ask only if you pick it.`,
      contextValue: 'replacedAgent',
      iconPath: new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground')),
    },
  ];
}
