import path from 'node:path';
import * as z from 'zod/mini';
import { isBusy, type SessionState } from '../../bridge/common/base/constants';
import { StoredFormat, type Migration } from '../../bridge/common/store/formats';
import {
  advanceTurn,
  evidenceSchema,
  lastSequence,
  withSignal,
  type Evidence,
  type Milestone,
} from './evidence';
import type { NewSignal, Signal } from './signal';
import { judge, summaryOf, type Verdict, type WrittenSummary } from './verdict';

const PROMPTS_KEPT = 5;

const recordSchema = z.object({
  evidence: evidenceSchema,
  since: z.number(),
  unread: z.boolean(),
  turn: z.optional(
    z.object({ startedAt: z.number(), reported: z.boolean(), isRetryTold: z.optional(z.boolean()) }),
  ),
  prompts: z.array(z.string()),
  transcript: z.optional(z.string()),
  written: z.optional(z.object({ text: z.string(), at: z.number() })),
});

/** Version 1 ordered signals by their times. */
const withSequences: Migration = (record) => {
  const signals = Object.entries(record.evidence as Record<string, NewSignal>);
  const times = signals.map(([, { at }]) => at).sort((first, second) => first - second);
  const numbered = signals.map(
    ([kind, signal]) => [kind, { ...signal, sequence: times.indexOf(signal.at) + 1 }] as const,
  );
  return { ...record, evidence: Object.fromEntries(numbered) };
};
const recordFormat = new StoredFormat(2, recordSchema, [withSequences]);

export interface StatusListener {
  /** `before` is the verdict that it replaced. */
  onSignal(signal: Signal, before: Verdict): void;
  onMilestone(milestone: Milestone): void;
  onChange(): void;
  onFault(error: unknown): void;
}

/** One session's status. It is kept in the session's storage, so it outlives a reload. */
export class SessionStatus {
  verdict: Verdict;
  private readonly record: z.infer<typeof recordSchema>;
  private readonly file: string;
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
      this.add({ source: 'screen', screen: 'lost', at: now });
      if (evidence.screen.screen === 'still' && stored.state === 'quiet')
        this.add({ source: 'screen', screen: 'silent', at: now });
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
    return isBusy(this.state) || this.verdict.awaitsTasks || this.isInTurn;
  }

  /** Whether the agent has done something and has stopped. */
  get hasFinished(): boolean {
    const { hook, area, turnEnd } = this.evidence;
    const hasOnlyStarted = (hook ?? area?.state) !== undefined && this.lastWork === 0 && !turnEnd;
    return ['idle', 'failed', 'quiet'].includes(this.state) && !hasOnlyStarted;
  }

  /** Changes whenever the agent is seen at work, so it tells one rest from the next. */
  get lastWork(): number {
    return lastSequence([this.evidence.work, this.evidence.shownWork]);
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

  hear(heard: NewSignal): void {
    if (this.disposed) return;
    const { record, verdict: before } = this;
    const earlier = record.evidence;
    const isPrompt = heard.prompt !== undefined;
    const signal = this.add(isPrompt ? { ...heard, tasks: record.evidence.turnEnd?.tasks } : heard);
    const { evidence } = record;
    this.verdict = judge(evidence);
    const hasChanged = this.verdict.state !== before.state;
    if (hasChanged) record.since = Math.min(signal.at, Date.now());
    if (signal.prompt !== undefined) {
      record.prompts = [...record.prompts, signal.prompt].slice(-PROMPTS_KEPT);
      record.unread = false;
    }
    const { turn, milestone } = advanceTurn(record.turn, {
      before,
      after: this.verdict,
      evidence,
      earlier,
      at: signal.at,
    });
    record.turn = turn;
    if (hasChanged || signal.screen === undefined) this.publish();
    this.listener.onSignal(signal, before);
    if (milestone) this.listener.onMilestone(milestone);
  }

  setUnread(unread: boolean): void {
    if (this.record.unread === unread) return;
    this.record.unread = unread;
    this.publish();
  }

  /** Gives true once in a turn, also through a reload: an agent at its limit can retry at every step. */
  claimRetryNotice(): boolean {
    const { turn } = this.record;
    if (!turn || turn.isRetryTold) return false;
    turn.isRetryTold = true;
    this.publish();
    return true;
  }

  setWrittenSummary(written: WrittenSummary | undefined): void {
    this.record.written = written;
    this.publish();
  }

  dispose(): void {
    this.disposed = true;
  }

  private add(heard: NewSignal): Signal {
    const { record } = this;
    const signal = { ...heard, sequence: lastSequence(Object.values(record.evidence)) + 1 };
    record.evidence = withSignal(record.evidence, signal);
    return signal;
  }

  /** Stores the status, and tells of it. */
  publish(): void {
    if (this.disposed) return;
    try {
      recordFormat.write(this.file, this.record);
    } catch (error) {
      this.listener.onFault(error);
    }
    this.listener.onChange();
  }
}
