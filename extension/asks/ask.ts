import * as z from 'zod/mini';
import { MAX_SELECTION_BYTES } from '../../bridge/common/base/constants';
import { parseJson } from '../../bridge/common/base/values';

export const excerptSchema = z.object({
  /** The absolute path of the file or folder, or a name such as "Untitled-1" for text that has no path. */
  source: z.string(),
  /** One-based and inclusive. */
  lines: z.optional(z.object({ from: z.number(), to: z.number() })),
  /** A few words that follow the location, such as "unsaved". */
  note: z.optional(z.string()),
  language: z.optional(z.string()),
  /** Absent when the ask only points at a file or folder. */
  text: z.optional(z.string()),
  /** Whether an agent that reads `source` at `lines` gets this text. */
  onDisk: z.boolean(),
  /** A sentence on why the text is secret, where neither `source` nor the text itself may show it. */
  secret: z.optional(z.string()),
  /** The item of the Collected list that it came from, which leaves the list when an agent has the ask. */
  collectedId: z.optional(z.string()),
});
export type Excerpt = z.infer<typeof excerptSchema>;

export const askSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-z]+$/)),
  question: z.string(),
  excerpts: z.array(excerptSchema),
  /** The folder that the ask is routed from. */
  folder: z.optional(z.string()),
  /** What came over the socket is never submitted for the user. */
  origin: z.enum(['editor', 'socket']),
});
export type Ask = z.infer<typeof askSchema>;

/** An ask without its code, which stays on disk. */
export interface AskOutline extends Pick<Ask, 'id' | 'question' | 'origin'> {
  readonly excerpts: readonly Pick<Excerpt, 'source' | 'lines'>[];
}

export function outlineOf({ id, question, origin, excerpts }: AskOutline): AskOutline {
  return { id, question, origin, excerpts: excerpts.map(({ source, lines }) => ({ source, lines })) };
}

/** What an ask is about. */
export type Subject = Pick<Ask, 'excerpts' | 'folder'>;

/** Whether it has text, or names a file or folder. Lines with no text are blank ones. */
export const hasContent = ({ text, lines }: Excerpt): boolean =>
  text === undefined ? lines === undefined : text.trim() !== '';

export const isEmptyAsk = ({ excerpts }: Subject, question: string): boolean =>
  question.trim() === '' && !excerpts.some(hasContent);

export const OUTCOMES = ['submitted', 'typed', 'held', 'cancelled', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Whether an agent has the ask, if only in its input box. */
export const isDelivered = (outcome: Outcome): boolean => outcome === 'submitted' || outcome === 'typed';

export interface AskResult {
  readonly outcome: Outcome;
  /** A sentence for the user on why the ask failed, is held or was not submitted. */
  readonly reason?: string;
}

let lastStampTime = 0;

/** An id that sorts by time, and differs between windows. */
export function newStamp(): string {
  lastStampTime = Math.max(Date.now(), lastStampTime + 1);
  return lastStampTime.toString(36) + (process.pid % 36 ** 2).toString(36).padStart(2, '0');
}

export function createAsk(
  { excerpts, folder }: Subject,
  question: string,
  origin: Ask['origin'] = 'editor',
): Ask {
  return { id: newStamp(), question, excerpts, folder, origin };
}

/** The sentence that refuses text past the limit, or undefined if it fits. */
export function whyTooLarge(texts: readonly (string | undefined)[], what = 'selection'): string | undefined {
  const bytes = texts.reduce((sum, text = '') => sum + Buffer.byteLength(text), 0);
  if (bytes <= MAX_SELECTION_BYTES) return undefined;
  const [size, limit] = [bytes, MAX_SELECTION_BYTES].map((count) => count.toLocaleString('en'));
  return `The ${what} has ${size ?? ''} bytes, and the limit is 1 MiB (${limit ?? ''} bytes). Send less, or name the file.`;
}

const gitQuery = z.object({ path: z.string(), ref: z.string() });
const MERGE_STAGES: Record<string, string> = { 1: 'base', 2: 'ours', 3: 'theirs' };

/** The file and the revision that a `git:` document shows, from the query of its URI. */
export function gitRevisionIn(query: string): { file: string; revision: string } | undefined {
  const { data } = gitQuery.safeParse(parseJson(query));
  return data && { file: data.path, revision: describe(data.ref) };
}

function describe(ref: string): string {
  // "~" is the index where the file is staged and HEAD where it is not, which is the same text.
  if (ref === '' || ref === '~') return 'as in the git index';
  const stage = MERGE_STAGES[/^[~:](\d)$/.exec(ref)?.[1] ?? ''];
  return stage === undefined ? `at git revision ${ref}` : `as in the git merge stage "${stage}"`;
}
