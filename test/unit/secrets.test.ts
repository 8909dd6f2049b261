import assert from 'node:assert/strict';
import { findSecrets, redactSecrets } from '../../bridge/common/base/secrets';
import { KEY_LINE, PRIVATE_KEY, TOKENS } from '../support/made-up-secrets';

const kindsIn = (text: string): string[] => [...new Set(findSecrets(text).map(({ kind }) => kind))];

describe('secrets in text', () => {
  for (const [name, token] of Object.entries(TOKENS)) {
    it(`finds and redacts a token: ${name}`, () => {
      assert.deepEqual(kindsIn(`use("${token}")`), ['token']);
      assert.equal(redactSecrets(`a ${token}, "b\\n${token}"`), 'a [redacted], "b\\n[redacted]"');
    });
  }

  const keyLines = PRIVATE_KEY.split('\n');
  const keys: [string, string, string][] = [
    ['whole', `before\n${PRIVATE_KEY}\nafter`, 'before\n[redacted]\nafter'],
    ['twice', `${PRIVATE_KEY} and ${PRIVATE_KEY}`, '[redacted] and [redacted]'],
    ['in JSON', JSON.stringify({ key: PRIVATE_KEY, id: 1 }), '{"key":"[redacted]","id":1}'],
    ['without its end', `before\n${keyLines.slice(0, 2).join('\n')}`, 'before\n[redacted]'],
    ['without its start', `${keyLines.slice(1).join('\n')}\nafter`, '[redacted]\nafter'],
  ];
  for (const [name, text, redacted] of keys) {
    it(`finds and redacts a private key ${name}`, () => {
      assert.deepEqual(kindsIn(text), ['private key']);
      assert.equal(redactSecrets(text), redacted);
    });
  }

  it('finds a generated value by its name', () => {
    for (const name of ['aws_secret_access_key = ', '"apiKey": "', 'Authorization: Bearer ']) {
      assert.deepEqual(kindsIn(name + KEY_LINE), ['token']);
      assert.equal(redactSecrets(name + KEY_LINE), `${name}[redacted]`);
    }
  });

  it('redacts likely passwords without calling them plain secrets', () => {
    const text = 'DB_PASSWORD="two words" psql postgres://me:hunter2@db/x --password hunter2';
    assert.deepEqual(kindsIn(text), []);
    assert.equal(
      redactSecrets(text),
      'DB_PASSWORD=[redacted] psql postgres://me:[redacted]@db/x --password [redacted]',
    );
  });

  it('leaves ordinary code alone', () => {
    for (const text of [
      'const token = readTokenFromTheEnvironment();',
      'password: YOUR_PASSWORD_GOES_HERE_123',
      `if (pem.startsWith('${keyLines[0] ?? ''}')) return;`,
      `task-${KEY_LINE} commit 3f786850e387550fdab836ed7e6dc881de23001b`,
      'https://example.com:8080/a@b',
    ]) {
      assert.deepEqual(kindsIn(text), [], text);
      assert.equal(redactSecrets(text), text);
    }
  });

  it('finds a key, and no more, after a megabyte of markers that have none', () => {
    const markers = '-----BEGIN PRIVATE KEY-----\n'.repeat(40_000) + '.'.repeat(300);
    assert.deepEqual(findSecrets(markers), []);
    const [start, end] = [markers.length, markers.length + PRIVATE_KEY.length];
    assert.deepEqual(findSecrets(markers + PRIVATE_KEY + markers), [{ start, end, kind: 'private key' }]);
  });

  it('finds a key whose material is one run of megabytes', () => {
    const text = `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(8e6)}`;
    assert.deepEqual(findSecrets(text), [{ start: 0, end: text.length, kind: 'private key' }]);
  });

  it('gets through a megabyte of near misses', () => {
    for (const piece of ['eyJ', 'eyJaaaaaaaaa.', 'sk-', 'token=', '://a:', 'TOKEN="', keyLines[0] ?? '']) {
      const text = `${piece.repeat(2 ** 20 / piece.length)} ${TOKENS.github}`;
      assert.ok(!redactSecrets(text).includes(TOKENS.github), piece);
    }
  });
});
