/**
 * opencode's box is a run of rows with a bar at their left, over a rule. Its last row names the mode and the model.
 * A dialog takes the box's place, but a picker is only laid over it, and a side panel can share its rows.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, textOfBox, unwrapped } from '../screen-rows';

const RULE = /╹▀{10,}/;
const PICKER_TITLE = /\S {8,}esc(\/enter)?( {3}|$)/;
const DIALOG_WORDS = /Permission required|Allow once|enter (confirm|submit)|esc dismiss/;
const PLACEHOLDER = /^Ask anything(…|\.\.\.)\s+"[^"]*"?$/;
/** The second is what shows with animations off. */
const SPINNER = /^ +([■⬝]|\[⋯\])|esc (again to )?interrupt/;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}]/u;

function read({ lines }: ScreenView): InputArea {
  if (lines.some((line) => PICKER_TITLE.test(line))) return OTHER;
  const bottom = lines.findLastIndex((line) => RULE.test(line));
  const rule = RULE.exec(lines[bottom] ?? '');
  if (!rule || lines.slice(bottom).some(hasBar)) return withoutBox(lines);

  const rows = lines
    .slice(0, bottom)
    .map((line) => upToColumn(line, rule.index + rule[0].length).slice(rule.index));
  // The rows of a popup lie right above the box, and have a bar at both ends.
  const top = lastRowBefore(rows, bottom, (row) => !row.startsWith('┃') || /^┃ \S.*┃$/.test(row)) + 1;
  const mode = rows.at(-1) ?? '';
  const isShell = /^┃ +Shell$/.test(mode);
  // Until it has loaded its models, it names none and would not submit.
  if (bottom - top < 4 || !(isShell || / · \S/.test(mode))) return OTHER;
  const text = textOfBox(rows.slice(top, -1), 3);
  return areaOf({
    text: PLACEHOLDER.test(text) ? '' : text,
    isShell,
    isBusy: lines.slice(bottom + 1, bottom + 3).some((line) => SPINNER.test(line)),
    cutShort: cutShortIn(rows.slice(0, top).filter((row) => /[^\s┃]/.test(row))),
  });
}

const hasBar = (line: string): boolean => /^ {0,3}┃/.test(line);

function withoutBox(lines: readonly string[]): InputArea {
  const end = lines.findLastIndex(hasBar) + 1;
  const panel = lines.slice(lastRowBefore(lines, end, (line) => !hasBar(line)) + 1, end);
  return DIALOG_WORDS.test(unwrapped(panel)) ? DIALOG : OTHER;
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

/** A turn's last row gives its duration, unless an error's block or a denied tool's row came right before it. */
function cutShortIn(conversation: readonly string[]): CutShort | undefined {
  const [before = '', ending = ''] = ['', ...conversation].slice(-2);
  if (!/^ +▣/.test(ending) || / · \d[\d.hms ]*[hms]$/.test(ending)) return undefined;
  if (ending.endsWith('interrupted') || /^ +[$←→⚙✱%] /.test(before)) return 'interrupted';
  const block = conversation.slice(
    lastRowBefore(conversation, conversation.length - 1, (row) => !hasBar(row)) + 1,
  );
  // The output of the user's own shell command is a block too.
  return hasBar(before) && !block.some((row) => /^┃ +\$ /.test(row)) ? 'failed' : undefined;
}

export const screen: ScreenReader = { read, foldedPaste: /\[Pasted ~\d+ lines\]/ };
