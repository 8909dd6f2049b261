import assert from 'node:assert/strict';
import { gitRevisionIn } from '../../extension/asks/ask';
import { plainOutput } from '../../extension/asks/paste-safety';
import { TOKENS } from '../support/made-up-secrets';

describe("a program's output", () => {
  const cases = [
    ['colours and marks', '\x1b]633;C\x07\x1b[1;31mred\x1b(B\x1b[m\r\n\tnext\r\n', 'red\n\tnext'],
    ['links', '\x1b]8;;file:///a b\x1b\\a.ts\x1b]8;;\x1b\\', 'a.ts'],
    ['redrawn lines', '1%\r50%\r\x1b[Kdone\r\n|\x1b[1G\x1b[0Kok', 'done\nok'],
    ['only what a shorter line covers', 'step 1 of 9\rstep 2\nlong line\r         \rend', 'step 2 of 9\nend'],
    ['erased lines', 'long line\x1b[2K\rone\nlong line\x1b[1000D\x1b[0Ktwo', 'one\ntwo'],
    ['spinners and overstrikes', 'wait |\b/\b😀\b!\nN\bNA\bA', 'wait !\nNA'],
    ['returns before a line feed, and no text', 'one \r\r\ntwo\r\n\r\nthree\r', 'one \ntwo\n\nthree'],
    ['the cursor’s other moves', '\x1b[?25l\x1b7a\x1b[2Ab\x1b[3Cc\x1b[60Gd\x1b8\x0f', 'ab c d'],
    ['grep’s marks, and no space', '\x1b[31m\x1b[Ka\x1b[m\x1b[K \nb', 'a \nb'],
    ['one line to a title that never ends', '\x1b]0;title\nkept\x1b', '\nkept'],
    [
      'the mark that zsh ends it with',
      `abc\x1b[1m\x1b[7m%\x1b[27m\x1b[1m\x1b[0m${' '.repeat(79)}\r \r`,
      'abc',
    ],
  ];
  for (const [name, raw, plain] of cases) it(`loses ${name}`, () => assert.equal(plainOutput(raw), plain));

  for (const separator of ['\n', ' ']) {
    it(`keeps its end, says so, and cuts no token in two at ${JSON.stringify(separator)}`, () => {
      const text = plainOutput(`${(TOKENS.github + separator).repeat(5000)}last`);
      assert.ok(text.startsWith(`[earlier output is left out]\n${TOKENS.github}`));
      assert.ok(text.endsWith('last') && text.length < 66_000);
    });
  }
});

describe("a git document's revision", () => {
  it('is put in words', () => {
    const revisions = ['HEAD', '', '~', '~2', ':3'].map(
      (ref) => gitRevisionIn(JSON.stringify({ path: '/a', ref }))?.revision,
    );
    assert.deepEqual(revisions, [
      'at git revision HEAD',
      'as in the git index',
      'as in the git index',
      'as in the git merge stage "ours"',
      'as in the git merge stage "theirs"',
    ]);
    assert.equal(gitRevisionIn('not json'), undefined);
  });
});
