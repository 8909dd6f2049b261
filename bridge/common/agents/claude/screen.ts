/**
 * Claude Code's box lies between two rules. Only those, the box's marker and the first row of each entry in the
 * conversation start at the left edge, so no reply or draft can pass for one of them.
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

const startsAtEdge = (line: string): boolean => /^\S/.test(line);
const isRule = (line: string): boolean => /^─{3}.*─$/.test(line);
/** The top rule of a box that is too low for its text, and so shows no marker. */
const SCROLLED = /↑ \d+ more/;
/** A search, the agents view or a selected item of the footer has the keys, though the box still shows. */
const KEYS_ELSEWHERE =
  /^ *(search prompts|no matching prompt)|(^ *|· )enter( to (create|return|open|view)|[a-z ]*…$)/i;
/** A turn that is over leaves a row like "✻ Worked for 3s", which may be cut off with an ellipsis too. */
const SPINNER = /^[·✢✳✶✻✽*] (?!\S+ for \d).*(…|retrying)/i;
/** While text streams, there is no spinner. A narrow footer cuts this hint off. */
const BUSY_HINT = /(^ *|· )esc( to interrupt|[a-z ]*…$)/;
const DIALOG_KEYS = /tab to amend|enter to (confirm|select|submit)/i;
const DIALOG_WORDS = /❯ \d\. (Yes|No)\b|Select login method/;
const RETRY = /^[·✢✳✶✻✽*] (.+?) · retrying( in |…|,)/i;
const NOTICE = /^(∷| {2}⎿)\s/;
const ERROR =
  /^(API Error|Please run \/login|Invalid API key|Request timed out|Credit balance|Usage limit reached|You['’]ve hit your|You['’]re out of)/;
const LIMIT_MENU = /^What do you want to do\? .*\d\. Stop and wait for limit to reset/;

/** The rows of the box's two rules. With no box, `bottom` is where a panel begins. */
function findBox(lines: readonly string[]): { top?: number; bottom: number } {
  const bottom = lines.findLastIndex(startsAtEdge);
  const above = lastRowBefore(lines, bottom, startsAtEdge);
  const hasMarker = /^[❯!](\s|$)/.test(lines[above] ?? '');
  const top = hasMarker ? above - 1 : above;
  // A session's name can fill all of the top rule but its end.
  const topRule = lines[top] ?? '';
  const isBox = isRule(lines[bottom] ?? '') && topRule.endsWith('─') && (hasMarker || SCROLLED.test(topRule));
  return isBox ? { top, bottom } : { bottom };
}

const entryBefore = (lines: readonly string[], end: number): readonly string[] =>
  lines.slice(Math.max(0, lastRowBefore(lines, end, startsAtEdge)), end);

function read({ lines, strongLines }: ScreenView): InputArea {
  const { top, bottom } = findBox(lines);
  if (top === undefined) return withoutBox(lines, bottom);

  const footer = lines.slice(bottom + 1);
  // The box of the agents view, which starts new sessions, has faint rules.
  if (strongLines[bottom] === '' || footer.some((line) => KEYS_ELSEWHERE.test(line))) return OTHER;
  const lastEntry = entryBefore(lines, top);
  return areaOf({
    text: textOfBox(strongLines.slice(top + 1, bottom), 2),
    isShell: lines[top + 1]?.startsWith('!') ?? false,
    isBusy: SPINNER.test(lastEntry[0] ?? '') || footer.some((line) => BUSY_HINT.test(line)),
    cutShort: cutShortIn(lastEntry),
  });
}

function withoutBox(lines: readonly string[], lastAtEdge: number): InputArea {
  const panel = lines.slice(lastAtEdge + 1);
  return DIALOG_KEYS.test(lastWords(panel, 2)) || DIALOG_WORDS.test(unwrapped(panel)) ? DIALOG : OTHER;
}

function cutShortIn(entry: readonly string[]): CutShort | undefined {
  if (/^(Interrupted|User rejected)/.test(lastNotice(entry))) return 'interrupted';
  return errorIn(entry) === undefined ? undefined : 'failed';
}

/** Hints at the right edge are no part of it. */
function lastNotice(entry: readonly string[]): string {
  const start = entry.findLastIndex((line) => NOTICE.test(line));
  return paragraphAt(entry, start, (line) => /^ {2,5}\S/.test(line)).slice(2);
}

/** What a command of the user's prints has a notice's marker too. */
function errorIn(entry: readonly string[]): string | undefined {
  const notice = lastNotice(entry);
  return ERROR.test(notice) && !entry[0]?.startsWith('!') ? notice : undefined;
}

function readTrouble(screen: ScreenView, { kind } = read(screen)): Trouble | undefined {
  const { top, bottom } = findBox(screen.lines);
  const entry = entryBefore(screen.lines, top ?? bottom);
  if (top === undefined)
    return LIMIT_MENU.test(unwrapped(screen.lines.slice(bottom + 1)))
      ? troubleFrom(errorIn(entry), false, 429)
      : undefined;
  const retry = RETRY.exec(unwrapped(entry.slice(0, 2)))?.[1];
  // Its first two retries do not say why.
  if (retry !== undefined) return troubleFrom(retry === 'API error' ? undefined : retry, true);
  const error = kind === 'busy' ? undefined : errorIn(entry);
  return error === undefined ? undefined : troubleFrom(error, false);
}

export const screen: ScreenReader = {
  read,
  readTrouble,
  dialogPhrases: [
    [/^(?:Bash command|Run shell command)\n(?:.*\n)?╌+\n([^╌]+)\n╌/m, 'Run $1?'],
    [/^(.+) Tool: \(MCP\)$/m, 'Use $1?'],
  ],
  foldedPaste: /\[Pasted text #\d+(?: \+\d+ lines?)?\]/,
};
