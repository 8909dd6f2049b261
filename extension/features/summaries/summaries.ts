import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import type { Disposable } from '../../../bridge/common/base/events';
import { StoredFormat } from '../../../bridge/common/store/formats';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { StatusBoard } from '../../sessions/status-board';
import type { SessionMonitor } from '../../status/session-monitor';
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
export function storeOutcome(
  { session, status }: SessionMonitor,
  { hash, summary }: Outcome,
  log: Log,
): void {
  status.setWrittenSummary(summary);
  try {
    hashFormat.write(hashFile(session), { hash });
  } catch (error) {
    log.error(`The summary of ${String(session)} was not saved. ${messageOf(error)}`);
  }
}

export interface SummariesOptions extends LoopOptions {
  readonly sessions: Sessions;
  readonly board: StatusBoard;
  readonly log: Log;
}

class SessionSubject implements Subject {
  readonly conversation: ConversationReader;
  settledHash: string | undefined;
  problem?: string;

  constructor(
    private readonly monitor: SessionMonitor,
    private readonly log: Log,
  ) {
    this.conversation = new ConversationReader(monitor);
    this.settledHash = settledHashOf(monitor.session);
  }

  async read(): Promise<Conversation> {
    await this.monitor.catchUp();
    return this.conversation.read();
  }

  settle(hash: string, summary: WrittenSummary | undefined): void {
    this.problem = undefined;
    this.show(hash, summary);
  }

  fail(problem: string): void {
    if (problem !== this.problem)
      this.log.warn(`${String(this.monitor.session)} keeps its local summary. ${problem}`);
    this.problem = problem;
    this.show(undefined, undefined);
  }

  private show(hash: string | undefined, summary: WrittenSummary | undefined): void {
    this.settledHash = hash;
    storeOutcome(this.monitor, { hash, summary }, this.log);
  }
}

/** Keeps one model writing a line for each of the window's sessions, until it is disposed of. */
export class Summaries {
  private readonly loop: SummaryLoop;
  private readonly subjects = new Map<Session, SessionSubject>();
  private readonly subscriptions: Disposable[];

  constructor(options: SummariesOptions) {
    const { sessions, board, log } = options;
    this.loop = new SummaryLoop(options);
    const renew = (session: Session): void => {
      const subject = this.subjects.get(session) ?? new SessionSubject(board.monitorOf(session), log);
      this.subjects.set(session, subject);
      this.loop.renew(subject);
    };
    this.subscriptions = [
      sessions.onAdd(renew),
      sessions.onRemove(({ session }) => {
        const subject = this.subjects.get(session);
        if (subject) this.loop.remove(subject);
        this.subjects.delete(session);
      }),
      board.onPrompt(({ session }) => renew(session)),
      board.onChange((session) => this.subjects.get(session)?.conversation.listen()),
    ];
    sessions.all().forEach(renew);
  }

  /** Why the session has no line from the model, if its last request failed. */
  problemOf(session: Session): string | undefined {
    return this.subjects.get(session)?.problem;
  }

  noteFocus(): void {
    this.loop.schedule();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    this.loop.dispose();
  }
}
