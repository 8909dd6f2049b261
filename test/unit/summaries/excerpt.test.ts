import assert from 'node:assert/strict';
import fc from 'fast-check';
import { redactFragments } from '../../../bridge/common/base/secrets';
import {
  delimited,
  excerptOf,
  hashOf,
  isPlaceholder,
  lineOf,
  type Message,
} from '../../../extension/features/summaries/prompt';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const calls = (count: number, text = ''): Message[] =>
  Array.from({ length: count }, (_, index) => ({ role: 'tool', text: `${index}${text}` }));

describe('the excerpt that a model reads', () => {
  it('has the last 80 messages, and always the last prompt', () => {
    const prompt = { role: 'user', text: 'The task' } as const;
    assert.deepEqual(excerptOf(calls(200)), calls(200).slice(-80));
    assert.deepEqual(excerptOf([...calls(5), prompt, ...calls(200)]), [prompt, ...calls(200).slice(-79)]);
  });

  it('keeps both ends of a long message, in 4,000 whole characters', () => {
    const [{ text }] = excerptOf([{ role: 'assistant', text: `Start!${'🙂'.repeat(9000)}End` }]);
    assert.match(text, /^Start!🙂+ \[…\] 🙂+End$/u);
    assert.ok(text.length > 3990 && text.length <= 4000);
  });

  it('stops at about 8,000 tokens, which is fewer characters of Japanese', () => {
    assert.equal(excerptOf(calls(80, 'x'.repeat(3000))).length, 10);
    assert.equal(excerptOf(calls(80, '語'.repeat(3000))).length, 3);
  });

  it('holds no part of a secret, wherever the cut falls', () => {
    for (let offset = 1950; offset < 2000; offset++) {
      const padding = ' '.repeat(offset);
      const [{ text }] = excerptOf([{ role: 'user', text: padding + TOKEN + padding + TOKEN + padding }]);
      assert.doesNotMatch(text, /ghp|a1|B2/);
    }
  });

  it('loses the pieces of a key that the screen has wrapped, and keeps paths', () => {
    const rest = 'src/components/sessions-view';
    assert.equal(
      redactFragments(`${TOKEN.slice(0, 20)}\n${TOKEN.slice(20)} ${rest}`),
      `[redacted]\n[redacted] ${rest}`,
    );
  });

  it('has the same hash while only a spinner or a clock moves', () => {
    const hash = (role: Message['role'], text: string) => hashOf([{ role, text }]);
    assert.equal(hash('screen', '⠋ Testing (3s)'), hash('screen', '⠙ Testing (34s)'));
    assert.notEqual(hash('screen', 'Testing'), hash('screen', 'Tested'));
    assert.notEqual(hash('tool', 'Reading 1'), hash('tool', 'Reading 2'));
  });

  it('is delimited so that no message can end the data or pose as another', () => {
    const piece = fc.oneof(fc.constantFrom('</transcript>', '< /TRANSCRIPT>', '\n', '\\', '"}'), fc.string());
    const message = fc.array(piece).map((pieces): Message => ({ role: 'assistant', text: pieces.join('') }));
    const property = fc.property(fc.array(message), (messages) => {
      const text = delimited(messages);
      assert.equal(text.match(/<\s*\/?transcript/gi)!.length, 2);
      assert.deepEqual(
        text
          .split('\n')
          .slice(1, -2)
          .map((line) => JSON.parse(line)),
        messages,
      );
    });
    fc.assert(property, { seed: 6 });
  });
});

describe('a model’s reply', () => {
  for (const [reply, line] of [
    ['"Fixing the parser."\nIt was broken.', 'Fixing the parser'],
    ['<think>Hm.\nWell.</think>\n\n**Status:** Editing `a_b.ts`', 'Editing a_b.ts'],
    ['Here is the line:\n```text\n- Running\ttests\x07\u202e\n```', 'Running tests'],
    ['x'.repeat(500), `${'x'.repeat(119)}…`],
    ['<think>It never ends', ''],
    [' \n...', ''],
  ]) {
    it(`${JSON.stringify(reply.slice(0, 30))} gives one plain line`, () => assert.equal(lineOf(reply), line));
  }

  it('is a placeholder only if it would be true of any agent', () => {
    const placeholders = [
      ...['Awaiting next task', 'Waiting for the user’s next instruction…', 'Idle, awaiting input', 'N/A'],
      ...['The agent is currently idle', 'No recent activity', 'I’m sorry, but I cannot help'],
    ];
    const lines = [
      'Waiting for npm install',
      'Awaiting approval to delete dist',
      'Fixing the idle timer',
      '修正中',
    ];
    assert.deepEqual([...placeholders, ...lines].filter(isPlaceholder), placeholders);
  });
});
