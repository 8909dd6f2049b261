/**
 * Codex's box lies between two rules or, where the terminal names its colours, between two blank rows. Its marker
 * is the last thing at the left edge, and so is that of a list's selected row: only the footer tells them apart.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import {
  areaOf,
  DIALOG,
  lastRowBefore,
  lastWords,
  OTHER,
  paragraphAt,
  textOfBox,
  unwrapped,
} from '../screen-rows';
import { troubleFrom, type Trouble } from '../trouble';

const isRule = (line: string): boolean => /^─{10}/.test(line);
const startsEntry = (line: string): boolean => /^\S/.test(line) && !isRule(line);
/** In the last row, these say that a list, a search or a view has the keys. */
const KEYS_ELSEWHERE = /\benter\b(?!\/esc)|\besc (to )?(back|cancel|skip|exit)|i-search|^ *Find\b/i;
const DIALOG_KEYS = /enter (to )?(confirm|continue|submit)|\d\. No\b/;
const TIMER = /\((\d+[hms] ?)+[•…]/;
const RETRY = /^([•◦] )?Reconnecting\.\.\./;

function read(screen: ScreenView): InputArea {
  const { lines, strongLines } = screen;
  const first = lines.findLastIndex(startsEntry);
  // The marker of an earlier prompt is faint, as is that of a box which takes no input.
  const end = /^[›!]( |$)/.test(strongLines[first] ?? '') ? endOfBox(lines, first) : undefined;
  const footer = end === undefined ? [] : lines.slice(end).filter((line) => line !== '');
  if (end === undefined || KEYS_ELSEWHERE.test(footer.at(-1) ?? ''))
    return DIALOG_KEYS.test(lastWords(lines, 2)) ? DIALOG : OTHER;

  const lastEntry = lastRowBefore(lines, first, startsEntry);
  return areaOf({
    text: textOfBox(strongLines.slice(first, end), 2),
    isShell: lines[first]?.startsWith('!') ?? false,
    // While text streams, the footer's hint takes the place of the status row.
    isBusy: showsStatusRow(screen, lastEntry) || unwrapped(footer).includes('esc to interrupt'),
    cutShort: cutShortAbove(lines, first),
  });
}

/** The row after the text of the box that starts at `first`. */
function endOfBox(lines: readonly string[], first: number): number | undefined {
  const edge = lines[first - 1] ?? '';
  if (isRule(edge)) {
    const rule = lines.findLastIndex(isRule);
    return rule > first ? rule : undefined;
  }
  if (edge !== '') return undefined;
  const last = lines.findLastIndex((line) => line !== '');
  const gap = lastRowBefore(lines, last, (line) => line === '');
  // A tall text pushes the footer off the screen, and leaves only the box's own blank row below it.
  const fillsScreen = last === lines.length - 2 && !lines.slice(gap).some((line) => line.includes(' · '));
  if (fillsScreen) return last + 1;
  return gap > first ? gap : undefined;
}

/** A reply can hold the words of the status row, but not its faint timer. A long heading cuts the timer off. */
function showsStatusRow({ lines, strongLines }: ScreenView, lastEntry: number): boolean {
  const hasTimer = (line: string, row: number): boolean =>
    startsEntry(line) && TIMER.test(line) && !TIMER.test(strongLines[row] ?? '');
  const heading = lines[lastEntry] ?? '';
  const isSpinning = heading.startsWith('◦') || strongLines[lastEntry]?.startsWith('•') === true;
  return lines.some(hasTimer) || (isSpinning && heading.endsWith('…'));
}

/** A notice's later rows start at the left edge too, so it is found by the last row with a known marker. */
const markedRowAbove = (lines: readonly string[], box: number): number =>
  lastRowBefore(lines, box, (line) => /^[■•◦›] /.test(line));

function cutShortAbove(lines: readonly string[], box: number): CutShort | undefined {
  const entry = lines[markedRowAbove(lines, box)] ?? '';
  if (!entry.startsWith('■')) return undefined;
  return entry.includes('interrupted') ? 'interrupted' : 'failed';
}

function readTrouble(screen: ScreenView, { kind } = read(screen)): Trouble | undefined {
  const { lines, strongLines } = screen;
  if (kind === 'dialog' || kind === 'other') return undefined;
  const box = lines.findLastIndex(startsEntry);
  if (kind !== 'busy') {
    if (cutShortAbove(lines, box) !== 'failed') return undefined;
    return troubleFrom(paragraphAt(lines, markedRowAbove(lines, box), startsEntry).slice(2), false);
  }
  // The cause below the heading is faint, as no reply is.
  const status = lines.findLastIndex((line) => RETRY.test(line));
  const hasCause = lines[status + 1]?.startsWith('  └') === true && strongLines[status + 1] === '';
  if (status < 0 || !hasCause) return undefined;
  return troubleFrom(paragraphAt(lines, status + 1, (line) => /^ {4}\S/.test(line)).slice(2), true);
}

export const screen: ScreenReader = {
  read,
  readTrouble,
  dialogPhrases: [
    [/^Hooks need review$/m, 'Trust the new hooks?'],
    [/^Destination: (?:.*[\\/])?(.+\.\w+)$/m, 'Edit $1?'],
  ],
  foldedPaste: /\[Pasted Content \d+ chars\](?: #\d+)?/,
  outlastsSignal: true,
};
