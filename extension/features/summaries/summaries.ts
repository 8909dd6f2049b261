import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { StoredFormat } from '../../../bridge/common/store/formats';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { WrittenSummary } from '../../status/verdict';
import { ConversationReader } from './conversation';
import { SummaryLoop, type Conversation, type LoopOptions, type Subject } from './loop';

const hashFormat = new StoredFormat(1, z.object({ hash: z.optional(z.string()) }));
const hashFile = (session: Session): string => path.join(session.storage, 'summary.json');

export interface Outcome {
  /** Of the excerpt that the model read. It is stored like the line, so a reload costs no request. */
  readonly hash?: string;
  readonly summary?: WrittenSummary;
}

export function settledHashOf(session: Session): string | undefined {
  return hashFormat.read(hashFile(session))?.hash;
}

/** With no summary, the local one shows again. */
export function storeOutcome(session: Session, { hash, summary }: Outcome, log: Log): void {
  session.status.setWrittenSummary(summary);
  try {
    hashFormat.write(hashFile(session), { hash });
  } catch (error) {
    log.error(`The summary of ${String(session)} was not saved. ${messageOf(error)}`);
  }
}

export interface SummariesOptions extends LoopOptions {
  readonly sessions: Sessions;
  readonly log: Log;
}

class SessionSubject implements Subject {
  readonly conversation: ConversationReader;
  settledHash: string | undefined;
  problem?: string;

  constructor(
    private readonly session: Session,
    private readonly log: Log,
  ) {
    this.conversation = new ConversationReader(session.monitor);
    this.settledHash = settledHashOf(session);
  }

  async read(): Promise<Conversation> {
    await this.session.monitor.catchUp();
    return this.conversation.read();
  }

  settle(hash: string, summary: WrittenSummary | undefined): void {
    this.problem = undefined;
    this.show(hash, summary);
  }

  fail(problem: string): void {
    if (problem !== this.problem)
      this.log.warn(`${String(this.session)} keeps its local summary. ${problem}`);
    this.problem = problem;
    this.show(undefined, undefined);
  }

  private show(hash: string | undefined, summary: WrittenSummary | undefined): void {
    this.settledHash = hash;
    storeOutcome(this.session, { hash, summary }, this.log);
  }
}

/** Keeps one model writing a line for each of the window's sessions, until it is disposed of. */
export class Summaries {
  private readonly loop: SummaryLoop;
  private readonly subjects = new Map<string, SessionSubject>();
  private readonly following: Disposable;

  constructor(options: SummariesOptions) {
    const loop = (this.loop = new SummaryLoop(options));
    this.following = options.sessions.follow((session) => {
      const subject = new SessionSubject(session, options.log);
      this.subjects.set(session.id, subject);
      loop.renew(subject);
      return new Disposables(
        { dispose: () => this.subjects.delete(session.id) },
        { dispose: () => loop.remove(subject) },
        session.monitor.onPrompt(() => loop.renew(subject)),
        session.monitor.onChange(() => subject.conversation.listen()),
      );
    });
  }

  /** Why the session has no line from the model, if its last request failed. */
  problemOf(sessionId: string): string | undefined {
    return this.subjects.get(sessionId)?.problem;
  }

  noteFocus(): void {
    this.loop.schedule();
  }

  dispose(): void {
    this.following.dispose();
    this.loop.dispose();
  }
}
