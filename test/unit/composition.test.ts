import assert from 'node:assert/strict';
import fc from 'fast-check';
import { OPENING_WORDS } from '../../bridge/common/base/constants';
import { attachmentsMentionedIn } from '../../bridge/common/store/attachments';
import type { Ask } from '../../extension/asks/ask';
import { compose, wholeText, type Recipient } from '../../extension/asks/compose';
import { fidelityOf, printable, safeName } from '../../extension/asks/paste-safety';

const RUNS = { seed: 1, numRuns: 1500 };
const PLAIN = ['x', ' ', '\n', '`', '```', '!', '/', '\\', 'é', '😀'];
const RISKY = [
  '\x1b[201~',
  '\r',
  '\r\n',
  '\t',
  '\x03',
  '\x7f',
  '\x9b',
  '\ud800',
  '\u2028',
  '\u200b',
  'e\u0301',
  '@a',
];
const plain = fc.string({ unit: fc.constantFrom(...PLAIN) });
const text = fc.oneof(
  plain,
  fc.string({ unit: fc.constantFrom(...PLAIN, ...RISKY) }),
  fc.string({ unit: 'binary' }),
  plain.map((piece) => piece.repeat(100)),
);
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });

const excerpt = fc.record({
  source: text,
  lines: maybe(fc.record({ from: fc.nat(99), to: fc.nat(99) })),
  note: maybe(text),
  language: maybe(fc.oneof(fc.constantFrom('ts', 'makefile'), text)),
  text: maybe(text),
  onDisk: fc.boolean(),
});
const askOf = (excerpts: Ask['excerpts'], question = 'Why?'): Ask => ({
  id: 'a',
  origin: 'editor',
  question,
  excerpts,
});
const ask = fc
  .tuple(
    fc.oneof(fc.array(excerpt, { maxLength: 3 }), fc.array(excerpt, { minLength: 15, maxLength: 18 })),
    text,
  )
  .map(([excerpts, question]) => askOf(excerpts, question));
const paste = fc.record({ keepsTabs: fc.boolean(), expandsMentions: fc.boolean() });
const recipient = fc
  .record({
    paste: maybe(paste),
    connected: fc.boolean(),
    maxPasteBytes: fc.constantFrom(900, 8000),
    home: text,
  })
  .map(({ home, ...rest }): Recipient => ({
    ...rest,
    nameOf: (source) => source,
    copyPathOf: (id) => `/${home.slice(0, 20)}/${id}.txt`,
  }));

describe('composing a message', () => {
  it('starts with fixed words, ends with a space, and holds nothing that a terminal acts on', () => {
    const property = fc.property(ask, recipient, (given, to) => {
      const { text } = compose(given, to, 'stamp');
      assert.ok(text.startsWith(OPENING_WORDS) && text.endsWith(' '));
      assert.doesNotMatch(to.paste ? text.replace(/[\n\t]/g, '') : text, /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u);
    });
    fc.assert(property, RUNS);
  });

  it('ends with the whole question', () => {
    const property = fc.property(
      fc.array(excerpt, { maxLength: 3 }),
      plain,
      recipient,
      (excerpts, question, to) => {
        const expected = to.paste ? question : question.replace(/\n+/g, ' ');
        assert.ok(compose(askOf(excerpts, question), to, 'stamp').text.endsWith(`${expected.trim()} `));
      },
    );
    fc.assert(property, RUNS);
  });

  it('gives a connected agent every excerpt exactly, in the paste or in an attachment that it names', () => {
    const property = fc.property(ask, recipient, (given, to) => {
      const { text, attachments } = compose(given, { ...to, connected: true }, 'stamp');
      const carriers = [text, ...attachments.map((attachment) => attachment.text)];
      for (const { text: code = '' } of given.excerpts)
        assert.ok(carriers.some((carrier) => carrier.includes(code)));
      assert.deepEqual(
        attachmentsMentionedIn(text),
        attachments.map(({ id }) => id),
      );
    });
    fc.assert(property, RUNS);
  });

  it('gives an agent with no bridge the code, its place on disk, or the path of an exact copy', () => {
    const property = fc.property(excerpt, text, recipient, (given, code, to) => {
      const message = compose(askOf([{ ...given, text: code }]), { ...to, connected: false }, 'stamp');
      const [copy] = message.attachments;
      if (copy) assert.ok(copy.text === code && message.text.includes(`${copy.id}.txt`));
      else if (message.text.includes('. Read it there.')) assert.ok(given.onDisk);
      else assert.ok(message.text.includes(code.replaceAll('\r\n', '\n')));
    });
    fc.assert(property, RUNS);
  });

  it('lets no code or file name become a mention that the agent would expand', () => {
    const property = fc.property(ask, recipient, (given, to) => {
      const expanding = { ...to, paste: to.paste && { ...to.paste, expandsMentions: true } };
      assert.doesNotMatch(compose({ ...given, question: 'Why?' }, expanding, 'stamp').text, /@\S/);
    });
    fc.assert(property, RUNS);
  });

  it('fences code so that none of its lines can close the fence', () => {
    const property = fc.property(plain, paste, recipient, (code, paste, to) => {
      const message = compose(
        askOf([{ source: 'a.ts', text: code, onDisk: false }]),
        { ...to, paste },
        'stamp',
      );
      const [, fence, ...rest] = message.text.split('\n');
      assert.match(fence, /^`{3,}$/);
      assert.ok(!code.includes(fence));
      assert.deepEqual(rest.slice(-2), [fence, 'Why? ']);
      assert.equal(rest.slice(0, -2).join('\n'), code.replace(/\n$/, ''));
    });
    fc.assert(property, RUNS);
  });

  it('keeps code out of a paste that it would take past the limit', () => {
    const property = fc.property(fc.nat(3000), paste, recipient, (length, paste, to) => {
      const code = '漢'.repeat(length);
      const message = compose(
        askOf([{ source: 'a.ts', text: code, onDisk: false }]),
        { ...to, paste },
        'stamp',
      );
      // The few words that join the parts are not counted.
      assert.ok(Buffer.byteLength(message.text) <= to.maxPasteBytes + 16);
      if (Buffer.byteLength(code) < to.maxPasteBytes - 50) assert.deepEqual(message.attachments, []);
    });
    fc.assert(property, RUNS);
  });

  it('changes nothing in the copy for the clipboard', () => {
    const property = fc.property(ask, (given) => {
      const parts = [given.question, ...given.excerpts.flatMap(({ source, text = '' }) => [source, text])];
      const whole = wholeText(given);
      assert.ok(parts.every((part) => whole.includes(part)));
    });
    fc.assert(property, { ...RUNS, numRuns: 300 });
  });

  it('spells a name as it is, or as JSON that reads back as the name', () => {
    const property = fc.property(text, maybe(paste), (name, paste) => {
      const spelled = safeName(name, paste);
      assert.equal(spelled === name ? name : JSON.parse(spelled), name);
    });
    fc.assert(property, RUNS);
  });

  it('calls text exact only if a paste and an input box would leave it as it is', () => {
    const property = fc.property(text, paste, (code, paste) => {
      const received = printable(code)
        .normalize('NFC')
        .replace(/\p{Cf}/gu, '');
      const shown = paste.keepsTabs ? received : received.replaceAll('\t', '    ');
      const survives = shown === code && !(paste.expandsMentions && /@\S/.test(code));
      assert.equal(fidelityOf(code, 'ts', paste) === 'exact', survives);
      assert.equal(printable(printable(code)), printable(code));
    });
    fc.assert(property, RUNS);
  });
});
