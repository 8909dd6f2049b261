import assert from 'node:assert/strict';
import { gitRevisionIn } from '../../extension/asks/ask';
import { plainOutput } from '../../extension/asks/paste-safety';
import { TOKENS } from '../support/made-up-secrets';

describe("a program's output", () => {
  const cases = [
    ['colours and marks', '\x1b]633;C\x07\x1b[1;31mred\x1b(B\x1b[m\r\n\tnext\r\n', 'red\n\tnext'],
    ['links', '\x1b]8;;file:///a b\x1b\\a.ts\x1b]8;;\x1b\\', 'a.ts'],
    ['redrawn lines', '1%\r50%\r\x1b[Kdone\r\n|\x1b[1G\x1b[0Kok', 'done\nok'],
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
