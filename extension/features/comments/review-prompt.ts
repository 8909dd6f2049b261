import type { Excerpt } from '../../asks/ask';
import { shortLocation } from '../../asks/compose';

export interface Numbered {
  readonly number: number;
  readonly text: string;
  readonly excerpt: Excerpt;
}

/** The comment's lines, marked so that the agent can tell which comment they go with. */
export function excerptOf({ number, excerpt }: Numbered): Excerpt {
  return { ...excerpt, note: [`comment ${number}`, excerpt.note ?? []].flat().join(', ') };
}

/** The words that follow the comments' lines. An agent without the bridge has no tool to answer with. */
export function reviewPrompt(comments: readonly Numbered[], hasTool: boolean): string {
  const excerpts = comments.map(({ excerpt }) => excerpt);
  const listed = comments.map(
    ({ number, text, excerpt }) =>
      `Comment ${number}, on ${shortLocation(excerpt, excerpts)}: ${text.trim()}`,
  );
  const [what, each] =
    comments.length === 1 ? ['this comment', 'it'] : [`these ${comments.length} comments`, 'each'];
  const how = hasTool ? `, and answer ${each} with socratic-shell's reply_to_comment tool` : '';
  // The last line becomes the turn's title, so it is the user's.
  return [`Deal with ${what}${how}.`, ...listed].join('\n');
}

/** The numbers of the comments that a question lists. */
export const numbersIn = (question: string): number[] =>
  [...question.matchAll(/^Comment (\d+), on /gm)].map(([, number]) => Number(number));

/**
 * Parts items by the session that made the change. Those of no session join the others if all of these have the
 * same one, and are routed by their folder otherwise.
 */
export function bySession<T>(
  items: readonly T[],
  sessionOf: (item: T) => string | undefined,
): Map<string | undefined, T[]> {
  const owners = new Set(items.flatMap((item) => sessionOf(item) ?? []));
  const [only] = owners.size === 1 ? owners : [];
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    const session = sessionOf(item) ?? only;
    groups.set(session, [...(groups.get(session) ?? []), item]);
  }
  return groups;
}
