import * as vscode from 'vscode';
import { messageOf } from '../../bridge/protocol/errors';
import { createAsk, whyTooLarge, type Ask, type AskResult, type Subject } from '../asks/ask';
import type { Core } from '../core';
import { inert } from '../inert-text';
import type { Session } from '../sessions/session';
import { copyAsk } from './copy-ask';
import { Interview, type InterviewOptions } from './interview';
import { QuestionBox } from './question-box';
import { NEW_SESSION } from './session-picker';

export interface AskOptions extends InterviewOptions {
  readonly origin?: Ask['origin'];
}

export interface FlowResult extends AskResult {
  readonly session?: Session;
}

/** Starts an agent with the ask as its opening prompt. */
export type SessionStarter = (ask: Ask) => Promise<AskResult>;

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
      draft: this.keptQuestion,
      offerNewSession: this.startSession !== undefined,
      ...options,
    });
    const end = await interview.conduct().catch((error: unknown) => ({ fault: messageOf(error) }));
    const ask = createAsk(subject, interview.question, options.origin);
    if (!end) {
      this.keptQuestion = '';
      const cancelled = { outcome: 'cancelled' } as const;
      return ask.question === '' ? cancelled : this.core.asks.conclude(ask, cancelled);
    }
    if ('fault' in end)
      return this.report(ask, this.core.asks.conclude(ask, { outcome: 'failed', reason: end.fault }));
    if (end.target === NEW_SESSION) return this.report(ask, await this.startWith(ask));
    const result = await this.core.asks.send(ask, end.target, { whenDone: interview.whenDone });
    return this.report(ask, { ...result, session: end.target });
  }

  /** Sends an earlier ask once more, as a new one. */
  resend(ask: Ask, options: InterviewOptions = {}): Promise<FlowResult> {
    return this.run(ask, { question: ask.question, origin: ask.origin, ...options });
  }

  /** Tells the user that an ask reached nobody, and offers what can be done with it. */
  async offerRecovery(ask: Ask, reason: string): Promise<void> {
    const actions = new Map<string, () => Promise<unknown>>();
    if (this.core.sessions.all().length > 0)
      actions.set('Send Elsewhere…', () => this.resend(ask, { choose: true }));
    else if (this.startSession)
      actions.set('Start Session…', async () => this.report(ask, await this.startWith(ask)));
    actions.set('Send Again', () => this.resend(ask));
    actions.set('Copy', () => copyAsk(ask));
    const message = `Nothing was sent. ${inert(reason, 600)} Your question is kept.`;
    const chosen = await vscode.window.showWarningMessage(message, ...actions.keys());
    await actions.get(chosen ?? '')?.();
  }

  private async startWith(ask: Ask): Promise<AskResult> {
    const result = await this.startSession?.(ask).catch((error: unknown) => ({
      outcome: 'failed' as const,
      reason: messageOf(error),
    }));
    return this.core.asks.conclude(ask, result ?? { outcome: 'cancelled' });
  }

  private report(ask: Ask, result: FlowResult): FlowResult {
    const failed = result.outcome === 'failed';
    if (ask.origin === 'editor') this.keptQuestion = failed ? ask.question : '';
    if (failed) void this.offerRecovery(ask, result.reason ?? '');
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
