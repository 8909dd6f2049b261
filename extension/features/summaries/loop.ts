import { messageOf } from '../../../bridge/common/base/errors';
import { Timer, type Clock } from '../../../bridge/common/base/time';
import type { WrittenSummary } from '../../status/verdict';
import { excerptOf, hashOf, isPlaceholder, lineOf, type Message } from './prompt';
import { Refusal, writeWithin, type Writer } from './writers';

const INTERVAL_MS = { focused: 30_000, unfocused: 120_000 };
const FIRST_BACK_OFF_MS = 60_000;
const LONGEST_BACK_OFF_MS = 15 * 60_000;
const LONGEST_RETRY_AFTER_MS = 60 * 60_000;

export interface Conversation {
  /** Oldest first. None means that there is nothing to summarise. */
  readonly messages: readonly Message[];
  /** When the last prompt came, or 0. */
  readonly promptAt: number;
}

/** One session, as the loop sees it. */
export interface Subject {
  /** The hash of the last excerpt whose outcome was settled. */
  readonly settledHash: string | undefined;
  read(): Promise<Conversation>;
  /** With no summary, the model had nothing to say of this excerpt. */
  settle(hash: string, summary: WrittenSummary | undefined): void;
  /** The conversation has moved on, and the model could not follow. */
  fail(problem: string): void;
}

export interface LoopOptions {
  readonly writer: Writer;
  readonly timeLimitMs: number;
  readonly isFocused: () => boolean;
  readonly clock: Clock;
}

interface Place {
  /** The number of its last request. A failed one counts, and a visit that sends nothing does not. */
  served: number;
  /** Undefined while it is to be visited at once. */
  visitedAt?: number;
  failures: number;
  notBefore: number;
}

const backOff = (failures: number): number =>
  Math.min(FIRST_BACK_OFF_MS * 2 ** (failures - 1), LONGEST_BACK_OFF_MS);

/** Decides when the model is asked about which session. One request is in flight at a time. */
export class SummaryLoop {
  private readonly places = new Map<Subject, Place>();
  private requests = 0;
  private current?: { readonly subject: Subject; readonly cancellation: AbortController };
  private refusal?: { readonly problem: string; readonly count: number; readonly until: number };
  private readonly timer: Timer;
  private readonly clock: Clock;

  constructor(private readonly options: LoopOptions) {
    this.clock = options.clock;
    this.timer = new Timer(this.clock);
  }

  /** Visits the subject as soon as its turn comes, and drops what is being written about it. */
  renew(subject: Subject): void {
    this.places.set(subject, { served: this.places.get(subject)?.served ?? 0, failures: 0, notBefore: 0 });
    this.interrupt(subject);
  }

  remove(subject: Subject): void {
    this.places.delete(subject);
    this.interrupt(subject);
  }

  /** Call it when the focus changes. */
  schedule(): void {
    this.timer.stop();
    if (this.current || this.places.size === 0) return;
    const dueAt = Math.min(...[...this.places.values()].map((place) => this.dueAt(place)));
    this.timer.start(Math.max(0, dueAt - this.clock.elapsed()), () => void this.visitNext());
  }

  dispose(): void {
    for (const subject of this.places.keys()) this.remove(subject);
  }

  private interrupt(subject: Subject): void {
    if (this.current?.subject === subject) this.current.cancellation.abort();
    this.schedule();
  }

  private dueAt({ visitedAt = -Infinity, notBefore }: Place): number {
    const interval = this.options.isFocused() ? INTERVAL_MS.focused : INTERVAL_MS.unfocused;
    return Math.max(visitedAt + interval, notBefore);
  }

  private async visitNext(): Promise<void> {
    const [next] = [...this.places]
      .filter(([, place]) => this.dueAt(place) <= this.clock.elapsed())
      .sort(([, one], [, other]) => one.served - other.served);
    if (next) {
      const [subject, place] = next;
      const cancellation = new AbortController();
      this.current = { subject, cancellation };
      // Whatever comes of the visit, it is not due again at once, so it cannot hold the queue's head.
      place.visitedAt = this.clock.elapsed();
      try {
        await this.visit(subject, place, cancellation.signal);
      } catch (error) {
        if (!cancellation.signal.aborted) this.backOffAfter(error, subject, place);
      }
      this.current = undefined;
    }
    this.schedule();
  }

  private async visit(subject: Subject, place: Place, signal: AbortSignal): Promise<void> {
    const { writer, timeLimitMs } = this.options;
    const readAt = this.clock.now();
    const { messages, promptAt } = await subject.read();
    const excerpt = excerptOf(messages);
    const hash = hashOf(excerpt, promptAt, writer.id);
    if (signal.aborted || excerpt.length === 0 || hash === subject.settledHash) return;
    if (this.refusal && this.clock.elapsed() < this.refusal.until) {
      place.visitedAt = undefined;
      place.notBefore = this.refusal.until;
      subject.fail(this.refusal.problem);
      return;
    }

    place.served = ++this.requests;
    const line = lineOf(await writeWithin(timeLimitMs, writer, excerpt, signal, this.clock));
    signal.throwIfAborted();
    this.refusal = undefined;
    if (line === '') throw new Error('The model’s reply was empty.');
    place.failures = 0;
    subject.settle(hash, isPlaceholder(line) ? undefined : { text: line, at: Math.max(readAt, promptAt) });
  }

  private backOffAfter(error: unknown, subject: Subject, place: Place): void {
    const now = this.clock.elapsed();
    if (error instanceof Refusal) {
      const count = (this.refusal?.count ?? 0) + 1;
      const pause = Math.max(backOff(count), Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS));
      this.refusal = { problem: error.message, count, until: now + pause };
      place.notBefore = this.refusal.until;
    } else {
      place.notBefore = now + backOff(++place.failures);
    }
    subject.fail(messageOf(error));
  }
}
