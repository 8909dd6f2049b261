/** The end of a program's output is what says why it failed. */
const MAX_CHARACTERS = 64 * 1024;
const CUT_MARK = '[earlier output is left out]\n';

/* eslint-disable no-control-regex -- terminal sequences are made of control characters */
const SEQUENCES = /\x1b[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]|\x07/g;
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;
/* eslint-enable no-control-regex */

export function withoutSequences(raw: string): string {
  return raw.replace(SEQUENCES, '');
}

/** Output as plain text, and no more than its end. A line that was redrawn keeps only its last form. */
export function plainOutput(raw: string): string {
  const text = withoutSequences(raw.replace(TO_FIRST_COLUMN, '\r'))
    .split('\n')
    .map((line) => line.split('\r').findLast((form) => form !== '') ?? '')
    .join('\n')
    .trimEnd();
  if (text.length <= MAX_CHARACTERS) return text;
  // Half a token is still a secret, and no longer looks like one. So the cut falls between lines or words.
  const tail = text.slice(-MAX_CHARACTERS);
  const edge = tail.includes('\n') ? tail.indexOf('\n') : tail.search(/[^\w+/.\p{Cs}-]/u);
  return CUT_MARK + tail.slice(edge + 1);
}
