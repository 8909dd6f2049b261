/** What an agent's dialog asks, as one line for the user. Nothing is decided by it. */
import { redactFragments } from '../base/secrets';

/** A match of the pattern in a dialog's rows, and the question for it, in which `$1` is the first group. */
export type DialogPhrase = readonly [pattern: RegExp, question: string];

const QUESTION_LENGTH = 300;
/** A question further above its choices than this belongs to the conversation. */
const ROWS_ABOVE_CHOICES = 12;
const FIRST_CHOICE = /^([❯›>●] )?1\. /;
const SELECTED_CHOICE = /^[❯›→] (?!Edit )|^Allow once|^>$/;
const TOP_EDGE = /^[─▔╭┌][─▔]{2}/;
const ASKS = /^(?!\? )(.*?\p{L}.*?\?)(?: |$)/u;

const COMMON_PHRASES: readonly DialogPhrase[] = [
  [/^\$ (.+)/m, 'Run $1?'],
  [/^(?:\d\. |[❯›→●] (?:\d\. )?)?(?:Trust (?:this |parent )?folder|Do not trust)/m, 'Trust this folder?'],
  [/\bSign in with |login method|authentication method/, 'Sign in'],
];

/** A row without its frame, and without a side bar or a scroll bar that is set off by a gap. */
const wordsOf = (line: string): string => line.replace(/^[\s│┃]+/, '').replace(/(\s{4}.*|[\s│┃█]+)$/, '');

/** `phrases` are the agent's own, and come first. A screen wraps and cuts tokens, so their pieces are redacted. */
export function questionOn(
  lines: readonly string[],
  phrases: readonly DialogPhrase[] = [],
): string | undefined {
  const rows = lines.map((line) => wordsOf(line.slice(0, 2 * QUESTION_LENGTH)));
  const numbered = rows.findLastIndex((row) => FIRST_CHOICE.test(row));
  const selected = rows.findLastIndex((row) => SELECTED_CHOICE.test(row) && !/^. \d\. /.test(row));
  const choices = [numbered, selected].find((row) => row >= 0) ?? rows.findLastIndex(Boolean);
  const edge = lines.findLastIndex((line, row) => row < choices && TOP_EDGE.test(line.trimStart()));
  const top = Math.max(edge + 1, choices - ROWS_ABOVE_CHOICES);

  const dialog = rows.slice(top).filter(Boolean).join('\n');
  for (const [pattern, question] of [...phrases, ...COMMON_PHRASES]) {
    const match = pattern.exec(dialog);
    if (match) return question.replace('$1', () => redactFragments(match[1]?.replaceAll('\n', ' ') ?? ''));
  }
  return lastQuestionIn(rows.slice(top, choices));
}

function lastQuestionIn(rows: readonly string[]): string | undefined {
  const end = rows.findLastIndex((row) => ASKS.test(row) || /^\S+\?$/.test(row));
  // A narrow terminal wraps the sentence, which began on the last row with a capital.
  const start = rows.findLastIndex(
    (row, index) => index <= end && (/^\p{Lu}/u.test(row) || !rows[index - 1]),
  );
  const question = ASKS.exec(redactFragments(rows.slice(start, end + 1).join(' ')))?.[1];
  // A side bar has room for about five words.
  return question?.replace(/^(?:Do you want|Would you like) to (.)/, (_, first: string) =>
    first.toUpperCase(),
  );
}
