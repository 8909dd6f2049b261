/* eslint-disable no-control-regex -- terminal sequences are made of control characters */

/** A string sequence that lacks its end takes no more than its line with it. */
const SEQUENCE =
  /\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]|\x1b(?:[ -/]*[0-~])?|[\x07\x0e\x0f]/;
/** What moves the cursor within its line, or erases there. */
const EDIT = /[\r\x08]|\x1b\[(\d*)([CDGK])/g;
const ALL_BUT_EDITS = new RegExp(String.raw`(?!\x1b\[\d*[CDGK])(?:${SEQUENCE.source})`, 'g');
const EDITED_LINE = /(?<![^\n])[^\n\r\x08\x1b]*[\r\x08\x1b][^\n]*/g;

/** Each edit costs the same however long the line is, so a gap shrinks to one space. */
function afterEdits(line: string): string {
  const cells: string[] = [];
  let column = 0;
  let position = 0;
  const write = (text: string): void => {
    if (text !== '' && column > cells.length) column = cells.push(' ');
    for (const character of text) cells[column++] = character;
  };
  for (const { 0: edit, 1: digits, 2: kind = edit, index } of line.matchAll(EDIT)) {
    write(line.slice(position, index));
    position = index + edit.length;
    const count = Number(digits) || 0;
    const steps = Math.max(count, 1);
    if (kind === '\r') column = 0;
    else if (kind === 'G') column = steps - 1;
    else if (kind === 'C') column += steps;
    else if (kind !== 'K') column = Math.max(0, column - steps);
    else if (count === 0) cells.length = Math.min(cells.length, column);
    else cells.length = column = 0;
  }
  write(line.slice(position));
  // Programs blank what is left of a longer line with spaces.
  return line.includes('\r') ? cells.join('').trimEnd() : cells.join('');
}

/** A program's output without colours and other sequences, and each line as a terminal would leave it. */
export function plainText(output: string): string {
  return output
    .replace(ALL_BUT_EDITS, '')
    .replace(/(?<!\r)\r+\n/g, '\n')
    .replace(EDITED_LINE, afterEdits);
}

/** Whether a text was written for a terminal. Where no line ends in a line feed, returns are line ends. */
export function isForTerminal(text: string): boolean {
  return text.includes('\x1b') || (text.includes('\n') && /\r[^\r\n]/.test(text));
}
