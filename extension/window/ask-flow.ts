import { messageOf } from '../../bridge/common/base/errors';
import { createAsk, isEmptyAsk, whyTooLarge, type Ask, type AskResult, type Subject } from '../asks/ask';
import type { AskHistory } from '../asks/history';
import type { Manner } from '../asks/outbox';
import { secretsIn, withoutSecrets, type SecretFiles } from '../asks/secret-asks';
import type { Session } from '../sessions/session';
import type { Draft, Drafts } from './drafts';
import {
  Interview,
  NEW_SESSION,
  type InterviewDialogs,
  type InterviewOptions,
  type InterviewParts,
  type Target,
  type Topic,
} from './interview';
import { KeptQuestions } from './kept-questions';

const NOT_CONFIRMED = 'It holds a secret, and sending it was not confirmed.';
const EMPTY = 'Nothing to send. Select code, or type a question.';
const INTERRUPTED = 'The window closed while it was being written.';

export interface AskOptions extends InterviewOptions, Manner {
  /** The usual question for this kind of subject, which the input box starts with. */
  readonly suggestion?: string;
  /** For a caller that follows the ask. */
  readonly askId?: string;
  /** The question is an earlier ask's, with any appendix in it, and so no text for a later box. */
  readonly isRepeat?: boolean;
}

export interface FlowResult extends AskResult {
  readonly session?: Session;
}

export type Recovery = 'sendElsewhere' | 'startSession' | 'sendAgain' | 'copy';

/** All that the flow needs of the user. A dialog gives undefined when it is cancelled. */
export interface AskDialogs extends InterviewDialogs {
  /** Gives the ask as the user agrees to send it. One without secrets just passes. */
  confirmSecrets(ask: Ask, recipient: string): Promise<Ask | undefined>;
  /** Gives the new question of a queued ask. */
  editQuestion(topic: Topic, question: string, session: Session): Promise<string | undefined>;
  offerRecovery(reason: string, offered: readonly Recovery[]): Promise<Recovery | undefined>;
  copy(ask: Ask): Promise<void>;
  showRefusal(reason: string): void;
  /** Says where the question of a cancelled ask is. */
  showKept(): void;
  showOutcome(result: AskResult, session: Session): void;
}

export interface AskFlowParts extends InterviewParts {
  readonly history: AskHistory;
  readonly dialogs: AskDialogs;
  readonly secretFiles: () => SecretFiles;
  /** Without it, a question that is being written ends with the window. */
  readonly drafts?: Drafts;
  /** Starts an agent with the ask as its opening prompt. */
  readonly startSession: (ask: Ask) => Promise<FlowResult>;
}

/** The way from something to ask about to an outcome. Every kind of ask goes through run(). */
export class AskFlow {
  private readonly kept = new KeptQuestions();

  constructor(private readonly parts: AskFlowParts) {
    parts.history.onRecord(({ ask, outcome, isAboutToGo }) => isAboutToGo || this.kept.follow(ask, outcome));
  }

  async run(subject: Subject, options: AskOptions = {}): Promise<FlowResult> {
    const tooLarge =
      whyTooLarge(subject.excerpts.map(({ text }) => text)) ?? whyTooLarge([options.question], 'question');
    if (tooLarge !== undefined) return this.refuse(tooLarge);
    const draft = this.parts.drafts?.open(createAsk(subject, '', options.origin));
    return this.interviewAndDispatch(subject, options, draft).finally(() => draft?.dispose());
  }

  /** Lets the user rewrite a queued ask. If it leaves the queue meanwhile, the new question is an ask of its own. */
  async editQueued(session: Session, askId: string): Promise<void> {
    const { dialogs, drafts } = this.parts;
    const orphan = await session.outbox.edit(askId, async (ask) => {
      const draft = drafts?.open(createAsk(ask, '', ask.origin));
      let typed = ask.question;
      const onType = (text: string): void => draft?.update((typed = text));
      const topic = { subject: ask, origin: ask.origin, whenDone: true, onType };
      try {
        const question = await dialogs.editQuestion(topic, ask.question, session);
        if (question === ask.question) return question;
        if (question !== undefined && isEmptyAsk(ask, question)) {
          dialogs.showRefusal('The queued ask was not changed, since it would have no question and no code.');
          return undefined;
        }
        const confirmed =
          question === undefined
            ? undefined
            : await dialogs.confirmSecrets({ ...ask, question, excerpts: [] }, session.agentName);
        const unsaved = question ?? typed;
        if (!confirmed && unsaved !== ask.question && unsaved.trim() !== '')
          this.cancel(createAsk(ask, unsaved, ask.origin));
        return confirmed?.question;
      } finally {
        draft?.dispose();
      }
    });
    if (orphan) await this.run(orphan, { draft: orphan.question, origin: orphan.origin });
  }

  /** Puts the questions that were being written when the last window closed among the recent asks, and gives them. */
  recoverDrafts(): Ask[] {
    const asks = this.parts.drafts?.takeLeftOver() ?? [];
    for (const ask of asks) {
      this.parts.history.conclude(ask, { outcome: 'cancelled', reason: INTERRUPTED });
      this.kept.keep(ask);
    }
    return asks;
  }

  /** Forgets the recent asks, and the questions that a box would start with. */
  clearRecent(): void {
    this.parts.history.clear();
    this.kept.clear();
  }

  /** Resolves once the sessions from before a reload are back, or have been waited for long enough. */
  async sessionsReturned(): Promise<void> {
    await this.parts.returning?.waitFor();
    await this.parts.sessions.refreshIfCheap();
  }

  /** Whether an ask that has its question would still open a picker or a dialog, by the sessions as last seen. */
  needsAnswer(subject: Subject, { question = '', session }: AskOptions): boolean {
    const { sessions, router, secretFiles } = this.parts;
    if (sessions.all().length === 0) return false;
    const target = session ?? router.preview(subject.folder).session;
    return !target || secretsIn(createAsk(subject, question), secretFiles()).length > 0;
  }

  /** Sends an earlier ask once more, as a new one. */
  resend(ask: Ask, options: InterviewOptions = {}): Promise<FlowResult> {
    return this.run(ask, { question: ask.question, origin: ask.origin, isRepeat: true, ...options });
  }

  /** An ask that was meant for one session goes there again, or where the user says, and never by a rule. */
  backTo(sessionId: string | undefined): InterviewOptions {
    const session = sessionId === undefined ? undefined : this.parts.sessions.get(sessionId);
    return session ? { session } : { choose: true };
  }

  /** Records an ask that the user has turned down. */
  decline(ask: Ask): AskResult {
    return this.concludeUnconfirmed(ask, { outcome: 'cancelled' });
  }

  /** Tells the user that an ask reached nobody, and offers what can be done with it. */
  async offerRecovery(ask: Ask, reason: string, again: () => InterviewOptions): Promise<void> {
    const { sessions, dialogs } = this.parts;
    const actions: Record<Recovery, () => Promise<unknown>> = {
      sendElsewhere: () => this.resend(ask, { choose: true }),
      startSession: () => this.dispatch(ask, NEW_SESSION),
      sendAgain: () => this.resend(ask, again()),
      copy: () => dialogs.copy(ask),
    };
    const first = sessions.all().length > 0 ? 'sendElsewhere' : 'startSession';
    const chosen = await dialogs.offerRecovery(reason, [first, 'sendAgain', 'copy']);
    if (chosen) await actions[chosen]();
  }

  private async interviewAndDispatch(
    subject: Subject,
    options: AskOptions,
    draft?: Draft,
  ): Promise<FlowResult> {
    const hasBox = options.question === undefined;
    const opening = hasBox ? (this.kept.about(subject) ?? options.suggestion) : undefined;
    const interview = new Interview(this.parts, subject, { draft: opening, ...options }, (typed) =>
      draft?.update(typed),
    );
    const end = await interview.conduct().catch((error: unknown) => ({ fault: messageOf(error) }));
    if (end === 'empty') return this.refuse(EMPTY);
    const made = createAsk(subject, interview.question, options.origin);
    const typed = { ...made, id: options.askId ?? made.id };
    // With `choose` the picker comes before the box, so nothing has been typed.
    if (end === 'unpicked' && options.choose && hasBox) return { outcome: 'cancelled' };
    const isOwnWords = typed.question.trim() !== '' && typed.question !== options.suggestion;
    if (hasBox) this.kept.forget(subject);
    if (isOwnWords && end !== 'dismissed' && (hasBox || !options.isRepeat)) this.kept.keep(typed);
    if (typeof end === 'string') return isOwnWords ? this.cancel(typed) : { outcome: 'cancelled' };
    const appendix = options.appendix?.(
      'target' in end && end.target !== NEW_SESSION ? end.target : undefined,
    );
    const question = [typed.question, appendix].filter(Boolean).join('\n');
    const ask = { ...typed, question };
    if ('fault' in end) {
      const failed = this.concludeUnconfirmed(ask, { outcome: 'failed', reason: end.fault });
      return this.report(ask, failed, () => ({}));
    }
    return this.dispatch(
      ask,
      end.target,
      { whenDone: interview.whenDone, keepFocus: options.keepFocus },
      draft,
    );
  }

  /** The one way out of the flow to an agent, so that no secret leaves unconfirmed. */
  private async dispatch(wanted: Ask, target: Target, manner?: Manner, draft?: Draft): Promise<FlowResult> {
    const { dialogs, history, startSession } = this.parts;
    const ask = await dialogs.confirmSecrets(
      wanted,
      target === NEW_SESSION ? 'a new session' : target.agentName,
    );
    if (!ask) return this.cancel(wanted, NOT_CONFIRMED);
    if (target !== NEW_SESSION) {
      // The recent asks have it from here on.
      draft?.dispose();
      return this.report(ask, { ...(await target.outbox.send(ask, manner)), session: target });
    }
    const result = await startSession(ask).catch((error: unknown): FlowResult => ({
      outcome: 'failed',
      reason: messageOf(error),
    }));
    if (result.outcome === 'cancelled') return this.cancel(ask);
    history.conclude(ask, result, result.session);
    return this.report(ask, result);
  }

  private refuse(reason: string): AskResult {
    this.parts.dialogs.showRefusal(reason);
    return { outcome: 'failed', reason };
  }

  private cancel(ask: Ask, reason?: string): AskResult {
    if (ask.question.trim() !== '') this.parts.dialogs.showKept();
    return this.concludeUnconfirmed(ask, { outcome: 'cancelled', ...(reason !== undefined && { reason }) });
  }

  /** The recent asks are on disk, and get no secret that the user has not agreed to send. */
  private concludeUnconfirmed(ask: Ask, result: AskResult): AskResult {
    return this.parts.history.conclude(withoutSecrets(ask, this.parts.secretFiles()), result);
  }

  private report(ask: Ask, result: FlowResult, again = () => this.backTo(result.session?.id)): FlowResult {
    if (result.outcome === 'failed') void this.offerRecovery(ask, result.reason ?? '', again);
    else if (result.session) this.parts.dialogs.showOutcome(result, result.session);
    return result;
  }
}
