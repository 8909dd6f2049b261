/**
 * opencode's box is a run of rows with a bar at their left, over a rule. Its last row names the mode and the model.
 * A dialog takes the box's place, but a picker is only laid over it, and a side panel can share its rows.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, textOfBox, unwrapped } from '../screen-rows';
import { troubleFrom, type Trouble } from '../trouble';

const RULE = /╹▀{10,}/;
const PICKER_TITLE = /\S {8,}esc(\/enter)?( {3}|$)/;
const DIALOG_WORDS = /Permission required|Allow once|enter (confirm|submit)|esc dismiss/;
const PLACEHOLDER = /^Ask anything(…|\.\.\.)\s+"[^"]*"?$/;
/** The second is what shows with animations off. */
const SPINNER = /^ +([■⬝]|\[⋯\])|esc (again to )?interrupt/;
const RETRY_UNDER_BOX = /^(?:\[⋯\] )?(.*?)(?: \(click to expand\))? \[retrying/;
const RETRY_ABOVE_BOX = /^⚠ Retry(?:ing in \w+| due) · attempt \d+ · (.*)/;
/** It is laid over the top right of the conversation for some seconds. */
const TOAST = /(?<!^) *┃[^┃]*┃$/;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}]/u;

/** The screen's rows in three parts. Those of the box and above it are cut to the box's columns. */
function boxIn(lines: readonly string[]) {
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const rule = RULE.exec(lines[bottom] ?? '');
  if (!rule || lines.slice(bottom).some(hasBar)) return undefined;
  const rows = lines
    .slice(0, bottom)
    .map((line) => upToColumn(line, rule.index + rule[0].length).slice(rule.index));
  // The rows of a popup lie right above the box, and have a bar at both ends.
  const top = lastRowBefore(rows, bottom, (row) => !row.startsWith('┃') || /^┃ \S.*┃$/.test(row)) + 1;
  // In opencode 2 the first row can hold tabs.
  const first = /^( {3}|┃)/.test(rows[0] ?? '') ? 0 : 1;
  const above = rows.slice(first, top).map((row) => row.replace(TOAST, ''));
  return { above, rows: rows.slice(top), below: lines.slice(bottom + 1) };
}

function read({ lines }: ScreenView): InputArea {
  if (lines.some((line) => PICKER_TITLE.test(line))) return OTHER;
  const box = boxIn(lines);
  if (!box) return withoutBox(lines);
  const mode = box.rows.at(-1) ?? '';
  const isShell = /^┃ +Shell$/.test(mode);
  // Until it has loaded its models, it names none and would not submit.
  if (box.rows.length < 4 || !(isShell || / · \S/.test(mode))) return OTHER;
  const text = textOfBox(box.rows.slice(0, -1), 3);
  return areaOf({
    text: PLACEHOLDER.test(text) ? '' : text,
    isShell,
    isBusy: box.below.slice(0, 2).some((line) => SPINNER.test(line)),
    cutShort: cutShortIn(box.above),
  });
}

const hasBar = (line: string): boolean => /^ {0,3}┃/.test(line);

function withoutBox(lines: readonly string[]): InputArea {
  const end = lines.findLastIndex(hasBar) + 1;
  const panel = lines.slice(lastRowBefore(lines, end, (line) => !hasBar(line)) + 1, end);
  // A low terminal shows only the top of a question.
  const isQuestion = panel.some((row) => /^ *┃ +Questions( {3}|$)/.test(row));
  return isQuestion || DIALOG_WORDS.test(unwrapped(panel)) ? DIALOG : OTHER;
}

function upToColumn(line: string, end: number): string {
  let [kept, column] = ['', 0];
  for (const character of line) {
    column += WIDE.test(character) ? 2 : 1;
    if (column > end) break;
    kept += character;
  }
  return kept.trimEnd();
}

const wordsIn = (row: string): boolean => /[^\s┃]/.test(row);

/** The rows of the conversation's last paragraph before its last row, which sums the turn up. */
function lastParagraph(above: readonly string[]): readonly string[] {
  const end = lastRowBefore(above, above.findLastIndex(wordsIn), wordsIn) + 1;
  return above.slice(lastRowBefore(above, end, (row) => !wordsIn(row)) + 1, end);
}

/** opencode 1 marks a turn's last row. That gives its duration, unless an error's block or a denied tool came before. */
function cutShortIn(above: readonly string[]): CutShort | undefined {
  const conversation = above.filter(wordsIn);
  const [before = '', ending = ''] = ['', ...conversation].slice(-2);
  if (!/^ +▣/.test(ending)) return cutShortInVersion2(above, ending);
  if (/ · \d[\d.hms ]*[hms]$/.test(ending)) return undefined;
  if (ending.endsWith('interrupted') || /^ +[$←→⚙✱%] /.test(before)) return 'interrupted';
  const block = conversation.slice(
    lastRowBefore(conversation, conversation.length - 1, (row) => !hasBar(row)) + 1,
  );
  // The output of the user's own shell command is a block too.
  return hasBar(before) && !block.some((row) => /^┃ +\$ /.test(row)) ? 'failed' : undefined;
}

function cutShortInVersion2(above: readonly string[], ending: string): CutShort | undefined {
  // The last row wraps in a narrow terminal, and after a denial a low one stops short of it.
  if (/(^|·) *interrupted$|^┃ +The user declined this tool call$/.test(ending)) return 'interrupted';
  return errorInVersion2(above) === undefined ? undefined : 'failed';
}

/** A turn that failed before its first step has no last row of its own. */
function errorInVersion2(above: readonly string[]): string | undefined {
  const last = above.findLastIndex(wordsIn);
  const isSummedUp = /^ +[^\s▣].* · /.test(above[last] ?? '');
  const rows = lastParagraph(isSummedUp ? above : [...above, 'end']);
  return /^ +Error: /.test(rows[0] ?? '') ? unwrapped(rows).slice('Error: '.length) : undefined;
}

function readTrouble(view: ScreenView, area = read(view)): Trouble | undefined {
  const box = boxIn(view.lines);
  if (!box) return undefined;
  if (area.kind === 'busy') {
    const retry =
      RETRY_UNDER_BOX.exec(unwrapped(box.below.map((row) => row.replace(/[■⬝]/g, ' ')))) ??
      RETRY_ABOVE_BOX.exec(unwrapped(lastParagraph(box.above)));
    return retry ? troubleFrom(retry[1], true) : undefined;
  }
  if (cutShortIn(box.above) !== 'failed') return undefined;
  return troubleFrom(errorInVersion2(box.above) ?? unwrapped(lastParagraph(box.above)), false);
}

export const screen: ScreenReader = {
  read,
  readTrouble,
  dialogPhrases: [
    [/^→ (Edit .+)/m, '$1?'],
    [/^⚙ Call tool (.*\w)$/m, 'Use $1?'],
  ],
  foldedPaste: /\[Pasted ~\d+ lines\]/,
};
