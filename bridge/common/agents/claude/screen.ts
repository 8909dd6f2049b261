/**
 * Claude Code's box lies between two rules. Only those, the box's marker and the first row of each entry in the
 * conversation start at the left edge, so no reply or draft can pass for one of them.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, lastWords, OTHER, textOfBox, unwrapped } from '../screen-rows';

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

function read(screen: ScreenView): InputArea {
  const { lines, strongLines } = screen;
  const bottom = lines.findLastIndex(startsAtEdge);
  const above = lastRowBefore(lines, bottom, startsAtEdge);
  const hasMarker = /^[❯!](\s|$)/.test(lines[above] ?? '');
  const top = hasMarker ? above - 1 : above;
  // A session's name can fill all of the top rule but its end.
  const topRule = lines[top] ?? '';
  if (!isRule(lines[bottom] ?? '') || !topRule.endsWith('─') || !(hasMarker || SCROLLED.test(topRule)))
    return withoutBox(lines, bottom);

  const footer = lines.slice(bottom + 1);
  // The box of the agents view, which starts new sessions, has faint rules.
  if (strongLines[bottom] === '' || footer.some((line) => KEYS_ELSEWHERE.test(line))) return OTHER;
  const lastEntry = lines.slice(Math.max(0, lastRowBefore(lines, top, startsAtEdge)), top);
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
  const notice = entry.findLast((line) => /^(∷| {2}⎿)\s/.test(line)) ?? '';
  if (/^\W+(Interrupted|User rejected)/.test(notice)) return 'interrupted';
  return /^\W+API Error/.test(notice) ? 'failed' : undefined;
}

export const screen: ScreenReader = { read, foldedPaste: /\[Pasted text #\d+(?: \+\d+ lines?)?\]/ };
