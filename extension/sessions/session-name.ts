import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../../bridge/common/base/errors';
import { oneLine } from '../../bridge/common/base/text';
import { StoredFormat } from '../../bridge/common/store/formats';
import { distinctName, taskIn, type Named, type NameFacts } from './naming';

const recordSchema = z.object({
  /** From Rename Session, or empty. */
  name: z.string(),
  task: z.optional(z.string()),
  /** The agent's id of the conversation that `task` is from. */
  conversation: z.optional(z.string()),
  shown: z.optional(z.string()),
  firstSeenAt: z.optional(z.number()),
});
type NameRecord = z.infer<typeof recordSchema>;
const recordFormat = new StoredFormat(1, recordSchema);

/** One session's name and its place in lists. They are kept in its storage, so a reload changes neither. */
export class SessionName {
  readonly firstSeenAt: number;
  private record: NameRecord;
  private readonly file: string;

  constructor(storage: string) {
    this.file = path.join(storage, 'name.json');
    const stored = recordFormat.read(this.file);
    this.firstSeenAt = stored?.firstSeenAt ?? Date.now();
    this.record = { name: '', ...stored, firstSeenAt: this.firstSeenAt };
  }

  get given(): string | undefined {
    return this.record.name === '' ? undefined : this.record.name;
  }

  get task(): string | undefined {
    return this.record.task;
  }

  /** Undefined before the first `settle`. */
  get shown(): string | undefined {
    return this.record.shown;
  }

  give(name: string): void {
    this.record = { ...this.record, name: oneLine(name, 80), shown: undefined };
    this.save();
  }

  save(): void {
    recordFormat.write(this.file, this.record);
  }

  /** A conversation's first task names it. Later prompts do not, so that the name stays. */
  notePrompt(prompt: string, conversation = this.record.conversation): void {
    const isSame = (this.record.conversation ?? conversation) === conversation;
    const task = (isSame ? this.task : undefined) ?? taskIn(prompt);
    if (task !== undefined) this.change({ task, conversation });
  }

  inheritTask(task: string): void {
    this.change({ task });
  }

  settle(facts: NameFacts, others: readonly Named[]): void {
    this.change({ shown: distinctName(facts, this.shown, others) });
  }

  private change(change: Partial<NameRecord>): void {
    const record = { ...this.record, ...change };
    if (JSON.stringify(record) === JSON.stringify(this.record)) return;
    this.record = record;
    // On a full disk the name holds until the next reload, and the status tells of the fault.
    unlessFailing(() => this.save());
  }
}
