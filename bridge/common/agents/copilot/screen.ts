/**
 * Copilot CLI's box has a bar at its left and edges of half blocks or, with fewer colours, a marker and two rules.
 * Its footer says whether a turn is under way.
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

const isEdge = (line: string): boolean => /^(─{10}|╻▄|╹▀)/.test(line);
const DIALOG_KEYS = /enter accept|ctrl\+d decline/;
/** Any key only closes the list of shortcuts. */
const TAKES_NO_PASTE = /-- VISUAL|any key close|\bLoading\b/;
const SHELL_MODE = /(^|· )Shell\b/;
const SPINNER = /^ (?:-- [A-Z]+ -- · )?[●◉◎○∙](?: |$)(.*)/;
/** While only a background command runs, it looks busy but answers a prompt at once. */
const BACKGROUND = 'Waiting for background';
/** It shows nothing while it waits out a rate limit. */
const RETRY = /^● (Request failed due to .*)\. Retrying\.\.\.$/;

const startsEntry = (line: string): boolean => /^ {1,2}[●✗!$❯] /.test(line);

function read({ lines, leftColours }: ScreenView): InputArea {
  const bottom = lines.findLastIndex(isEdge);
  const top = lastRowBefore(lines, bottom, isEdge);
  const footer = lines.slice(bottom + 1).filter((line) => line !== '');
  if (footer.some((line) => /^[│╰]/.test(line))) return /❯ \d+\. /.test(unwrapped(footer)) ? DIALOG : OTHER;
  // A question lies between rules too, and opens a box of its own for a typed answer.
  const hasQuestion = footer.length === 0 && DIALOG_KEYS.test(lastWords(lines, 6));
  if (hasQuestion) return DIALOG;
  const rows = lines.slice(top + 1, bottom);
  if (top < 0 || footer.length === 0 || !/^[┃❯!]( |$)/.test(rows[0] ?? '')) return OTHER;
  if (TAKES_NO_PASTE.test(unwrapped(footer))) return OTHER;
  return areaOf({
    text: textOfBox(rows, 2),
    isShell:
      rows[0]?.startsWith('!') === true ||
      SHELL_MODE.test(unwrapped(footer)) ||
      isYellow(leftColours?.[top + 1]),
    isBusy: footer.some(tellsOfTurn),
    cutShort: cutShortAt(lines[lastRowBefore(lines, top, startsEntry)] ?? ''),
  });
}

function tellsOfTurn(line: string): boolean {
  const words = SPINNER.exec(line)?.[1];
  if (words === undefined) return false;
  // In a narrow footer, the hints cut the heading short.
  const heading = words.slice(0, BACKGROUND.length).replace(/ +(esc|·).*/, '');
  return !(heading.length > 1 && BACKGROUND.startsWith(heading));
}

/** The bar's colour is all that tells of shell mode while a notice takes the footer. */
function isYellow(colour = 0): boolean {
  const [red, green, blue] = [colour >> 16, (colour >> 8) & 255, colour & 255];
  return red >= green && green > blue + 40;
}

function cutShortAt(entry: string): CutShort | undefined {
  if (entry.startsWith(' ● Operation cancelled')) return 'interrupted';
  return entry.startsWith(' ✗') ? 'failed' : undefined;
}

function readTrouble(screen: ScreenView, { kind } = read(screen)): Trouble | undefined {
  const { lines } = screen;
  if (kind === 'dialog' || kind === 'other') return undefined;
  const top = lastRowBefore(lines, lines.findLastIndex(isEdge), isEdge);
  const entry = paragraphAt(lines, lastRowBefore(lines, top, startsEntry), (line) =>
    /^ {3,5}[^\s┃]/.test(line),
  );
  if (kind === 'busy') {
    const cause = RETRY.exec(entry)?.[1];
    return cause === undefined ? undefined : troubleFrom(cause, true);
  }
  // A command that has failed has the same mark.
  if (!entry.startsWith('✗') || entry.startsWith('✗ Shell')) return undefined;
  return troubleFrom(entry.slice(2).replace(/^Failed to get response .*? Last error: /, ''), false);
}

const readReceived = ({ lines }: ScreenView): string | undefined =>
  / ([\d.]{1,8} (?:[KM]i)?B)\b/.exec(unwrapped(lines.slice(lines.findLastIndex(isEdge) + 1)))?.[1];

/** In vim's normal mode it drops a paste. */
const keyBeforePaste = ({ lines }: ScreenView): string =>
  lines.slice(lines.findLastIndex(isEdge) + 1).some((line) => line.startsWith(' -- NORMAL')) ? 'i' : '';

export const screen: ScreenReader = {
  read,
  readTrouble,
  readReceived,
  dialogPhrases: [[/^╭─.*\n([^╭╰]+)\n╰.*\nDo you want to run this/m, 'Run $1?']],
  foldedPaste: /\[Paste #\d+ - [^\]]*\]/,
  keyBeforePaste,
};
