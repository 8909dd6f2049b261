/**
 * pi's box is bare text between two rules, and the upper one holds the spinner. A picker or a dialog takes its place
 * between rules of the same kind, and the user's own shell commands have them too. Extensions can replace the footer.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, lastWords, OTHER, textOfBox, unwrapped } from '../screen-rows';
import { troubleFrom, type Trouble } from '../trouble';

const HIDDEN_ROWS = / [↑↓] \d+ more /;
const SPINNER = /^ ?([\u2801-\u28ff]( |$)|(\S+ )?Working\b)/;
/** Under a custom editor, and for the user's own shell command, the spinner has a row of its own. */
const SPINNER_ROW = /^ ?[\u2801-\u28ff] \S/;
const USUAL_FOOTER = /[%?]\/[\d.]+[kM]?\b/;
const DIALOG_KEYS = /↑↓ (to )?navigate|enter submit|to submit\b/i;
const PICKER_KEYS = /\besc(ape)?\b.*\b(cancel|close|back)\b/i;
/** While it fetches its search tools, Enter leaves the text in the box. */
const STARTING = /^ ?\w+ not found\. Downloading\.\.\.$/;
/** The frame of the search, which is laid over the conversation and takes the keys. */
const SEARCH = /└─* ↑ .*↓ .*─┘/;
const SCROLLED_UP = '↓ Jump to latest';
const INTERRUPTED = /^(Operation aborted|Aborted after \d+ retry|Error: Retry failed .*: Retry cancelled$)/;
const BUG_HINT = / If this looks like a pi bug.*/;

interface Box {
  /** The rows over it, without the scroll bar. */
  readonly above: readonly string[];
  /** What its upper rule says, other than how many rows are hidden. */
  readonly label: string;
  readonly rows: readonly string[];
  readonly colour?: number;
}

const labelOf = (rule: string): string => rule.replace(HIDDEN_ROWS, '').replaceAll('─', '').trim();

function boxOn({ lines, leftColours }: ScreenView): Box | undefined {
  // A rule that the user has typed is at least one column short.
  const width = Math.max(...lines.map((line) => (line.startsWith('──') ? line.length : 1)));
  const isRule = (line: string): boolean => line.startsWith('──') && line.length === width;
  const bottom = lines.findLastIndex(isRule);
  const top = lastRowBefore(lines, bottom, isRule);
  const [rows, footer] = [lines.slice(top + 1, bottom), unwrapped(lines.slice(bottom + 1))];
  if (top < 0 || rows.length === 0 || footer === '' || labelOf(lines[bottom] ?? '') !== '') return undefined;
  // A picker that is too tall loses its lower rule, and leaves one row of the conversation.
  if (top <= 1 && lines.at(-1) !== '' && !USUAL_FOOTER.test(footer)) return undefined;
  if (rows.length > Math.max(5, lines.length * 0.3) || leftColours?.[top] !== leftColours?.[bottom])
    return undefined;
  const rule = lines[top] ?? '';
  if (labelOf(rule) === '' && !HIDDEN_ROWS.test(rule) && isPanel(rows)) return undefined;
  const above = lines.slice(0, top).map((line) => line.replace(/[│┃]$/, '').trimEnd());
  return { above, label: labelOf(rule), rows, colour: leftColours?.[top] };
}

/** A panel starts with a margin or ends with its keys. The tree has rules around its heading too. */
function isPanel(rows: readonly string[]): boolean {
  const filled = rows.filter((row) => row !== '');
  if (filled.length === 0) return false;
  const hasKeys = filled.at(-1)?.startsWith(' ') === true && PICKER_KEYS.test(lastWords(rows, 2));
  return /^( +Session Tree)?$/.test(rows[0] ?? '') || (rows.length > 2 && hasKeys);
}

const lastRows = ({ above }: Box, count: number): string[] => above.filter((row) => row !== '').slice(-count);

/** The last paragraph of the conversation as one line, unless its end is out of sight. */
function lastWordsOf({ above }: Box): string {
  const end = above.findLastIndex((row) => row !== '' && !SPINNER_ROW.test(row)) + 1;
  const rows = above.slice(lastRowBefore(above, end, (row) => row === '') + 1, end);
  const words = unwrapped(rows);
  return words.includes(SCROLLED_UP) || /^ {2}/.test(rows[0] ?? '') ? '' : words.replace(BUG_HINT, '');
}

function cutShortBy(words: string): CutShort | undefined {
  if (INTERRUPTED.test(words)) return 'interrupted';
  return words.startsWith('Error: ') ? 'failed' : undefined;
}

/** The rules' bluish green is all that tells of shell mode once the `!` has scrolled out of the box. */
function isGreen(colour = 0): boolean {
  const [red, green, blue] = [colour >> 16, (colour >> 8) & 255, colour & 255];
  return green > red + 40 && green > blue + 20 && blue > red;
}

const statusOf = (box: Box): string | undefined =>
  SPINNER.test(box.label) ? box.label : lastRows(box, 4).find((row) => SPINNER_ROW.test(row));

function read(view: ScreenView): InputArea {
  const box = boxOn(view);
  if (!box) return DIALOG_KEYS.test(lastWords(view.lines, 6)) ? DIALOG : OTHER;
  const isBusy = statusOf(box) !== undefined;
  const isCovered = box.above.some((row) => SEARCH.test(row));
  if (isCovered || (!isBusy && box.label !== '') || STARTING.test(lastRows(box, 1)[0] ?? '')) return OTHER;
  const text = textOfBox(box.rows, 0);
  const isScrolled = HIDDEN_ROWS.test(view.lines[box.above.length] ?? '');
  const isShell = isScrolled ? isGreen(box.colour) : text.startsWith('!');
  return areaOf({ text, isBusy, isShell, cutShort: cutShortBy(lastWordsOf(box)) });
}

function readTrouble(view: ScreenView): Trouble | undefined {
  const box = boxOn(view);
  if (!box) return undefined;
  const [words, status] = [lastWordsOf(box), statusOf(box)];
  const error = cutShortBy(words) === 'failed' ? words.replace(/^Error: /, '') : undefined;
  // An attempt shows the usual spinner, under the error that it follows.
  const isRetrying = status !== undefined;
  return error !== undefined || status?.includes('Retrying (') ? troubleFrom(error, isRetrying) : undefined;
}

export const screen: ScreenReader = {
  read,
  readTrouble,
  dialogPhrases: [[/^Run this command\?\n(?!→)(.+)/m, 'Run $1?']],
  foldedPaste: /\[paste #\d+ (\+\d+ lines|\d+ chars)\]/,
};
