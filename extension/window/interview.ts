import { platform } from '../../bridge/common/platform/system';
import { isEmptyAsk, type Ask, type Subject } from '../asks/ask';
import type { FolderKey } from '../routing/place';
import type { Router } from '../routing/router';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { ReturningSessions } from './returning-sessions';

const NO_SESSION =
  'No agent is running in this window. Start Claude Code, Codex or another agent in a terminal.';

export const NEW_SESSION = Symbol('new session');
export type Target = Session | typeof NEW_SESSION;

export interface Topic {
  readonly subject: Subject;
  /** Names the subject in titles, where its first place does not say enough. */
  readonly about?: string;
  readonly origin: Ask['origin'];
  readonly whenDone: boolean;
  /** The command that gives the focus back to the view in which the ask began, if that is no text editor. */
  readonly refocus?: string;
  /** Gets the question as it is typed. */
  readonly onType: (question: string) => void;
}

export interface Answer {
  readonly action: 'send' | 'sendWhenDone' | 'choose' | 'cancel';
  readonly question: string;
}

/** What a pick holds for: this one ask, or later asks from a folder too. */
export type PickScope = 'once' | { readonly folder?: FolderKey };

export interface InterviewDialogs {
  /** `target` is the session that will get the question, if that is known yet. */
  askQuestion(topic: Topic, draft: string, target: Target | undefined): Promise<Answer>;
  /** Offers every session, and a new one. */
  pickSession(topic: Topic, scope: PickScope): Promise<Target | undefined>;
}

export interface InterviewParts {
  readonly sessions: Sessions;
  readonly router: Router<Session>;
  readonly dialogs: InterviewDialogs;
  /** Without it, no ask waits for a session. */
  readonly returning?: ReturningSessions;
}

export interface InterviewOptions {
  /** With a question, no input box is shown. */
  readonly question?: string;
  /** Text to start the input box with. */
  readonly draft?: string;
  readonly about?: Topic['about'];
  readonly refocus?: Topic['refocus'];
  readonly origin?: Ask['origin'];
  /** Opens the picker first. What is chosen there holds for this ask alone. */
  readonly choose?: boolean;
  /** Skips routing. */
  readonly session?: Session;
  /** Queues the ask until the agent's turn has ended. */
  readonly whenDone?: boolean;
  /** Words that follow the question. `session` is absent where it is not known, or is a new one. */
  readonly appendix?: (session?: Session) => string;
}

/** `dismissed`: the user closed the question's box. `unpicked`: they closed the list of sessions. */
type Ending = { target: Target } | { fault: string } | 'dismissed' | 'unpicked' | 'empty';

/** Gets the question and the session of one ask from the user, as far as the rules do not give them. */
export class Interview {
  /** What the user has typed so far, however the interview ends. */
  question: string;
  whenDone: boolean;
  private readonly topic: Topic;
  private hasRefreshed = false;

  constructor(
    private readonly parts: InterviewParts,
    subject: Subject,
    private readonly options: InterviewOptions,
    onType: Topic['onType'],
  ) {
    this.question = options.question ?? options.draft ?? '';
    this.whenDone = options.whenDone ?? false;
    const { about, refocus, origin = 'editor' } = options;
    this.topic = { subject, about, refocus, origin, whenDone: this.whenDone, onType };
  }

  async conduct(): Promise<Ending> {
    const { router, dialogs, returning } = this.parts;
    if (this.options.question !== undefined && this.isEmpty) return 'empty';
    let target: Target | undefined = this.options.session;
    if (this.options.choose) {
      target = await this.pickOnce();
      if (!target) return 'unpicked';
    }
    if (this.options.question === undefined) {
      // The box does not wait for the sessions, since the user's first keys would go into their code.
      if (!(await returning?.arePending()))
        target ??= (await router.decide(this.topic.subject.folder, () => this.refresh())).session;
      for (;;) {
        const { action, question } = await dialogs.askQuestion(this.topic, this.question, target);
        this.question = question;
        if (action === 'cancel') return 'dismissed';
        if (action === 'sendWhenDone') this.whenDone = true;
        if (action !== 'choose') break;
        target = (await this.pickOnce()) ?? target;
      }
      if (this.isEmpty) return 'empty';
      // The box named this session, so the ask goes there or nowhere. Only its folder is brought up to date.
      if (target) await this.refresh();
    }
    return target ? { target } : this.route();
  }

  private get isEmpty(): boolean {
    return !this.options.appendix && isEmptyAsk(this.topic.subject, this.question);
  }

  private async route(): Promise<Ending> {
    const { router, sessions, dialogs, returning } = this.parts;
    await returning?.waitFor();
    const { session, folder } = await router.decide(this.topic.subject.folder, () => this.refresh());
    if (session) return { target: session };
    if (sessions.all().length === 0) return { fault: this.whyNoSession() };
    const target = await dialogs.pickSession(this.topic, { folder });
    if (!target) return 'unpicked';
    await this.refresh();
    if (target !== NEW_SESSION && !target.hasLeft && folder !== undefined) router.remember(folder, target);
    return { target };
  }

  private async pickOnce(): Promise<Target | undefined> {
    await this.parts.returning?.waitFor();
    await this.refresh();
    return this.parts.dialogs.pickSession(this.topic, 'once');
  }

  /** Where a refresh starts a program, an ask has one. The window's own go on while a dialog is open. */
  private async refresh(): Promise<void> {
    const { sessions } = this.parts;
    if (this.hasRefreshed && !platform.isTableCheap() && sessions.all().length > 0) return;
    this.hasRefreshed = true;
    await sessions.refreshForAsk();
  }

  private whyNoSession(): string {
    const { sessions } = this.parts;
    const near = sessions.unlinked().find(({ kind }) => kind !== 'inNoOwnTerminal');
    const hint = near ? ` ${near.agentName} was found, but cannot be asked: ${near.reason}` : '';
    return sessions.whyOutOfReach() ?? NO_SESSION + hint;
  }
}
