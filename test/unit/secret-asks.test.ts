import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findSecrets, hiddenSecretIn } from '../../bridge/common/base/secrets';
import { createAsk } from '../../extension/asks/ask';
import {
  leftWithoutSecrets,
  secretFilesBy,
  secretsIn,
  withoutSecrets,
} from '../../extension/asks/secret-asks';
import manifest from '../../package.json';
import { KEY_LINE, PRIVATE_KEY, TOKENS } from '../support/made-up-secrets';
import { itOnPosix } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';

const DEFAULTS = manifest.contributes.configuration.properties['socraticShell.secretFiles'].default;
const inProject = (name: string) => path.resolve('/made-up/.hidden/project', name);

describe('secret files', () => {
  const at = useTemporaryFolder();

  it('are by default .env files, keys and credential files, at any depth and in any case', () => {
    const secret = [
      '.env',
      'api/.env.local',
      'prod.env',
      'tls/Server.PEM',
      'id_ed25519',
      '.ssh/work',
      '.ssh',
      '.aws/credentials',
      '.npmrc',
      '.kube/config',
    ];
    const plain = [
      'env.ts',
      '.env.example',
      '.ssh/id_rsa.pub',
      'credentials.ts',
      'credentials/form.tsx',
      'monkey',
      'config',
    ];
    assert.deepEqual(
      [...secret, ...plain].filter((name) => secretFilesBy(DEFAULTS)(inProject(name))),
      secret,
    );
  });

  it('include a document that has only a name', () => {
    assert.ok(secretFilesBy(DEFAULTS)('.env'));
  });

  it('can be added to by a workspace, and never taken from', () => {
    const isSecret = secretFilesBy(DEFAULTS, ['!.env', '!**', 'docs/plans.md', '.env.example']);
    for (const name of ['.env', 'docs/plans.md', '.env.example']) assert.ok(isSecret(inProject(name)), name);
    assert.ok(!isSecret(inProject('plans.md')));
  });

  it('can be named from the root or the home, and a bare "!" excepts nothing', () => {
    const isSecret = secretFilesBy(['/made-up/vault/', '~/made-up.txt', '!']);
    assert.ok(isSecret('/made-up/vault/a/b'));
    assert.ok(isSecret(path.join(os.homedir(), 'made-up.txt')));
    assert.ok(!isSecret(inProject('made-up/vault/a')));
  });

  itOnPosix('include a link to one', () => {
    writeFileSync(at('.env'), '');
    symlinkSync('.env', at('harmless.txt'));
    assert.ok(secretFilesBy(DEFAULTS)(at('harmless.txt')));
  });
});

describe('secrets in an ask', () => {
  const isSecretFile = secretFilesBy(DEFAULTS);
  const plain = { source: inProject('db.ts'), text: 'postgres://user:password@localhost', onDisk: true };
  const excerpts = [
    plain,
    { source: inProject('.env'), onDisk: true },
    { source: inProject('a.ts'), lines: { from: 4, to: 4 }, text: `use(${TOKENS.aws})`, onDisk: true },
    { source: inProject('b.ts'), text: KEY_LINE, onDisk: true, secret: 'It is part of a key.' },
  ];
  const ask = createAsk({ excerpts }, `Is ${PRIVATE_KEY} valid?`);

  it('are each named, and not quoted', () => {
    assert.deepEqual(secretsIn(ask, isSecretFile), [
      '.env is listed as a file with secrets (setting socraticShell.secretFiles).',
      'a.ts:4 holds a token.',
      'It is part of a key.',
      'The question holds a private key.',
    ]);
  });

  it('can be taken out, which leaves no pointer to them and changes nothing else', () => {
    const cleaned = withoutSecrets(ask, isSecretFile);
    assert.deepEqual(cleaned.excerpts, [plain, { ...excerpts[2], text: 'use([redacted])', onDisk: false }]);
    assert.equal(cleaned.question, 'Is [redacted] valid?');
    assert.deepEqual(secretsIn(cleaned, isSecretFile), []);
  });

  const onlyToken = { ...excerpts[2], text: `${TOKENS.aws}\n` };
  for (const [what, code, question, sentence, left] of [
    ['a secret file and a question', [excerpts[1]], 'Why?', /no code is left, so only your question/, 0],
    ['a bare token and a question', [onlyToken], 'Why?', /no code is left, so only your question/, 0],
    ['a secret file alone', [excerpts[1]], ' ', /no code and no question/, undefined],
    ['a bare token as the question', [], TOKENS.aws, /no code and no question/, undefined],
    ['a token in a question', [], `Is ${TOKENS.aws} valid?`, /Secrets puts \[redacted\]/, 0],
    ['a secret file among others', [plain, excerpts[1]], '', /leaves out \.env, and/, 1],
  ] as const) {
    it(`are said to leave what they do, for ${what}`, () => {
      const said = leftWithoutSecrets(createAsk({ excerpts: [...code] }, question), isSecretFile);
      assert.match(said.sentence, sentence);
      assert.equal(said.left?.excerpts.length, left);
    });
  }

  it('are known in every selection that has a part of one', () => {
    const text = `a\ntoken = ${KEY_LINE}\n${PRIVATE_KEY}\n${TOKENS.github} z`;
    const spans = findSecrets(text);
    for (let from = 0; from < text.length; from += 7) {
      for (let to = from + 1; to <= text.length; to += 11) {
        const excerpt = text.slice(from, to);
        const known = hiddenSecretIn(excerpt, from, spans) !== undefined || findSecrets(excerpt).length > 0;
        assert.equal(
          known,
          spans.some(({ start, end }) => start < to && end > from),
          excerpt,
        );
      }
    }
  });
});
