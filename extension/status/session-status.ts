import path from 'node:path';
import * as z from 'zod/mini';
import type { SessionState } from '../../bridge/common/base/constants';
import { StoredFormat } from '../../bridge/common/store/formats';
import { advanceTurn, evidenceSchema, withSignal, type Evidence, type Milestone } from './evidence';
import { compareSignals, type Signal } from './signal';
import { judge, summaryOf, type Verdict, type WrittenSummary } from './verdict';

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
  private readonly unmerged: Signal[] = [];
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

  /** Whether more is to come before the agent is done. */
  get isBusy(): boolean {
    return (
      this.state === 'working' || this.state === 'waiting' || this.verdict.backgroundWork || this.isInTurn
    );
  }

  /** Whether the agent has done something and has stopped. */
  get hasFinished(): boolean {
    const { hook, work, turnEnd } = this.evidence;
    const hasOnlyStarted = hook !== undefined && !work && !turnEnd;
    return ['idle', 'failed', 'quiet'].includes(this.state) && !hasOnlyStarted;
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

  /** The signal is merged in the next turn of the event loop, so a listener may push one. */
  push(signal: Signal): void {
    if (this.disposed) return;
    this.unmerged.push(signal);
    this.scheduled ??= setImmediate(() => this.merge());
  }

  /** Takes in the pushed signals now, without waiting for the next turn of the event loop. */
  merge(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    const { state } = this;
    const news = this.unmerged
      .splice(0)
      .sort(compareSignals)
      .filter((signal) => this.apply(signal));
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

    const step = { before, after: this.verdict, evidence, at: signal.at };
    const { turn, milestone } = advanceTurn(record.turn, step);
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
