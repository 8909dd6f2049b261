import path from 'node:path';
import * as z from 'zod/mini';
import { MAX_QUEUED_SIGNALS } from '../../bridge/common/base/limits';
import type { SessionState } from '../../bridge/common/protocol/messages';
import { StoredFormat } from '../../bridge/common/store/formats';
import { advanceTurn, evidenceSchema, withSignal, type Evidence, type Milestone } from './evidence';
import { compareSignals, type Signal } from './signal';
import { judge, summaryOf, type Verdict, type WrittenSummary } from './verdict';

/** One session's signals that wait to be merged: in order of time, without duplicates, and bounded. */
export class SignalQueue {
  private signals: Signal[] = [];
  /** The latest summary of each source whose own signal was dropped. */
  private readonly carried = new Map<Signal['source'], Signal>();

  constructor(private readonly capacity = MAX_QUEUED_SIGNALS) {}

  push(signal: Signal): void {
    const before = this.signals.findLastIndex((queued) => compareSignals(queued, signal) <= 0);
    const neighbour = this.signals[before];
    if (neighbour && compareSignals(neighbour, signal) === 0) return;
    this.signals.splice(before + 1, 0, signal);
    const dropped = this.signals.length > this.capacity ? this.signals.shift() : undefined;
    if (dropped?.summary === undefined) return;
    const { source, at, summary } = dropped;
    if (at >= (this.carried.get(source)?.at ?? -Infinity)) this.carried.set(source, { source, at, summary });
  }

  /** Empties the queue, oldest first. */
  drain(): Signal[] {
    const drained = [...[...this.carried.values()].sort(compareSignals), ...this.signals];
    this.signals = [];
    this.carried.clear();
    return drained;
  }
}

const PROMPTS_KEPT = 5;

const recordSchema = z.object({
  evidence: evidenceSchema,
  since: z.number(),
  unread: z.boolean(),
  turn: z.optional(z.object({ startedAt: z.number(), reported: z.boolean() })),
  prompts: z.array(z.string()),
  transcript: z.optional(z.string()),
  written: z.optional(z.object({ text: z.string(), at: z.number() })),
});
const recordFormat = new StoredFormat(1, recordSchema);

export interface StatusListener {
  /** A signal was news. `before` is the verdict that it replaced. */
  onSignal(signal: Signal, before: Verdict): void;
  onMilestone(milestone: Milestone): void;
  onChange(): void;
  onFault(error: unknown): void;
}

/** One session's status. It is kept in the session's storage, so it outlives a reload. */
export class SessionStatus {
  verdict: Verdict;
  /** Counts what the agent has reported. The screen's motion does not count. */
  reportCount = 0;
  private readonly record: z.infer<typeof recordSchema>;
  private readonly queue = new SignalQueue();
  private readonly file: string;
  private scheduled?: NodeJS.Immediate;
  private disposed = false;

  constructor(
    storage: string,
    private readonly listener: StatusListener,
  ) {
    const now = Date.now();
    this.file = path.join(storage, 'status.json');
    this.record = recordFormat.read(this.file) ?? { evidence: {}, since: now, unread: false, prompts: [] };
    const { evidence } = this.record;
    const stored = judge(evidence);
    // Whichever window watched the screen, this one has not.
    if (evidence.screen && evidence.screen.screen !== 'silent') {
      const screen = evidence.screen.screen === 'still' && stored.state === 'quiet' ? 'silent' : 'lost';
      this.record.evidence = withSignal(evidence, { source: 'screen', screen, at: now });
    }
    this.verdict = judge(this.record.evidence);
    if (this.verdict.state !== stored.state) this.record.since = now;
  }

  get state(): SessionState {
    return this.verdict.state;
  }

  get since(): number {
    return this.record.since;
  }

  get unread(): boolean {
    return this.record.unread;
  }

  /** A turn has been reported, and its end has not. */
  get isInTurn(): boolean {
    return this.record.turn?.reported === true;
  }

  get evidence(): Evidence {
    return this.record.evidence;
  }

  get summary(): string | undefined {
    return summaryOf(this.record.evidence, this.record.written);
  }

  /** The latest prompts that a hook saw, oldest first. */
  get prompts(): readonly string[] {
    return this.record.prompts;
  }

  /** The agent's own record of the conversation, as its hooks name it. */
  get transcript(): string | undefined {
    return this.record.transcript;
  }

  noteTranscript(file: string): void {
    this.record.transcript = file;
  }

  push(signal: Signal): void {
    if (this.disposed) return;
    this.queue.push(signal);
    this.scheduled ??= setImmediate(() => this.merge());
  }

  /** Takes in the queued signals now, without waiting for the next turn of the event loop. */
  merge(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    const { state } = this;
    const news = this.queue.drain().filter((signal) => this.apply(signal));
    if (state !== this.state || news.some(({ source }) => source !== 'screen')) this.publish();
  }

  setUnread(unread: boolean): void {
    if (this.record.unread === unread) return;
    this.record.unread = unread;
    this.publish();
  }

  setWrittenSummary(written: WrittenSummary | undefined): void {
    this.record.written = written;
    this.publish();
  }

  dispose(): void {
    this.disposed = true;
    clearImmediate(this.scheduled);
  }

  private apply(signal: Signal): boolean {
    const { record, verdict: before } = this;
    const known = Object.values<Signal | undefined>(record.evidence);
    const evidence = withSignal(record.evidence, signal);
    const isNews = Object.values(evidence).includes(signal);
    if (!isNews || known.some((other) => other && compareSignals(other, signal) === 0)) return false;
    record.evidence = evidence;
    this.verdict = judge(evidence);
    if (signal.source !== 'screen') this.reportCount++;
    if (signal.prompt !== undefined) record.prompts = [...record.prompts, signal.prompt].slice(-PROMPTS_KEPT);
    if (this.verdict.state !== before.state) record.since = Math.min(signal.at, Date.now());
    if (signal.prompt !== undefined) record.unread = false;

    const { turn, milestone } = advanceTurn(record.turn, {
      before,
      after: this.verdict,
      evidence,
      at: signal.at,
    });
    record.turn = turn;
    this.listener.onSignal(signal, before);
    if (milestone) this.listener.onMilestone(milestone);
    return true;
  }

  private publish(): void {
    if (this.disposed) return;
    try {
      recordFormat.write(this.file, this.record);
    } catch (error) {
      this.listener.onFault(error);
    }
    this.listener.onChange();
  }
}
