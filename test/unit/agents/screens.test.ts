import assert from 'node:assert/strict';
import { showsOnly, type InputArea } from '../../../bridge/common/agents/screen';
import { expectationOf, isMet } from '../../support/screens/expectations';
import { READERS } from '../../support/screens/readers';
import { loadRecordings, replay } from '../../support/screens/recordings';
import { PASTES } from '../../support/screens/texts';

for (const [id, reader] of Object.entries(READERS)) {
  describe(`the recorded screens of ${id}`, () => {
    const recordings = loadRecordings(id);
    for (const tour of new Set(recordings.map((recording) => recording.tour))) {
      it(`are read as expected: ${tour}`, async () => {
        for (const { scene, size, drawing } of recordings.filter((each) => each.tour === tour)) {
          const view = await replay({ size, drawing });
          const area = reader.read(view);
          assert.ok(
            isMet(expectationOf(id, scene, size), reader, area),
            `"${scene}" at ${size.columns}x${size.rows} is read as ${JSON.stringify(area)}:\n${view.lines.join('\n')}`,
          );
        }
      });
    }
  });
}

describe('screens that no tour records', () => {
  const rule = '─'.repeat(40);
  const box = (marker: string) => [rule, marker, rule];
  const dialog = [rule, ' Do you want to proceed?', ' ❯ 1. Yes', '   2. No', '', ' Esc to cancel'];
  const picker = [rule, ' Search prompts', '', '   No history yet', '', ' Esc to cancel'];
  const underStatus = (status: string) => [status, '▄'.repeat(40), ' >   Type your message', '▀'.repeat(40)];
  const cases: [id: string, name: string, rows: string[], expected: InputArea][] = [
    [
      'claude',
      'a shell under the box that it left',
      [...box('❯'), '  ? for shortcuts', '$'],
      { kind: 'other' },
    ],
    [
      'codex',
      'a shell under the box that it left',
      [...box('›'), '  ? for shortcuts', '$'],
      { kind: 'other' },
    ],
    ['gemini', 'its row of hooks after a turn', underStatus('? for shortcutsks: test -x'), { kind: 'empty' }],
    [
      'gemini',
      'the same with a spinner under the hint',
      underStatus('? for shortcutsoks: test -x'),
      { kind: 'busy', text: '' },
    ],
    ['claude', 'a picker', picker, { kind: 'other' }],
    ['codex', 'a picker', picker, { kind: 'other' }],
    ['claude', 'a dialog under a box', [...box('❯'), ...dialog], { kind: 'dialog' }],
    ['codex', 'a dialog under a box', [...box('›'), ...dialog], { kind: 'dialog' }],
    ['claude', 'a spinner and no hint', ['✻ Working…', ...box('❯ a')], { kind: 'busy', text: 'a' }],
    ['claude', 'shell mode during a turn', ['✻ Working…', ...box('! a')], { kind: 'busy' }],
    [
      'claude',
      'a cut-off row of a finished turn',
      ['✻ Worked for 3s · 1 sh…', ...box('❯')],
      { kind: 'empty' },
    ],
    [
      'opencode',
      'wide characters beside the side panel',
      ['  ┃', `  ┃  ${'漢字'.repeat(4)}      0% used`, '  ┃', '  ┃  Build · mock', `  ╹${'▀'.repeat(20)}`],
      { kind: 'draft', text: '漢字'.repeat(4) },
    ],
  ];
  for (const [id, name, lines, expected] of cases) {
    it(`${id}: ${name}`, () => assert.deepEqual(READERS[id].read({ lines, strongLines: lines }), expected));
  }
});

describe('showsOnly', () => {
  const cases: [name: string, text: string, expected: boolean, message?: string][] = [
    ['the paste, wrapped inside a word', PASTES.code.replace('editor', 'edi\n  tor'), true],
    ['a composed accent, and no zero-width space', 'café au lait', true, 'cafe\u0301 au\u200b lait '],
    ['the end of the paste', '```\nWhy is this so?', true],
    ['a folded paste that is wrapped', '[Pasted text #1\n+4 lines]', true],
    ['nothing', '', false],
    ['a key that is also the last of the paste', '?', false],
    ['the start of the paste', 'From the editor >>> about a.ts:1:', false],
    ['the end of the paste and a key', '```\nWhy is this so? n', false],
    ['the paste twice', PASTES.code.repeat(2), false],
    ['two folded pastes', '[Pasted text #1 +4 lines][Pasted text #2 +4 lines]', false],
  ];
  for (const [name, text, expected, message = PASTES.code] of cases) {
    it(`is ${expected} for ${name}`, () => assert.equal(showsOnly(READERS.claude, text, message), expected));
  }
});

describe('a Gemini CLI that resumes', () => {
  const awaits = (lines: string[], ...args: string[]) =>
    READERS.gemini.awaitsConversation!({ lines, strongLines: lines }, ['node', 'gemini', ...args]);

  it('is not ready until its conversation shows', () => {
    const box = [' >   Type your message'];
    assert.deepEqual(
      [awaits(box, '--resume', 'latest'), awaits(box, '-r'), awaits(['✦ Done.', ...box], '-r'), awaits(box)],
      [true, true, false, false],
    );
  });
});
