import { OPENING_WORDS } from './constants';

/** Text from an agent or a file name, made safe to print as one line of at most `length` characters. */
export function oneLine(text: string, length = Infinity): string {
  const line = text
    .slice(0, length * 8)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\s]+/gu, ' ')
    .trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
}

/**
 * Cuts the middle out of a text longer than `length`: a reply's conclusion is at its end, and so is the question
 * after pasted code. Redact first, since a secret that the cut halves no longer looks like one.
 */
export function withBothEnds(text: string, length: number, gap = '\n[…]\n'): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - gap.length) / 2);
  return (text.slice(0, half) + gap + text.slice(text.length - half)).replace(/\p{Cs}/gu, '');
}

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^<\/?\w[^>]*>$/.test(line.trim()));
}

/** One of our own messages ends with its question, after any code. Otherwise the first line says most. */
export function headlineOf(text = ''): string | undefined {
  const [first] = linesOf(text);
  const afterCode = text.slice(text.lastIndexOf('```') + 1);
  const line = (first?.includes(OPENING_WORDS) ? linesOf(afterCode).at(-1) : undefined) ?? first;
  return line?.replace(/^[#>*\s-]+|\*\*|`/g, '');
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const NAMES_SHOWN = 20;

export function listOf(names: readonly string[], limit = NAMES_SHOWN): string {
  const rest = names.length > limit ? [`${names.length - limit} more`] : [];
  return new Intl.ListFormat('en').format([...names.slice(0, limit), ...rest]);
}

const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Text from outside, as one line that the editor shows and does not act on. Notifications and prompts make
 * a link of `[a](command:b)`, and labels make an icon of `$(a)`. Neither has an escape that works in both.
 */
export function inert(text: string, length = 300): string {
  return oneLine(text, length).replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** Lines up columns. Cells cannot carry escape sequences into the user's terminal. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widthOf = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  '));
  return lines.map((line) => line.trimEnd()).join('\n');
}

/** Quotes for sh and fish alike. `$` is set apart because some agents expand variables before the shell does. */
export function shellQuote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replace(/['\\$]/g, (sign) => `'\\${sign}'`)}'`;
}
