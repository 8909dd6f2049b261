import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing, unlessMissing } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { listFolder } from '../../../bridge/common/base/files';
import { Timer } from '../../../bridge/common/base/time';
import { FolderWatch } from '../../../bridge/common/platform/folder-watch';
import { StoredFormat } from '../../../bridge/common/store/formats';
import {
  excerptSchema,
  isDelivered,
  newStamp,
  whyTooLarge,
  type Ask,
  type Excerpt,
  type Outcome,
  type Subject,
} from '../../asks/ask';
import { whySecret, type SecretFiles } from '../../asks/secret-asks';
import { spotSchema } from '../answers/threads';

const MAX_ITEMS = 200;
/** Another window's changes come one file at a time, and are read together. */
const GATHER_MS = 50;

const commentSchema = z.object({
  text: z.string(),
  spot: spotSchema,
  /** Given when it is first sent. */
  number: z.optional(z.number()),
});
export type Comment = z.infer<typeof commentSchema>;

const itemSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-z]+$/)),
  excerpt: excerptSchema,
  folder: z.optional(z.string()),
  /** When the excerpt's file had last changed, as it was collected. */
  fileTime: z.optional(z.number()),
  comment: z.optional(commentSchema),
  /** Its text holds a secret, and is not stored. `offset` is where its file had that text, if it had. */
  withheld: z.optional(z.object({ offset: z.optional(z.number()), length: z.number() })),
  /** The id of the queued ask that carries it. */
  queuedIn: z.optional(z.string()),
});
export type Collected = z.infer<typeof itemSchema>;
const itemFormat = new StoredFormat(1, itemSchema);
/** Earlier releases had the whole list in one file. Its version 1 had no comments. */
const listFormat = new StoredFormat(2, z.object({ items: z.array(itemSchema) }), [(stored) => stored]);

function fileTimeOf({ source, onDisk }: Excerpt): number | undefined {
  return onDisk && path.isAbsolute(source) ? unlessMissing(() => statSync(source))?.mtimeMs : undefined;
}

/** The text of the item's file, unless that has changed since the item was collected. */
function unchangedFileOf({ excerpt, fileTime }: Collected): string | undefined {
  if (fileTime === undefined || fileTimeOf(excerpt) !== fileTime) return undefined;
  return unlessFailing(() => readFileSync(excerpt.source, 'utf8'));
}

const placeOf = ({ source, lines }: Excerpt): string => JSON.stringify([source, lines?.from, lines?.to]);
const identityOf = ({ excerpt, comment }: Pick<Collected, 'excerpt' | 'comment'>): string =>
  JSON.stringify([placeOf(excerpt), excerpt.note, excerpt.text, comment?.text]);

/** Its secret text is not in this window's memory, and could not be read from its file again. */
export const lacksText = ({ withheld, excerpt }: Collected): boolean =>
  withheld !== undefined && excerpt.text === undefined;

/** An item's text is as it was collected. Where the file has changed since, the agent is told so. */
export function subjectOfCollected({ id, excerpt, folder, fileTime }: Collected): Subject {
  const carried = { ...excerpt, collectedId: id };
  if (excerpt.text === undefined || fileTimeOf(excerpt) === fileTime) return { excerpts: [carried], folder };
  const note = [excerpt.note, 'the file has changed since'].filter(Boolean).join(', ');
  return { excerpts: [{ ...carried, note, onDisk: false }], folder };
}

/** What the user has gathered for one question. Each item is a file, so that a workspace's windows share the list. */
export class Collection {
  private current: readonly Collected[] = [];
  /** The items of an earlier release's list that the disk has yet to take. */
  private unmoved?: readonly Collected[];

  constructor(
    private readonly folder: string,
    private readonly secretFiles: () => SecretFiles,
  ) {
    this.unmoved = listFormat.read(`${folder}.json`)?.items;
    this.reread();
    this.moveList();
  }

  /** Oldest first, as last read. */
  get items(): readonly Collected[] {
    return this.current;
  }

  /** Calls the listener when another window has changed the list. */
  watch(listener: () => void): Disposable {
    const timer = new Timer();
    const follow = (): void => {
      unlessFailing(() => mkdirSync(this.folder, { recursive: true, mode: 0o700 }));
      watch.watch([this.folder]);
      const before = JSON.stringify(this.current);
      this.reread();
      if (JSON.stringify(this.current) !== before) listener();
    };
    const watch = new FolderWatch(() => timer.startUnlessRunning(GATHER_MS, follow));
    follow();
    return new Disposables(watch, timer);
  }

  /** Adds what is not there yet. Throws, and adds nothing, if the whole could no longer be sent. */
  add(subjects: readonly Subject[], comment?: Comment): void {
    this.reread();
    const known = new Set(this.current.map(identityOf));
    const added: Collected[] = [];
    for (const { excerpts, folder } of subjects) {
      for (const excerpt of excerpts) {
        const identity = identityOf({ excerpt, comment });
        if (known.has(identity)) continue;
        if (known.size >= MAX_ITEMS && !comment)
          throw new Error(`Collected holds ${MAX_ITEMS} items at most. Ask about them, or remove some.`);
        known.add(identity);
        added.push({ id: newStamp(), excerpt, folder, fileTime: fileTimeOf(excerpt), comment });
      }
    }
    const tooLarge = whyTooLarge(
      [...this.current, ...added].map(({ excerpt }) => excerpt.text),
      'Collected list with this',
    );
    if (tooLarge !== undefined) throw new Error(tooLarge);
    const isSecretFile = this.secretFiles();
    const items = added.map((item) => withSecretMarked(item, isSecretFile));
    const places = new Set(comment ? [] : added.map(({ excerpt }) => placeOf(excerpt)));
    const replaced = this.current.filter((item) => lacksText(item) && places.has(placeOf(item.excerpt)));
    this.current = [...this.current, ...items];
    try {
      for (const item of items) this.store(item);
    } finally {
      this.reread();
    }
    if (replaced.length > 0) this.remove(replaced.map(({ id }) => id));
  }

  changeComment(id: string, change: Partial<Comment>): void {
    this.moveList();
    const item = itemFormat.read(this.fileOf(id));
    if (item?.comment) {
      // An earlier ask has the old words, and must not take the new ones off the list.
      const isRewritten = change.text !== undefined && change.text !== item.comment.text;
      const comment = { ...item.comment, ...(isRewritten && { number: undefined }), ...change };
      this.store({ ...item, comment, queuedIn: isRewritten ? undefined : item.queuedIn });
    }
    this.reread();
  }

  remove(ids: readonly string[]): void {
    this.reread();
    for (const { id } of this.current) if (ids.includes(id)) rmSync(this.fileOf(id), { force: true });
    this.current = this.current.filter(({ id }) => !ids.includes(id));
    this.unmoved = this.unmoved?.filter(({ id }) => !ids.includes(id));
    this.moveList();
  }

  /**
   * Takes the items that an ask carries off the list once an agent has them, and marks them while it is queued.
   * `comments` are the numbers of those that it lists. Gives whether the ask has any items.
   */
  follow(ask: Ask, outcome: Outcome, comments: readonly number[] = []): boolean {
    const ids = ask.excerpts.flatMap(({ collectedId }) => collectedId ?? []);
    if (ids.length + comments.length === 0) return false;
    this.reread();
    const carried = this.current.filter(({ id, comment }) =>
      comment ? comments.includes(comment.number ?? 0) : ids.includes(id),
    );
    if (isDelivered(outcome)) this.remove(carried.map(({ id }) => id));
    else {
      for (const item of carried)
        if (outcome === 'held' || item.queuedIn === ask.id)
          this.store({ ...item, queuedIn: outcome === 'held' ? ask.id : undefined });
      this.reread();
    }
    return true;
  }

  /** On a full disk the list stays where it is, and is tried again at the next change or start. */
  private moveList(): void {
    const { unmoved } = this;
    if (!unmoved) return;
    unlessFailing(() => {
      for (const item of unmoved) this.store(item);
      rmSync(`${this.folder}.json`, { force: true });
      this.unmoved = undefined;
    });
  }

  private reread(): void {
    const before = new Map(this.current.map((item) => [item.id, item]));
    const stored = listFolder(this.folder).flatMap((name) => {
      const item = itemFormat.read(path.join(this.folder, name));
      if (!item?.withheld) return item ?? [];
      const text = before.get(item.id)?.excerpt.text ?? withheldTextOf(item);
      return { ...item, excerpt: { ...item.excerpt, text } };
    });
    this.unmoved = this.unmoved?.filter(({ id }) => !stored.some((item) => item.id === id));
    this.current = [...stored, ...(this.unmoved ?? [])].sort((one, other) => (one.id < other.id ? -1 : 1));
  }

  private store(item: Collected): void {
    const excerpt = item.withheld ? { ...item.excerpt, text: undefined } : item.excerpt;
    itemFormat.write(this.fileOf(item.id), { ...item, excerpt });
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}

function withSecretMarked(item: Collected, isSecretFile: SecretFiles): Collected {
  const { excerpt, comment } = item;
  if (excerpt.text === undefined || whySecret(excerpt, isSecretFile) === undefined) return item;
  // A comment's lines are read again when it is sent.
  if (comment) return { ...item, excerpt: { ...excerpt, text: undefined } };
  const offset = unchangedFileOf(item)?.indexOf(excerpt.text) ?? -1;
  return { ...item, withheld: { offset: offset < 0 ? undefined : offset, length: excerpt.text.length } };
}

/** In a file that has changed, the same place could hold another secret, which the user never chose. */
function withheldTextOf(item: Collected): string | undefined {
  const { offset, length = 0 } = item.withheld ?? {};
  return offset === undefined ? undefined : unchangedFileOf(item)?.slice(offset, offset + length);
}
