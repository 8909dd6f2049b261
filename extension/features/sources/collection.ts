import { rmSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessMissing } from '../../../bridge/common/base/errors';
import { StoredFormat } from '../../../bridge/common/store/formats';
import { excerptSchema, newStamp, whyTooLarge, type Excerpt, type Subject } from '../../asks/ask';
import { whySecret, type SecretFiles } from '../../asks/secret-asks';
import { spotSchema } from '../answers/threads';

const MAX_ITEMS = 200;

const commentSchema = z.object({
  text: z.string(),
  spot: spotSchema,
  /** Given when it is first sent. */
  number: z.optional(z.number()),
});
export type Comment = z.infer<typeof commentSchema>;

const itemSchema = z.object({
  id: z.string(),
  excerpt: excerptSchema,
  folder: z.optional(z.string()),
  /** When the excerpt's file had last changed, as it was collected. */
  fileTime: z.optional(z.number()),
  comment: z.optional(commentSchema),
});
export type Collected = z.infer<typeof itemSchema>;
/** Version 1 had no comments. */
const collectionFormat = new StoredFormat(2, z.object({ items: z.array(itemSchema) }), [(stored) => stored]);

function fileTimeOf({ source, text, onDisk }: Excerpt): number | undefined {
  if (!onDisk || text === undefined || !path.isAbsolute(source)) return undefined;
  return unlessMissing(() => statSync(source))?.mtimeMs;
}

const identityOf = ({ source, lines, note, text }: Excerpt, comment?: Comment): string =>
  JSON.stringify([source, lines?.from, lines?.to, note, text, comment?.text]);

/** An item's text is as it was collected. Where the file has changed since, the agent is told so. */
export function subjectOfCollected({ excerpt, folder, fileTime }: Collected): Subject {
  if (fileTimeOf(excerpt) === fileTime) return { excerpts: [excerpt], folder };
  const note = [excerpt.note, 'the file has changed since'].filter(Boolean).join(', ');
  return { excerpts: [{ ...excerpt, note, onDisk: false }], folder };
}

/** What the user has gathered for one question. It outlives a reload, but for secrets, which are not stored. */
export class Collection {
  private current: readonly Collected[];

  constructor(
    private readonly file: string,
    private readonly secretFiles: () => SecretFiles,
  ) {
    this.current = collectionFormat.read(file)?.items ?? [];
  }

  get items(): readonly Collected[] {
    return this.current;
  }

  /** Adds what is not there yet. Throws, and adds nothing, if the whole could no longer be sent. */
  add(subjects: readonly Subject[], comment?: Comment): void {
    const items = new Map(this.current.map((item) => [identityOf(item.excerpt, item.comment), item]));
    for (const { excerpts, folder } of subjects) {
      for (const excerpt of excerpts) {
        const identity = identityOf(excerpt, comment);
        if (items.has(identity)) continue;
        if (items.size >= MAX_ITEMS && !comment)
          throw new Error(`The collection holds ${MAX_ITEMS} items at most.`);
        items.set(identity, {
          id: newStamp(),
          excerpt,
          folder,
          fileTime: fileTimeOf(excerpt),
          ...(comment && { comment }),
        });
      }
    }
    const all = [...items.values()];
    const tooLarge = whyTooLarge(
      all.map(({ excerpt }) => excerpt.text),
      'collection with this',
    );
    if (tooLarge !== undefined) throw new Error(tooLarge);
    this.replace(all);
  }

  changeComment(id: string, change: Partial<Comment>): void {
    this.replace(
      this.current.map((item) =>
        item.id === id && item.comment ? { ...item, comment: { ...item.comment, ...change } } : item,
      ),
    );
  }

  remove(ids: readonly string[]): void {
    this.replace(this.current.filter(({ id }) => !ids.includes(id)));
  }

  private replace(all: readonly Collected[]): void {
    const isSecretFile = this.secretFiles();
    const items = all.flatMap((item) => {
      if (whySecret(item.excerpt, isSecretFile) === undefined) return item;
      // A comment's lines are read again when it is sent.
      return item.comment ? { ...item, excerpt: { ...item.excerpt, text: undefined } } : [];
    });
    if (items.length > 0) collectionFormat.write(this.file, { items });
    else rmSync(this.file, { force: true });
    this.current = all;
  }
}
