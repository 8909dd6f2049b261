import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createAsk } from '../../extension/asks/ask';
import { secretsIn } from '../../extension/asks/secret-asks';
import { subjectFromShell } from '../../extension/features/messages/shell-asks';
import { KEY_LINE, PRIVATE_KEY, TOKENS } from '../support/made-up-secrets';
import { useTemporaryFolder } from '../support/temporary-folder';

describe('secrets in an ask from a shell', () => {
  const at = useTemporaryFolder();
  const reasonsFor = (parts: object) =>
    secretsIn(
      createAsk(subjectFromShell({ question: '', folder: '/', files: [], ...parts }), ''),
      () => false,
    );

  it('are found behind colour codes', () => {
    assert.deepEqual(reasonsFor({ input: `key: \x1b[32m${TOKENS.github}\x1b[0m` }), [
      'piped input holds a token.',
    ]);
  });

  it('are found in the middle lines of a key, and not in the lines around it', () => {
    const path = at('deploy.yml');
    writeFileSync(path, `name: shop\n${PRIVATE_KEY}\n`);
    const lineOf = (line: number, text: string) => ({
      files: [{ path, part: { from: line, to: line, text } }],
    });
    assert.deepEqual(reasonsFor(lineOf(3, `${KEY_LINE}\n`)), ['The lines are part of a private key.']);
    assert.deepEqual(reasonsFor(lineOf(1, 'name: shop\n')), []);
    writeFileSync(path, `\ufeffname: shop\n${PRIVATE_KEY}\n`, 'utf16le');
    assert.deepEqual(reasonsFor(lineOf(3, `${KEY_LINE}\n`)), ['The lines are part of a private key.']);
  });
});

describe('the text of an ask from a shell', () => {
  const at = useTemporaryFolder();

  it('is plain for piped input and a saved log, and exact for other files', () => {
    const texts = ['\x1b[31mred\x1b[m\r\n', '1%\r9%\n', 'code \r\n', 'old\rline ends\r'];
    const files = texts.map((text) => ({ path: at('gone'), part: { from: 1, to: 1, text } }));
    const { excerpts } = subjectFromShell({ question: '', folder: '/', files, input: '\x1b[1mbold\r\n' });
    assert.deepEqual(
      excerpts.map(({ text }) => text),
      ['red\n', '9%\n', 'code \r\n', 'old\rline ends\r', 'bold\n'],
    );
  });

  it('keeps every line of piped text whose lines end in returns alone', () => {
    const { excerpts } = subjectFromShell({ question: '', folder: '/', files: [], input: 'a,1\r\rb,2\r' });
    assert.equal(excerpts[0].text, 'a,1\n\nb,2\n');
  });
});
