/**
 * Gemini CLI draws its box just as it draws an earlier prompt, with edges of half blocks, rules or nothing.
 * The box is the one that has the status rows and their faint divider above it, and no frame below it.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, textOfBox, unwrapped } from '../screen-rows';

/** `*` is YOLO mode. A search of the history shows "(r:)". */
const MARKER = /^ ([>*!]( |$)|\(r:\))/;
const PLACEHOLDER = /^ . {3}(Type your (message|shell command)|Press '(Esc|i)' for)/;
/** Between the divider and the marker are the mode, which may wrap, and the box's edge. */
const MOST_ROWS_TO_DIVIDER = 6;
const STATUS_ROWS = 3;
/** A long status runs under the hint about shortcuts, which then hides the spinner. */
const SPINNER = /^ ?[\u2800-\u28ff] |\(esc to cancel|for shortcuts\S/;
const CHOICE = /● \d+\. |Enter to submit|authentication method/;
const PICKER = /Esc to close/;

function read({ lines, strongLines }: ScreenView): InputArea {
  const first = lines.findLastIndex((line) => MARKER.test(line));
  const divider = lines.findLastIndex((line, row) => /^─{10}/.test(line) && strongLines[row] === '');
  const below = lines.slice(first + 1);
  if (below.some((line) => /^ ?[│╰]/.test(line))) return asksToChoose(below) ? DIALOG : OTHER;
  const marker = lines[first]?.[1];
  const end = endOfBox(lines, first);
  // In a low panel, a tall text pushes the divider off the screen.
  const isLast = divider >= 0 || lines.slice(end).filter((line) => /\p{L}/u.test(line)).length <= 2;
  if (first <= divider || first - divider > MOST_ROWS_TO_DIVIDER || !isLast || marker === '(') return OTHER;

  const status = lines.filter((_, row) => row < divider && row >= divider - STATUS_ROWS);
  const lastEntry = lastRowBefore(
    lines,
    divider,
    (line) => /^[^\s?]/.test(line) && !line.startsWith('Press'),
  );
  // A setting keeps the box on the screen under a dialog.
  if (/Awaiting approval/.test(unwrapped(status))) return DIALOG;
  return areaOf({
    text: PLACEHOLDER.test(lines[first] ?? '') ? '' : textOfBox(lines.slice(first, end), 3),
    isShell: marker === '!',
    isBusy: status.some((line) => SPINNER.test(line)),
    cutShort: cutShortAt(lines[lastEntry] ?? ''),
  });
}

function asksToChoose(rows: readonly string[]): boolean {
  const frame = unwrapped(rows.filter((line) => /^ ?│/.test(line)));
  return CHOICE.test(frame) && !PICKER.test(frame);
}

function endOfBox(lines: readonly string[], first: number): number {
  const outside = lines.findIndex((line, row) => row > first && /^ ?\S/.test(line));
  if (outside < 0) return lines.length;
  return /^[▀─]/.test(lines[outside] ?? '') ? outside : lastRowBefore(lines, outside, (line) => line === '');
}

function cutShortAt(entry: string): CutShort | undefined {
  if (/^ℹ +Request cancelled/.test(entry)) return 'interrupted';
  return /^(✕|ℹ +This request failed)/.test(entry) ? 'failed' : undefined;
}

export const screen: ScreenReader = { read, foldedPaste: /\[Pasted Text: \d+ (?:lines|chars)(?: #\d+)?\]/ };
