/**
 * Gemini CLI draws its box just as it draws an earlier prompt, with edges of half blocks, rules or nothing.
 * The box is the one that has the faint divider of the status rows above it, or no more than the footer below it.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, textOfBox, unwrapped } from '../screen-rows';

/** `*` is YOLO mode. A search of the history shows "(r:)". */
const MARKER = /^ ([>*!]( |$)|\(r:\))/;
const PLACEHOLDER = /^ . {3}(Type your (message|shell command)|Press '(Esc|i)' for)/;
/** Between the divider and the marker are the mode, which may wrap, and the box's edge. */
const MOST_ROWS_TO_DIVIDER = 6;
const [STATUS_ROWS, FOOTER_ROWS] = [2, 2];
/**
 * A long status runs under the hint about shortcuts, which then hides the spinner. "Executing Hooks: " stays for
 * 3 s after a turn, and with no spinner before it the hint covers one letter more.
 */
const SPINNER = /^ ?[\u2800-\u28ff] |\(esc to cancel|for shortcuts(?!ks?: )\S/;
const CHOICE = /● \d+\. |\d\. No, suggest|Enter to (submit|select ·)|authentication method/;

const isFramed = (line: string): boolean => /^ ?[│╰]/.test(line);

function read({ lines, strongLines }: ScreenView): InputArea {
  const first = lines.findLastIndex((line) => MARKER.test(line));
  const below = lines.slice(first + 1);
  if (below.some(isFramed)) return asksToChoose(below) ? DIALOG : OTHER;
  const marker = lines[first]?.[1];
  if (marker === undefined || marker === '(') return OTHER;

  const end = endOfBox(lines, first);
  const divider = lines.findLastIndex((line, row) => /^─{10}/.test(line) && strongLines[row] === '');
  const hasDivider = divider >= 0 && divider < first && first - divider <= MOST_ROWS_TO_DIVIDER;
  // Its focus mode has no divider, and in a low panel a tall text pushes it off the screen.
  if (!hasDivider && !isFooter(lines.slice(end + 1))) return OTHER;

  const above = lines.slice(0, Math.max(0, hasDivider ? divider : first - 1));
  const lastEntry = above.findLastIndex((line) => /^ ?[ℹ✕✦▀╰]/.test(line));
  // A setting keeps the box on the screen under a dialog.
  const frame = above.slice(
    lastRowBefore(above, lastEntry + 1, (line) => !isFramed(line)) + 1,
    lastEntry + 1,
  );
  if (asksToChoose(frame) || above.slice(-STATUS_ROWS).some((line) => line.includes('Awaiting approval')))
    return DIALOG;
  return areaOf({
    text: PLACEHOLDER.test(lines[first] ?? '') ? '' : textOfBox(lines.slice(first, end), 3),
    isShell: marker === '!',
    isBusy: above.slice(-STATUS_ROWS).some((line) => SPINNER.test(line)),
    cutShort: cutShortAt(above[lastEntry] ?? ''),
  });
}

function asksToChoose(rows: readonly string[]): boolean {
  const frame = unwrapped(rows.filter(isFramed));
  return CHOICE.test(frame) && !frame.includes('Esc to close');
}

function isFooter(rows: readonly string[]): boolean {
  const written = rows.filter((line) => line !== '');
  return written.length <= FOOTER_ROWS && written.every((line) => line.startsWith(' '));
}

/** The row of the lower edge of the box that starts at `first`. */
function endOfBox(lines: readonly string[], first: number): number {
  const outside = lines.findIndex((line, row) => row > first && /^ ?\S/.test(line));
  if (outside < 0) return lines.length;
  if (/^[▀─]/.test(lines[outside] ?? '')) return outside;
  return Math.max(
    first + 1,
    lastRowBefore(lines, outside, (line) => line === ''),
  );
}

function cutShortAt(entry: string): CutShort | undefined {
  if (/^ℹ +Request cancelled/.test(entry)) return 'interrupted';
  return /^(✕|ℹ +This request failed)/.test(entry) ? 'failed' : undefined;
}

export const screen: ScreenReader = {
  // It takes Enter for a line break until a timer and a further render have followed the paste.
  enterDelayMs: 150,
  read,
  awaitsConversation: ({ lines }, commandLine) =>
    commandLine.some((word) => /^(-r|--resume)(=|$)/.test(word)) &&
    !lines.some((line) => /^ ?[✦ℹ✕]/.test(line)),
  foldedPaste: /\[Pasted Text: \d+ (?:lines|chars)(?: #\d+)?\]/,
};
