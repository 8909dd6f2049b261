import * as vscode from 'vscode';
import { messageOf } from '../../bridge/common/base/errors';
import { inert } from '../../bridge/common/base/text';
import { createAsk, whyTooLarge, type Ask, type AskResult, type Subject } from '../asks/ask';
import type { Asks } from '../asks/outbox';
import { withoutSecrets } from '../asks/secret-asks';
import type { Session } from '../sessions/session';
import { copyAsk } from '../ui/editor';
import { QuestionBox } from '../ui/question-box';
import { confirmSecrets, secretFiles } from '../ui/secret-guard';
import { NEW_SESSION } from '../ui/session-picker';
import { Interview, type InterviewOptions, type Target } from './interview';
import type { Core } from './window';

const NOT_CONFIRMED = 'It holds a secret, and sending it was not confirmed.';

export interface AskOptions extends InterviewOptions {
  /** The usual question for this kind of subject, which the input box starts with. */
  readonly suggestion?: string;
  readonly origin?: Ask['origin'];
  /** The user may be typing elsewhere by now, so the keyboard stays where it is. */
  readonly keepFocus?: boolean;
}

export interface FlowResult extends AskResult {
  readonly session?: Session;
}

/** Starts an agent with the ask as its opening prompt. */
export type SessionStarter = (ask: Ask) => Promise<FlowResult>;

/** The way from something to ask about to an outcome. Every kind of ask goes through run(). */
export class AskFlow {
  readonly box = new QuestionBox();
  /** The last question that reached nobody. The next input box starts with it. */
  private keptQuestion = '';

  constructor(
    private readonly core: Core,
    private readonly startSession?: SessionStarter,
  ) {}

  async run(subject: Subject, options: AskOptions = {}): Promise<FlowResult> {
    const tooLarge =
      whyTooLarge(subject.excerpts.map(({ text }) => text)) ?? whyTooLarge([options.question], 'question');
    if (tooLarge !== undefined) {
      void vscode.window.showErrorMessage(tooLarge);
      return { outcome: 'failed', reason: tooLarge };
    }
    const interview = new Interview(this.core, this.box, subject, {
      draft: this.keptQuestion === '' ? options.suggestion : this.keptQuestion,
      offerNewSession: this.startSession !== undefined,
      ...options,
    });
    const end = await interview.conduct().catch((error: unknown) => ({ fault: messageOf(error) }));
    const ask = createAsk(subject, interview.question, options.origin);
    if (!end) {
      this.keptQuestion = '';
      const cancelled = { outcome: 'cancelled' } as const;
      const untouched = ask.question === '' || ask.question === options.suggestion;
      return untouched ? cancelled : this.concludeUnconfirmed(ask, cancelled);
    }
    if ('fault' in end)
      return this.report(
        ask,
        this.concludeUnconfirmed(ask, { outcome: 'failed', reason: end.fault }),
        () => ({}),
      );
    return this.dispatch(ask, end.target, { whenDone: interview.whenDone, keepFocus: options.keepFocus });
  }

  /** Sends an earlier ask once more, as a new one. */
  resend(ask: Ask, options: InterviewOptions = {}): Promise<FlowResult> {
    return this.run(ask, { question: ask.question, origin: ask.origin, ...options });
  }

  /** An ask that was meant for one session goes there again, or where the user says, and never by a rule. */
  backTo(sessionId: string | undefined): InterviewOptions {
    const session = sessionId === undefined ? undefined : this.core.sessions.get(sessionId);
    return session ? { session } : { choose: true };
  }

  /** Records an ask that the user has turned down before its interview. */
  decline(ask: Ask): AskResult {
    return this.concludeUnconfirmed(ask, { outcome: 'cancelled' });
  }

  /** Tells the user that an ask reached nobody, and offers what can be done with it. */
  async offerRecovery(ask: Ask, reason: string, again: () => InterviewOptions): Promise<void> {
    const actions = new Map<string, () => Promise<unknown>>();
    if (this.core.sessions.all().length > 0)
      actions.set('Send Elsewhere…', () => this.resend(ask, { choose: true }));
    else if (this.startSession) actions.set('Start Session…', () => this.dispatch(ask, NEW_SESSION));
    actions.set('Send Again', () => this.resend(ask, again()));
    actions.set('Copy', () => copyAsk(ask));
    const message = `Nothing was sent. ${inert(reason, 600)} Your question is kept.`;
    const chosen = await vscode.window.showWarningMessage(message, ...actions.keys());
    await actions.get(chosen ?? '')?.();
  }

  /** The one way out of the flow to an agent, so that no secret leaves unconfirmed. */
  private async dispatch(
    wanted: Ask,
    target: Target,
    manner?: Parameters<Asks['send']>[2],
  ): Promise<FlowResult> {
    const ask = await confirmSecrets(wanted, target === NEW_SESSION ? 'a new session' : target.agentName);
    if (!ask) {
      if (wanted.origin === 'editor') this.keptQuestion = wanted.question;
      return this.concludeUnconfirmed(wanted, { outcome: 'cancelled', reason: NOT_CONFIRMED });
    }
    if (target === NEW_SESSION) return this.report(ask, await this.startWith(ask));
    const result = await this.core.asks.send(ask, target, manner);
    return this.report(ask, { ...result, session: target });
  }

  /** The recent asks are on disk, and get no secret that the user has not agreed to send. */
  private concludeUnconfirmed(ask: Ask, result: AskResult): AskResult {
    return this.core.asks.conclude(withoutSecrets(ask, secretFiles()), result);
  }

  private async startWith(ask: Ask): Promise<FlowResult> {
    const result = await this.startSession?.(ask).catch((error: unknown): FlowResult => ({
      outcome: 'failed',
      reason: messageOf(error),
    }));
    return this.core.asks.conclude(ask, result ?? { outcome: 'cancelled' }, result?.session);
  }

  private report(ask: Ask, result: FlowResult, again = () => this.backTo(result.session?.id)): FlowResult {
    const failed = result.outcome === 'failed';
    if (ask.origin === 'editor') this.keptQuestion = failed ? ask.question : '';
    if (failed) void this.offerRecovery(ask, result.reason ?? '', again);
    else if (result.session) {
      const { outcome, session, reason = '' } = result;
      vscode.window.setStatusBarMessage(
        `Ask to ${inert(session.agentName)} ${outcome}. ${inert(reason)}`,
        8000,
      );
    }
    return result;
  }
}
