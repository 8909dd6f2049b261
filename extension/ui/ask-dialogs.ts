import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import type { Ask } from '../asks/ask';
import { wholeText } from '../asks/compose';
import type { AskHistory } from '../asks/history';
import type { SessionSnapshot } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { AskDialogs, Recovery } from '../window/ask-flow';
import { NEW_SESSION, type PickScope, type Target, type Topic } from '../window/interview';
import { folderLabel, sessionLabel, subjectLabel } from './labels';
import { pickQuestion, savedPrompts, type KnownQuestions, type QuestionBox } from './question-box';
import { confirmSecrets } from './secret-guard';
import type { SessionPicker } from './session-picker';

const RECOVERY_BUTTONS: Record<Recovery, string> = {
  sendElsewhere: 'Send Elsewhere…',
  startSession: 'Start Session…',
  sendAgain: 'Send Again',
  copy: 'Copy',
};

function titleOf({ subject, about }: Topic): string {
  return `Ask about ${about === undefined ? subjectLabel(subject.excerpts) : inert(about, 100)}`;
}

function destinationOf(target: Target | undefined, all: readonly SessionSnapshot[]): string {
  if (target === NEW_SESSION) return 'To a new session.';
  if (!target) return all.length > 0 ? 'You choose the session next.' : 'No agent is running yet.';
  const session = target.snapshot();
  const { state, agentName, folder } = session;
  const busy = state === 'working' || state === 'waiting' ? ` It is ${state}.` : '';
  return `To ${inert(agentName)} in ${folderLabel(folder)}, terminal ${sessionLabel(session, all)}.${busy}`;
}

function placeholderOf(scope: PickScope): string {
  if (scope === 'once') return 'Which session should get this one ask?';
  const memory =
    scope.folder === undefined ? '' : ` The choice is remembered for ${folderLabel(scope.folder)}.`;
  return `Which session should get this?${memory}`;
}

export async function copyAsk(ask: Ask): Promise<void> {
  await vscode.env.clipboard.writeText(wholeText(ask));
}

export interface AskDialogParts {
  readonly sessions: Sessions;
  readonly history: AskHistory;
  readonly picker: SessionPicker;
  readonly box: QuestionBox;
}

/** The editor's side of an ask: its boxes, pickers and messages. */
export function askDialogs({ sessions, history, picker, box }: AskDialogParts): AskDialogs {
  const recall = (): KnownQuestions => ({ saved: savedPrompts(), recent: history.questions() });
  return {
    async askQuestion(topic, draft, target) {
      const title = titleOf(topic);
      for (;;) {
        const destination = destinationOf(target, sessions.snapshots());
        const { action, question } = await box.show({ title, destination, question: draft, recall });
        if (action !== 'recall') return { action, question };
        draft = (await pickQuestion(title, recall())) ?? question;
      }
    },
    pickSession: (topic, scope) =>
      picker.pick({
        folder: topic.subject.folder,
        title: titleOf(topic),
        placeholder: placeholderOf(scope),
        offerNewSession: true,
      }),
    async offerRecovery(reason, offered) {
      const message = `Nothing was sent. ${inert(reason, 600)} Your question is kept.`;
      const buttons = offered.map((recovery) => ({ title: RECOVERY_BUTTONS[recovery], recovery }));
      return (await vscode.window.showWarningMessage(message, ...buttons))?.recovery;
    },
    confirmSecrets,
    copy: copyAsk,
    showRefusal: (reason) => void vscode.window.showErrorMessage(reason),
    showOutcome({ outcome, reason = '' }, { agentName }) {
      vscode.window.setStatusBarMessage(`Ask to ${inert(agentName)} ${outcome}. ${inert(reason)}`, 8000);
    },
  };
}
