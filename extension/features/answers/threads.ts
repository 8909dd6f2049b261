import { rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { Emitter } from '../../../bridge/common/base/events';
import { listFolder } from '../../../bridge/common/base/files';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { anchorSchema } from './anchor';

const MAX_THREADS = 300;

/** Where a thread or a comment is. */
export const spotSchema = z.object({
  /** Of the document that it was written in: a file, or a side of a turn's diff. */
  uri: z.string(),
  anchor: anchorSchema,
});
export type Spot = z.infer<typeof spotSchema>;

const exchangeSchema = z.object({
  askId: z.string(),
  question: z.string(),
  answer: z.optional(z.string()),
  /** The turn's one reply is at the comment with this number. */
  answeredAt: z.optional(z.number()),
});
export type Exchange = z.infer<typeof exchangeSchema>;

const threadSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-z]+$/)),
  spot: spotSchema,
  session: z.object({ id: z.string(), name: z.string(), agentName: z.string(), folder: z.string() }),
  /** By which the agent answers a comment. */
  number: z.optional(z.number()),
  exchanges: z.array(exchangeSchema),
});
export type Thread = z.infer<typeof threadSchema>;
const threadFormat = new StoredFormat(1, threadSchema);
const counterFormat = new StoredFormat(1, z.object({ last: z.number() }));

/** The workspace's conversations beside the code, one file each. */
export class Threads {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly byId: Map<string, Thread>;

  constructor(private readonly folder: string) {
    const stored = listFolder(folder).flatMap((name) => threadFormat.read(path.join(folder, name)) ?? []);
    this.byId = new Map(stored.map((thread) => [thread.id, thread]));
  }

  /** Oldest first. */
  all(): Thread[] {
    return [...this.byId.values()];
  }

  /** As it is on disk, since another window on the workspace may have added to it, or dismissed it. */
  get(id: string): Thread | undefined {
    const known = this.byId.get(id);
    const stored = known && threadFormat.read(this.fileOf(id));
    if (!stored) this.byId.delete(id);
    else if (JSON.stringify(stored) !== JSON.stringify(threadSchema.parse(known))) this.byId.set(id, stored);
    return this.byId.get(id);
  }

  save(thread: Thread): void {
    threadFormat.write(this.fileOf(thread.id), thread);
    this.byId.set(thread.id, thread);
    this.remove([...this.byId.keys()].slice(0, -MAX_THREADS));
  }

  remove(ids: readonly string[]): void {
    for (const id of ids) if (this.byId.delete(id)) rmSync(this.fileOf(id), { force: true });
    this.changed.fire();
  }

  /** Gives a number that no comment has had, so that a late reply cannot land on another. */
  takeNumber(): number {
    const file = `${this.folder}-counter.json`;
    const last = (counterFormat.read(file)?.last ?? 0) + 1;
    counterFormat.write(file, { last });
    return last;
  }

  /** The agent's answer to one comment. Throws, in words for the model, if it has no such comment. */
  answerComment(session: string, number: number, text: string): void {
    const own = this.all().filter((thread) => thread.session.id === session && thread.number !== undefined);
    const thread = this.get(own.find((each) => each.number === number)?.id ?? '');
    if (!thread) {
      const known = own.slice(-10).map((each) => each.number);
      throw new Error(
        `No comment ${number} is open for you. ${known.length > 0 ? `The latest are ${known.join(', ')}. ` : ''}Answer in your reply instead.`,
      );
    }
    const [comment, ...followUps] = thread.exchanges;
    if (!comment) return;
    const answer = [comment.answer ?? [], text].flat().join('\n\n');
    this.save({ ...thread, exchanges: [{ ...comment, answer, answeredAt: undefined }, ...followUps] });
  }

  /** A turn's reply. Of several comments that still have no answer, the first gets it. False if no thread has the ask. */
  answerAsk(askId: string, answer: string): boolean {
    const threads = this.all()
      .filter(({ exchanges }) => exchanges.some((each) => each.askId === askId))
      .flatMap(({ id }) => this.get(id) ?? []);
    let holder: Thread | undefined;
    for (const thread of threads) {
      const exchanges = thread.exchanges.map((exchange, index) => {
        const isAnsweredByTool = index === 0 && thread.number !== undefined && exchange.answer !== undefined;
        if (exchange.askId !== askId || isAnsweredByTool) return exchange;
        holder ??= thread;
        return holder === thread ? { ...exchange, answer } : { ...exchange, answeredAt: holder.number };
      });
      this.save({ ...thread, exchanges });
    }
    return threads.length > 0;
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
