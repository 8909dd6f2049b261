import assert from 'node:assert/strict';
import fc from 'fast-check';
import { inert } from '../../../bridge/common/base/text';

const PIECES = [
  '[',
  ']',
  '(',
  ')',
  '$',
  '\\',
  'command:x',
  'https://a.b',
  'zap',
  ' ',
  '\n',
  '\x1b',
  '\u202e',
  '😀',
];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), size: 'medium' }),
  fc.string({ unit: 'binary' }),
);

describe('inert text', () => {
  it('is one bounded line that opens no link and no icon', () => {
    const property = fc.property(text, fc.integer({ min: 1, max: 80 }), (given, length) => {
      const shown = inert(given, length);
      // Every link has "](" in it, and every icon "$(".
      assert.doesNotMatch(shown, /\]\(|\$\(|[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/u);
      assert.ok(shown.replaceAll('\u200b', '').length <= length);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it('cannot be joined into one by removing what is between the halves', () => {
    for (const gap of ['\u202e', '\0', '\n']) assert.equal(inert(`[a]${gap}(b) $${gap}(c)`), '[a] (b) $ (c)');
  });

  it('still reads as it was written', () => {
    const given = 'Run [this](command:evil) $(zap) in a[0](x), café';
    assert.equal(inert(given).replaceAll('\u200b', ''), given);
    assert.equal(inert('abcdef', 4), 'abc…');
  });

  it('leaves no half of a character where a long run of spaces is cut', () => {
    assert.doesNotMatch(inert(`${' '.repeat(31)}😀`, 4), /\p{Cs}/u);
  });
});
