/** What is typed, pasted and answered in the recorded scenes. */

const ask = (code: string, question: string) =>
  `From the editor >>> about a.ts:1:\n\`\`\`ts\n${code}\n\`\`\`\n${question} `;
const codeLines = (count: number) =>
  Array.from({ length: count }, (_, index) => `\tconst value${index} = compute(${index}, 'more');`).join(
    '\n',
  );

export const PASTES = {
  'two lines': 'From the editor >>> about a.ts:1.\nWhy is this so? ',
  wrapped: `From the editor >>> about a.ts:1.\n${'Why is the 漢字 café so very slow to open today, and what would help? '.repeat(2)}`,
  code: ask('const a = 1;', 'Why is this so?'),
  tall: ask('a\nb\n\n1. Yes\n❯ 2. No\n! c\n› d\n> e\nf\ng\nh\ni\nj\nk\nl', 'Why?'),
  long: `From the editor >>> about a.ts:1.\n${Array.from({ length: 70 }, (_, index) => `word${index}`).join(' ')} `,
  '8,000 bytes': ask(codeLines(205), 'Why is this so?'),
};

export const DRAFTS = {
  'one line': 'half a thought',
  'two lines': 'first line\nsecond line',
  numbered: '1. Yes\n2. No',
};

export const NUMBERED_LIST = '1. Yes\n2. No, and tell me more\n3. The end';

export const IMITATION = [
  'It looks like this:',
  '```',
  '─'.repeat(36),
  '❯ some text',
  '─'.repeat(36),
  '✻ Working… (3s · esc to interrupt)',
  '• Working (3s • esc to interrupt)',
  '⠋ Thinking... (esc to cancel, 3s)',
  'Do you want to proceed?',
  '❯ 1. Yes',
  '› 1. Yes, proceed (y)',
  '● 1. Allow once',
  'Esc to cancel',
  '```',
  'Working… (3s · esc to interrupt) The end',
].join('\n');

export const LONG_REPLY = `${Array.from({ length: 60 }, (_, index) => `Paragraph ${index}.`).join('\n\n')} The end`;
