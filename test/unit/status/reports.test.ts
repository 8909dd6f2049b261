import assert from 'node:assert/strict';
import { signalOf } from '../../../extension/status/signal';

describe('what is kept of a prompt', () => {
  const keptOf = (prompt: string) => signalOf('hook', 0, { prompt });
  const ask = (code: string, question: string) =>
    `From the editor >>> about .env:1:\n\`\`\`\n${code}\n\`\`\`\n${question} `;

  it('sums an ask up by its question, and never by its code', () => {
    assert.equal(keptOf(ask('PWD=horse', 'Why?')).summary, 'Why?');
    assert.equal(keptOf(ask('PWD=horse', '')).summary, 'From the editor >>> about .env:1:');
  });

  it('has both ends of a long one', () => {
    const { prompt = '' } = keptOf(ask('code\n'.repeat(1500), 'Why?'));
    assert.match(prompt, /^From the editor[^]*\[…\][^]*Why\? $/);
    assert.ok(prompt.length <= 4000);
  });

  it('cuts no character in half', () => {
    for (const padding of ['', 'a']) {
      const { prompt = '' } = keptOf(padding + '😀'.repeat(3000) + padding);
      assert.match(prompt, /^a?😀+\n\[…\]\n😀+a?$/u);
    }
  });
});
