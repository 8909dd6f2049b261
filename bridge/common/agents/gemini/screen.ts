/**
 * Gemini CLI draws its box just as it draws an earlier prompt, with edges of half blocks, rules or nothing.
 * The box is the one that has the faint divider of the status rows above it, or no more than the footer below it.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, paragraphAt, textOfBox, unwrapped } from '../screen-rows';
import { troubleFrom, type Trouble } from '../trouble';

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
/** The hint about shortcuts can hide the start of these, and a narrow screen their end. */
const RETRIES = [
  [/eached\. Cooling down/, 'Rate limit reached'],
  [/a bit longer, we're|Trying to reach \S+ \(|\(Attempt \d+\/\d+\)/, undefined],
] as const;
const FAILED = /^ℹ +This request failed/;

const startsEntry = (line: string): boolean => /^ ?[ℹ✕✦▀╰]/.test(line);
const isFramed = (line: string): boolean => /^ ?[│╰]/.test(line);

function read(screen: ScreenView): InputArea {
  const { lines } = screen;
  const first = lines.findLastIndex((line) => MARKER.test(line));
  const below = lines.slice(first + 1);
  if (below.some(isFramed)) return asksToChoose(below) ? DIALOG : OTHER;
  const marker = lines[first]?.[1];
  if (marker === undefined || marker === '(') return OTHER;

  const end = endOfBox(lines, first);
  const { above, hasDivider } = aboveBox(screen, first);
  // Its focus mode has no divider, and in a low panel a tall text pushes it off the screen.
  if (!hasDivider && !isFooter(lines.slice(end + 1))) return OTHER;

  const lastEntry = above.findLastIndex(startsEntry);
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

/** The conversation and the status rows, over the box that starts at `first`. */
function aboveBox({ lines, strongLines }: ScreenView, first: number) {
  const divider = lines.findLastIndex((line, row) => /^─{10}/.test(line) && strongLines[row] === '');
  const hasDivider = divider >= 0 && divider < first && first - divider <= MOST_ROWS_TO_DIVIDER;
  return { above: lines.slice(0, Math.max(0, hasDivider ? divider : first - 1)), hasDivider };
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
  return entry.startsWith('✕') || FAILED.test(entry) ? 'failed' : undefined;
}

function readTrouble(screen: ScreenView, { kind } = read(screen)): Trouble | undefined {
  if (kind === 'other') return undefined;
  if (kind === 'dialog') return troubleInDialog(screen.lines);
  const { above } = aboveBox(
    screen,
    screen.lines.findLastIndex((line) => MARKER.test(line)),
  );
  if (kind !== 'busy') return errorIn(above);
  const status = above.slice(-STATUS_ROWS).find((line) => SPINNER.test(line)) ?? '';
  const retry = RETRIES.find(([sign]) => sign.test(status));
  return retry && troubleFrom(retry[1], true);
}

/** Only the dialog about a model that cannot be used ends with this choice. */
function troubleInDialog(lines: readonly string[]): Trouble | undefined {
  const end = lines.findLastIndex(isFramed) + 1;
  const frame = unwrapped(lines.slice(lastRowBefore(lines, end, (line) => !isFramed(line)) + 1, end));
  if (!/\d\. Stop ╰─*╯$/.test(frame)) return undefined;
  return troubleFrom(frame.split(/ \/[a-z]|● \d\./)[0], false);
}

/** In a low panel, the error is off the screen and only the notice after it shows. */
function errorIn(above: readonly string[]): Trouble | undefined {
  const last = above.findLastIndex(startsEntry);
  const hasNotice = FAILED.test(above[last] ?? '');
  const start = hasNotice ? lastRowBefore(above, last, startsEntry) : last;
  const entry = paragraphAt(above, start, (line) => /^ {2}\S/.test(line));
  if (entry.startsWith('✕ [API Error:')) return troubleFrom(entry.slice(2).replace(/^\[(.*)\]/, '$1'), false);
  return hasNotice ? troubleFrom(undefined, false) : undefined;
}

export const screen: ScreenReader = {
  // It takes Enter for a line break until a timer and a further render have followed the paste.
  enterDelayMs: 150,
  read,
  readTrouble,
  dialogPhrases: [
    [/^\? Shell +(.+?)(?: \[.*)?$/m, 'Run $1?'],
    [/^\? WriteFile +Writing to (.+)$/m, 'Edit $1?'],
  ],
  awaitsConversation: ({ lines }, commandLine) =>
    commandLine.some((word) => /^(-r|--resume)(=|$)/.test(word)) &&
    !lines.some((line) => /^ ?[✦ℹ✕]/.test(line)),
  foldedPaste: /\[Pasted Text: \d+ (?:lines|chars)(?: #\d+)?\]/,
};
