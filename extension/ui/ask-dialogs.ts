import * as vscode from 'vscode';
import { Disposables, type Event } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { every } from '../../bridge/common/base/time';
import { hasContent, type Ask, type AskResult } from '../asks/ask';
import { wholeText } from '../asks/compose';
import { explainProspect } from '../asks/wording';
import type { Router } from '../routing/router';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { AskDialogs, Recovery } from '../window/ask-flow';
import { NEW_SESSION, type PickScope, type Target, type Topic } from '../window/interview';
import type { ReturningSessions } from '../window/returning-sessions';
import { KEYS } from './keys';
import { folderLabel, quotedName, subjectLabel } from './labels';
import type { Outlook } from './question';
import type { QuestionInput } from './question-input';
import { confirmSecrets } from './secret-guard';
import type { SessionPicker } from './session-picker';

/** No event tells of a changed setting, or of a pause in the user's typing. */
const OUTLOOK_REVIEW_MS = 1000;
const OUTCOME_MS = 5000;
const KEPT_MS = 10_000;

const RECOVERY_BUTTONS: Record<Recovery, string> = {
  sendElsewhere: 'Send Elsewhere…',
  startSession: 'Start Session…',
  sendAgain: 'Send Again',
  copy: 'Copy',
};

function titleOf({ subject, about }: Topic): string {
  if (about === undefined && subject.excerpts.length === 0) return 'Ask a question';
  return `Ask about ${about === undefined ? subjectLabel(subject.excerpts) : inert(about, 100)}`;
}

function destinationOf(session: Session): string {
  return `To ${quotedName(session)}, ${inert(session.agentName)} in ${folderLabel(session.folder)}.`;
}

function outlookOf(
  parts: AskDialogParts,
  topic: Topic,
  known: Target | undefined,
  question: string,
  key: string,
): Outlook {
  const { sessions, router, returning } = parts;
  const say = (destination: string, sentences: string, needsUser = false): Outlook => ({
    action: 'Send',
    destination,
    sentences,
    needsUser,
  });
  if (!known && returning.mayBePending)
    return say('Your terminals are still being restored.', `${key} sends once they are back.`);
  const target = known ?? router.preview(topic.subject.folder).session;
  if (target === NEW_SESSION) return say('To a new session.', `${key} lets you choose its agent.`);
  if (!target && sessions.all().length > 0)
    return say('You choose the session next.', `${key} lists the sessions.`);
  if (!target) return say('No agent is running yet.', `${key} offers to start one.`, true);
  if (target.hasLeft)
    return say(`${quotedName(target)} has gone.`, `Choose another session with ${KEYS.choose}.`, true);
  const { origin, whenDone } = topic;
  const forecast = (text: string) => target.outbox.forecast({ origin, question: text }, { whenDone });
  // With no code, no question is no ask, so there is nothing to foretell of that.
  const foretold = topic.subject.excerpts.some(hasContent) ? question : '?';
  const prospect = explainProspect(forecast, foretold, key, target.agentName);
  return {
    ...prospect,
    sentences: inert(prospect.sentences, 600),
    destination: destinationOf(target),
  };
}

function withWordOnCode(outlook: Outlook, { subject }: Topic, question: string): Outlook {
  if (subject.excerpts.some(hasContent)) return outlook;
  const sentences =
    question.trim() === ''
      ? 'No code is selected. Type a question to send by itself, or select code first.'
      : `${outlook.sentences} No code goes with it.`;
  return { ...outlook, sentences };
}

function placeholderOf(scope: PickScope): string {
  if (scope === 'once') return 'Which session should get this question?';
  const memory =
    scope.folder === undefined ? '' : ` The choice is remembered for ${folderLabel(scope.folder)}.`;
  return `Which session should get this?${memory}`;
}

export async function copyAsk(ask: Ask): Promise<void> {
  await vscode.env.clipboard.writeText(wholeText(ask));
}

/** A passing word. The status bar item goes on saying why an ask has not gone. */
export function showOutcome({ outcome }: AskResult, session: Session): void {
  const agent = quotedName(session);
  const text = {
    submitted: `$(check) Sent to ${agent}`,
    held: `$(watch) Queued for ${agent}`,
    typed: `$(edit) Pasted into ${agent}, not sent yet`,
    cancelled: undefined,
    failed: undefined,
  }[outcome];
  if (text !== undefined) vscode.window.setStatusBarMessage(text, OUTCOME_MS);
}

export interface AskDialogParts {
  readonly sessions: Sessions;
  readonly router: Router<Session>;
  readonly returning: ReturningSessions;
  readonly picker: SessionPicker;
  readonly input: QuestionInput;
}

/** The editor's side of an ask: its boxes, pickers and messages. */
export function askDialogs(parts: AskDialogParts): AskDialogs {
  const { sessions, picker, input } = parts;
  const onOutlookChange: Event<void> = (listener) =>
    new Disposables(sessions.onChange(listener), every(OUTLOOK_REVIEW_MS, listener));
  return {
    askQuestion: (topic, question, target) =>
      input.take({
        ...{ question, onOutlookChange, onType: topic.onType, refocus: topic.refocus },
        title: titleOf(topic),
        isNew: true,
        outlook: (typed, key) => withWordOnCode(outlookOf(parts, topic, target, typed, key), topic, typed),
      }),
    async editQuestion({ subject, onType }, question, session) {
      const answer = await input.take({
        ...{ question, onOutlookChange, onType, refocus: 'socraticShell.sessions.focus' },
        title: `Edit the queued question${subject.excerpts.length > 0 ? ` about ${subjectLabel(subject.excerpts)}` : ''}`,
        isNew: false,
        outlook: (_typed, key) => ({
          action: 'Save',
          destination: destinationOf(session),
          sentences: `${key} saves your change. The ask does not go while you edit it.`,
          needsUser: false,
        }),
      });
      return answer.action === 'cancel' ? undefined : answer.question;
    },
    pickSession: (topic, scope) =>
      picker.pick({
        folder: topic.subject.folder,
        title: titleOf(topic),
        placeholder: placeholderOf(scope),
        offerNewSession: true,
      }),
    async offerRecovery(reason, offered) {
      const message = `Nothing was sent. ${inert(reason, 600)} Your question is kept in Recent Asks.`;
      const buttons = offered.map((recovery) => ({ title: RECOVERY_BUTTONS[recovery], recovery }));
      return (await vscode.window.showWarningMessage(message, ...buttons))?.recovery;
    },
    confirmSecrets,
    copy: copyAsk,
    showRefusal: (reason) => void vscode.window.showErrorMessage(reason),
    showKept: () =>
      void vscode.window.setStatusBarMessage('$(history) Not sent. Your question is in Recent Asks', KEPT_MS),
    showOutcome,
  };
}
