/** What the agents' screen readers have in common. */
import type { CutShort, InputArea } from './screen';

export const OTHER: InputArea = { kind: 'other' };
export const DIALOG: InputArea = { kind: 'dialog' };

/** The last row before `end` that passes the test, or -1. */
export function lastRowBefore(
  lines: readonly string[],
  end: number,
  test: (line: string) => boolean,
): number {
  return lines.findLastIndex((line, row) => row < end && test(line));
}

/** Rows as one line with single spaces, so that a phrase is found wherever it was wrapped. */
export const unwrapped = (rows: readonly string[]): string =>
  rows
    .join(' ')
    // A lone space is left alone, which saves a match for every word.
    .replace(/[\s│┃]{2,}|[^\S ]|[│┃]/g, ' ')
    .trim();

/** The last `count` rows that hold words, unwrapped. A dialog names its keys there. */
export const lastWords = (lines: readonly string[], count: number): string =>
  unwrapped(lines.filter((line) => /\p{L}/u.test(line)).slice(-count));

/** The row `start` and those after it for as long as they go on with it, unwrapped. */
export function paragraphAt(
  lines: readonly string[],
  start: number,
  goesOn: (line: string) => boolean,
): string {
  if (start < 0) return '';
  const end = lines.findIndex((line, row) => row > start && !goesOn(line));
  return unwrapped(lines.slice(start, end < 0 ? undefined : end));
}

/** The text of a box's rows, less the `margin` columns that hold its marker. */
export const textOfBox = (rows: readonly string[], margin: number): string =>
  rows
    .map((row) => row.slice(margin).trimEnd())
    .join('\n')
    .trim();

export interface Box {
  readonly text: string;
  readonly isBusy: boolean;
  readonly isShell: boolean;
  readonly cutShort: CutShort | undefined;
}

export function areaOf({ text, isBusy, isShell, cutShort }: Box): InputArea {
  if (isBusy) return isShell ? { kind: 'busy' } : { kind: 'busy', text };
  if (isShell) return { kind: 'shell' };
  const ending = cutShort && { cutShort };
  return text === '' ? { kind: 'empty', ...ending } : { kind: 'draft', text, ...ending };
}
