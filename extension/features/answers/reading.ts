import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { Turns } from '../turns/turns';

export interface ReadingParts {
  readonly sessions: Pick<Sessions, 'follow' | 'onChange'>;
  readonly turns: Pick<Turns, 'onReply'>;
  /** Whether this answer of the session's is in sight beside the code. */
  readonly isShowing: (session: Session, answer: string) => boolean;
}

/** A session is read once the user has seen the answer of its latest turn, as much as by a look at its terminal. */
export class AnswerReading implements Disposable {
  private readonly latest = new Map<Session, string>();
  private readonly subscriptions: Disposable;

  constructor(private readonly parts: ReadingParts) {
    const { sessions, turns } = parts;
    this.subscriptions = new Disposables(
      turns.onReply(({ session, text }) => {
        // A reply that is read from a transcript can come after the next turn has begun.
        if (session.hasLeft || session.status.evidence.hook?.state === 'working') return;
        this.latest.set(session, text);
        this.review();
      }),
      sessions.follow((session) => {
        const forget = (): void => void this.latest.delete(session);
        const { monitor } = session;
        return new Disposables({ dispose: forget }, monitor.onPrompt(forget), monitor.onSubmission(forget));
      }),
      sessions.onChange(() => this.review()),
    );
  }

  /** Call it when what is in sight may have changed. */
  review(): void {
    for (const [session, answer] of this.latest)
      if (session.status.unread && this.parts.isShowing(session, answer)) session.status.setUnread(false);
  }

  noteOpened(answer: string): void {
    for (const [{ status }, latest] of this.latest) if (latest === answer) status.setUnread(false);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
