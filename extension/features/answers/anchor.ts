import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';

const CONTEXT_LINES = 3;
/** Of a long range, only this many lines at each end are looked for. */
const END_LINES = 12;
const BLANK = 0;

const marks = z.array(z.number());

/** Lines of a file, and what they and their neighbours looked like. It holds checksums, so no secret. */
export const anchorSchema = z.object({
  /** Counted from 0, and inclusive. */
  first: z.number(),
  last: z.number(),
  above: marks,
  head: marks,
  tail: marks,
  below: marks,
});
export type Anchor = z.infer<typeof anchorSchema>;

/** A checksum of each line. Indentation plays no part. */
export const marksOf = (text: string): number[] => text.split('\n').map((line) => crc32(line.trim()));

export function anchorAt(lines: readonly number[], from: number, to: number): Anchor {
  const first = Math.max(0, Math.min(from, lines.length - 1));
  const last = Math.max(first, Math.min(to, lines.length - 1));
  const own = lines.slice(first, last + 1);
  return {
    ...{ first, last, head: own.slice(0, END_LINES), tail: own.slice(-END_LINES) },
    above: lines.slice(Math.max(0, first - CONTEXT_LINES), first),
    below: lines.slice(last + 1, last + 1 + CONTEXT_LINES),
  };
}

/** For lines of which only the text is known. */
export function anchorOfText(text: string, first: number): Anchor {
  const lines = marksOf(text.replace(/\r?\n$/, ''));
  return { ...anchorAt(lines, 0, lines.length - 1), first, last: first + lines.length - 1 };
}

/** The edge between two lines that best has `before` above it and `after` below. Of equals, the nearest wins. */
function findEdge(
  lines: readonly number[],
  before: readonly number[],
  after: readonly number[],
  near: number,
  from: number,
) {
  // The lines next to the edge count most, so that an edit among the others does not move it.
  const fit = (wanted: readonly number[], at: (distance: number) => number): number =>
    wanted.reduce(
      (sum, mark, distance) =>
        sum + (lines[at(distance)] === mark ? (mark === BLANK ? 0.1 : 1) / (distance + 2) : 0),
      0,
    );
  const upwards = before.toReversed();
  let best = { edge: Math.max(from, near), score: 0.06 };
  for (let edge = from; edge <= lines.length; edge++) {
    const score = fit(upwards, (distance) => edge - 1 - distance) + fit(after, (distance) => edge + distance);
    const isNearer = Math.abs(edge - near) < Math.abs(best.edge - near);
    if (score > best.score + 1e-9 || (score > best.score - 1e-9 && isNearer)) best = { edge, score };
  }
  return best.edge;
}

/** Finds the lines again in a file that has changed. Where they have been rewritten, their neighbours tell. */
export function relocate(anchor: Anchor, lines: readonly number[]): Anchor {
  const { first, last, above, head, tail, below } = anchor;
  // A range that is still whole wins over its neighbours, from which new lines may part it.
  const standsAt = (wanted: readonly number[], start: number): boolean =>
    wanted.every((mark, index) => lines[start + index] === mark);
  const starts = head.some((mark) => mark !== BLANK)
    ? lines.flatMap((_, start) =>
        standsAt(head, start) && standsAt(tail, start + last - first + 1 - tail.length) ? start : [],
      )
    : [];
  const [only] = starts;
  if (only !== undefined && starts.length === 1 && head.length > 1)
    return anchorAt(lines, only, only + last - first);
  const start = findEdge(lines, above, [...head, ...(head.length < END_LINES ? below : [])], first, 0);
  const end = findEdge(lines, tail, below, start + last - first + 1, start);
  // An end that is found far off is a likeness by chance.
  const isPlausible = end - start <= 3 * (last - first + 1) + 50;
  return anchorAt(lines, start, isPlausible ? end - 1 : start + last - first);
}

/** The same after an edit that replaced lines `from` to `to`, and added `gained` lines. Undefined if it must be searched. */
export function shifted(anchor: Anchor, from: number, to: number, gained: number): Anchor | undefined {
  const { first, last } = anchor;
  if (from > last) return anchor;
  if (to < first) return { ...anchor, first: first + gained, last: last + gained };
  return from >= first && to <= last && (gained === 0 || from > first)
    ? { ...anchor, last: last + gained }
    : undefined;
}
