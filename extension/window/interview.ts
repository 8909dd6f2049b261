import { inert } from '../../bridge/common/base/text';
import type { Subject } from '../asks/ask';
import { NOT_UNDER_OWN_TERMINAL } from '../sessions/bridge-link';
import type { Session } from '../sessions/session';
import { folderLabel, sessionLabel, subjectLabel } from '../ui/labels';
import { pickQuestion, savedPrompts, type QuestionBox } from '../ui/question-box';
import { NEW_SESSION, pickSession } from '../ui/session-picker';
import type { Core } from './window';

const NO_SESSION =
  'No agent is running in this window. Start Claude Code, Codex, Gemini CLI, opencode or Copilot CLI in a terminal.';

export type Target = Session | typeof NEW_SESSION;

/** Undefined when the user cancelled. */
type Ending = { target: Target } | { fault: string } | undefined;

export interface InterviewOptions {
  /** With a question, no input box is shown. */
  readonly question?: string;
  /** Text to start the input box with. */
  readonly draft?: string;
  /** Names the subject in titles, where its first place does not say enough. */
  readonly about?: string;
  /** Opens the picker first. What is chosen there holds for this ask alone. */
  readonly choose?: boolean;
  /** Skips routing. */
  readonly session?: Session;
  /** Holds the ask until the agent's turn has ended. */
  readonly whenDone?: boolean;
  readonly offerNewSession?: boolean;
}

/** Gets the question and the session of one ask from the user, as far as the rules do not give them. */
export class Interview {
  /** What the user has typed so far, however the interview ends. */
  question: string;
  whenDone: boolean;
  private readonly title: string;

  constructor(
    private readonly core: Core,
    private readonly box: QuestionBox,
    private readonly subject: Subject,
    private readonly options: InterviewOptions,
  ) {
    this.question = options.question ?? options.draft ?? '';
    this.whenDone = options.whenDone ?? false;
    this.title = `Ask about ${options.about === undefined ? subjectLabel(subject.excerpts) : inert(options.about, 100)}`;
  }

  async conduct(): Promise<Ending> {
    let target: Target | undefined = this.options.session;
    if (this.options.choose) {
      await this.core.sessions.refresh();
      if (this.hasChoices()) {
        target = await this.pickOnce();
        if (!target) return undefined;
      }
    }
    if (this.options.question === undefined) {
      target ??= (await this.core.router.decide(this.subject.folder)).session;
      for (;;) {
        const destination = this.describe(target);
        const recall = () => ({ saved: savedPrompts(), recent: this.core.asks.history.questions() });
        const answer = await this.box.show({
          title: this.title,
          destination,
          question: this.question,
          recall,
        });
        this.question = answer.question;
        if (answer.action === 'cancel') return undefined;
        if (answer.action === 'recall') {
          this.question = (await pickQuestion(this.title, recall())) ?? this.question;
          continue;
        }
        if (answer.action === 'sendWhenDone') this.whenDone = true;
        if (answer.action !== 'choose') break;
        await this.core.sessions.refresh();
        if (this.hasChoices()) target = (await this.pickOnce()) ?? target;
      }
      // The box named this session, so the ask goes there or nowhere. Only its folder is brought up to date.
      if (target) await this.core.sessions.refresh();
    }
    return target ? { target } : this.route();
  }

  private async route(): Promise<Ending> {
    const { router, sessions } = this.core;
    const { session, folder } = await router.decide(this.subject.folder);
    if (session) return { target: session };
    if (sessions.all().length === 0) return { fault: this.whyNoSession() };
    const memory = folder === undefined ? '' : ` The choice is remembered for ${folderLabel(folder)}.`;
    const target = await this.pick(`Which session should get this?${memory}`);
    if (!target) return undefined;
    await this.core.sessions.refresh();
    const stillThere = target !== NEW_SESSION && this.core.sessions.get(target.id) === target;
    if (stillThere && folder !== undefined) router.remember(folder, target);
    return { target };
  }

  private hasChoices(): boolean {
    return this.options.offerNewSession === true || this.core.sessions.all().length > 0;
  }

  private pickOnce(): Promise<Target | undefined> {
    return this.pick('Which session should get this one ask?');
  }

  private pick(placeholder: string): Promise<Target | undefined> {
    const offerNewSession = this.options.offerNewSession === true;
    return pickSession(this.core, {
      folder: this.subject.folder,
      title: this.title,
      placeholder,
      offerNewSession,
    });
  }

  private describe(target: Target | undefined): string {
    const all = this.core.sessions.all();
    if (target === NEW_SESSION) return 'To a new session.';
    if (!target) return all.length > 0 ? 'You choose the session next.' : 'No agent is running yet.';
    const { state } = this.core.board.of(target);
    const busy = state === 'working' || state === 'waiting' ? ` It is ${state}.` : '';
    return `To ${inert(target.agentName)} in ${folderLabel(target.folder)}, terminal ${sessionLabel(target, all)}.${busy}`;
  }

  private whyNoSession(): string {
    const outOfReach = this.core.sessions.whyOutOfReach();
    if (outOfReach !== undefined) return outOfReach;
    const near = this.core.sessions.unlinked().find(({ reason }) => reason !== NOT_UNDER_OWN_TERMINAL);
    return near
      ? `${NO_SESSION} The bridge of ${near.agentName} is unlinked: ${near.reason ?? ''}`
      : NO_SESSION;
  }
}
