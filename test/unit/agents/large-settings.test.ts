import assert from 'node:assert/strict';
import fc from 'fast-check';
import { bundleProgram } from '../../../scripts/bundle';
import type { ConfigEntry, SharedFile } from '../../../bridge/common/agents/connection';
import { Thread } from '../../../bridge/common/base/thread';
import { connectText, disconnectText, foldAround } from '../../../bridge/common/setup/connect/config-file';
import { ReadOnlyError, SetupError } from '../../../bridge/common/setup/connect/files';
import { jsonSyntax } from '../../../bridge/common/setup/connect/json-syntax';
import { applyPlan, planConnect, planDisconnect } from '../../../bridge/common/setup/connect/plan';
import { tomlSyntax } from '../../../bridge/common/setup/connect/toml-syntax';
import type { Job, JobResult } from '../../../bridge/common/setup/connect/workplace';
import { connectionOf } from '../../../bridge/common/setup/probe';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';
import { largeJson, largeToml } from '../../support/large-settings';
import { itOnPosix } from '../../support/systems';

const LONG = 'x'.repeat(1000);
const many = (line: (index: number) => string) =>
  Array.from({ length: 25_000 }, (_, index) => line(index)).join('');

/** The length of all texts that the editing parsers are asked to parse meanwhile. */
async function lengthParsedBy(action: () => Promise<unknown>) {
  let length = 0;
  const parsers = [jsonSyntax, tomlSyntax].map((syntax) => ({ syntax, parse: syntax.parse }));
  for (const { syntax, parse } of parsers) syntax.parse = (text) => ((length += text.length), parse(text));
  try {
    await action();
  } finally {
    for (const { syntax, parse } of parsers) syntax.parse = parse;
  }
  return length;
}

describe('large settings', () => {
  const home = useTemporaryHome();
  const [CLAUDE, CODEX] = ['.claude/settings.json', '.codex/config.toml'];

  for (const [kind, id, name, make] of [
    ['earlier prompts', 'claude', '.claude.json', () => largeJson(1e6)],
    [
      'a BOM, CRLF and comments',
      'claude',
      '.claude.json',
      () => `\uFEFF{${many((n) => `\r\n\t"key${n}": [${n}], // a note of mine`)}\r\n}`,
    ],
    [
      'other servers',
      'claude',
      '.claude.json',
      () => `{"mcpServers":{${many((n) => `"s${n}":{"command":"some-server"},`)}}}`,
    ],
    [
      'permissions',
      'claude',
      CLAUDE,
      () => `{"permissions":{"allow":[${many((n) => `"Bash(npm run task-${n}:*)",\n`)}]}}`,
    ],
    ['comments', 'claude', CLAUDE, () => `${many((n) => `// An earlier setting, ${n}\n`)}{"a":1}`],
    ['earlier prompts', 'codex', CODEX, () => largeToml(1e6)],
    ['other servers', 'codex', CODEX, () => many((n) => `[mcp_servers.s${n}]\r\ncommand = "x"\r\n`)],
    [
      'keys and comments',
      'codex',
      CODEX,
      () => `[features]\n${many((n) => `# A note of mine\nkey${n} = true\n`)}`,
    ],
    ['comments', 'codex', CODEX, () => many((n) => `# An earlier setting, ${n}\n`)],
  ] as const) {
    it(`${name}, full of ${kind}, is not parsed for each entry, and comes back byte for byte`, async () => {
      const [agent, context, text] = [agentWithId(id), home.context(), make()];
      home.write(name, text);
      const parsed = await lengthParsedBy(async () => {
        const plan = await planConnect(agent, context, { allowTools: true });
        const { preview } = plan.changes.find(({ path }) => path === home.path(name))!;
        assert.ok(preview.after.length < 10_000);
        assert.match(preview.after, /socratic-shell/);
        await applyPlan(plan);
        assert.equal((await connectionOf(agent, context)).connected, 'yes');
        await applyPlan(await planDisconnect(agent, context));
      });
      assert.ok(parsed > 0 && parsed < text.length, `${parsed} characters were parsed.`);
      assert.ok(home.read(name) === text);
    });
  }

  for (const [kind, text] of [
    ['nothing but a long comment', `// ${LONG}\n`],
    ['a long comment in an empty list', `{ "permissions": { "allow": [ /* ${LONG} */ ] } }`],
  ]) {
    it(`with ${kind} come back byte for byte, also after a change of mind`, async () => {
      const [agent, context] = [agentWithId('claude'), home.context()];
      home.write(CLAUDE, text);
      for (const allowTools of [true, false, true]) {
        const plan = await planConnect(agent, context, { allowTools });
        assert.doesNotMatch(plan.receipt.after!, /too long to show/);
        await applyPlan(plan);
      }
      await applyPlan(await planDisconnect(agent, context));
      assert.equal(home.read(CLAUDE), text);
    });
  }

  it('lose an entry that comes after a very long run of spaces', () => {
    const own = `a = 1${' '.repeat(500_000)}# Mine`;
    assert.equal(tomlSyntax.remove(`${own}\nb = 2\n\n[c]`, ['b']), `${own}\n\n[c]`);
    assert.equal(tomlSyntax.remove(`${own}\n\n[c]`, ['c']), own);
  });

  it('are a problem with a remedy once the program of the thread has gone', async () => {
    const context = { ...home.context(), thread: new Thread<Job, JobResult>(home.path('gone')) };
    const { connected, problem } = await connectionOf(agentWithId('claude'), context);
    assert.equal(connected, 'unknown');
    assert.match(problem!, /MODULE_NOT_FOUND.*reload the window/);
  });

  it('shows the whole of a file of an ordinary size in the diff', async () => {
    const text = largeJson(100_000);
    home.write('.claude.json', text);
    const plan = await planConnect(agentWithId('claude'), home.context(), { allowTools: true });
    await applyPlan(plan);
    assert.deepEqual(plan.changes[0].preview, { before: text, after: home.read('.claude.json') });
  });

  for (const [id, name, text, message] of [
    [
      'claude',
      CLAUDE,
      `{\n"a": {\n"b": "${LONG}"\n"key": "secret" } }`,
      /line 4, is not valid JSON: comma expected\. It/,
    ],
    ['codex', CODEX, `[a]\nb = "${LONG}"\nb = "secret"\n`, /line 3, is not valid TOML: [\w ]+\. It was left/],
  ] as const) {
    it(`names the line of a fault in a part of ${name} that it would not edit`, async () => {
      home.write(name, text);
      await assert.rejects(planConnect(agentWithId(id), home.context(), { allowTools: true }), message);
    });
  }

  itOnPosix('are read and written on the thread that the caller gives, with the same faults', async () => {
    await bundleProgram('settings', 'extension/features/start/settings-worker.ts', home.path('dist'));
    const [agent, text] = [agentWithId('claude'), largeJson(100_000)];
    const context = { ...home.context(), thread: new Thread<Job, JobResult>(home.path('dist/settings')) };
    const plan = () => planConnect(agent, context, { allowTools: true });
    home.write('.claude.json', text);
    try {
      const parsedHere = await lengthParsedBy(async () => {
        await applyPlan(await plan(), context);
        assert.equal((await connectionOf(agent, context)).connected, 'yes');
        await applyPlan(await planDisconnect(agent, context), context);
      });
      assert.deepEqual([parsedHere, home.read('.claude.json')], [0, text]);
      home.write(CLAUDE, '{}', 0o444);
      await assert.rejects(plan(), ReadOnlyError);
      home.write('.claude.json', '{\n]');
      await assert.rejects(plan(), (error) => error instanceof SetupError && error.line === 2);
    } finally {
      context.thread.end();
    }
  });
});

describe('edits to a folded text', () => {
  const SERVER: ConfigEntry[] = [
    { purpose: 'bridge', path: ['servers', 'socratic-shell', 'command'], value: 'ours' },
    { purpose: 'tools', path: ['servers', 'socratic-shell', 'tools', 'a'], value: true },
    { purpose: 'daemon', path: ['features', 'flag'], value: false },
  ];

  function assertSameAsOnTheWhole(file: SharedFile, text: string) {
    const whole = connectText(file, text, '');
    const before = foldAround(file, text);
    const folded = connectText(file, before.text, '');
    assert.equal(before.unfold(folded.text), whole.text);
    assert.deepEqual(folded.undo, whole.undo);
    const after = foldAround({ ...file, entries: whole.undo.added }, whole.text);
    assert.equal(
      after.unfold(disconnectText(whole.undo, after.text) ?? ''),
      disconnectText(whole.undo, whole.text) ?? '',
    );
  }

  it('are those to the whole, in JSON', () => {
    const hook: ConfigEntry = {
      purpose: 'hooks',
      path: ['hooks', 'Stop'],
      value: { type: 'a', run: 'ours' },
      append: true,
    };
    const file: SharedFile = { path: 'a', format: 'json', entries: [...SERVER, hook] };
    const other = fc.constantFrom<unknown>(LONG, 1, {}, { servers: { a: LONG }, list: [[LONG], 'ours'] });
    const some = (fields: object) =>
      fc.record({ a: other, b: other, ...fields, y: other, z: other }, { requiredKeys: [] });
    const settings = some({
      servers: some({ 'socratic-shell': some({ command: other }) }),
      features: some({ flag: other }),
      hooks: some({ Stop: fc.array(fc.oneof(other, fc.constant(hook.value)), { maxLength: 4 }) }),
    });
    const remarks = fc.array(fc.constantFrom('', '', '', ' // a, }', ` /* ${LONG} */`, ` // "${LONG}`), {
      minLength: 3,
    });
    const property = fc.property(settings, remarks, fc.constantFrom('\n', '\r\n'), (value, added, eol) => {
      const lines = JSON.stringify(value, null, '\t').split('\n');
      assertSameAsOnTheWhole(
        file,
        lines.map((line, index) => line + added[index % added.length] + eol).join(''),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('are those to the whole, in TOML', () => {
    const file: SharedFile = { path: 'a', format: 'toml', entries: SERVER };
    assertSameAsOnTheWhole(file, `# Mine\r\n# ${LONG}`);
    const keys = fc.shuffledSubarray([
      `a = "${LONG}\\" [" # ]'`,
      `"b.=" . c = '${LONG}\\'`,
      `d = """\n[features]\n${LONG}\\"""""`,
      `e = '''\n[servers] ${LONG}''''`,
      `f = [\n  ["features"], # ${LONG}"\n  { g = "" },\n]`,
      `  # [features] ${LONG}`,
      `# "${LONG}`,
      '',
      'flag = true',
    ]);
    const headers = fc.shuffledSubarray([
      '[ "fe\\u0061tures" ]',
      '[features.more]',
      '[servers]',
      '[servers.mine]',
      '[servers.theirs] # [',
      "[servers.'socratic-shell']",
      '[[list]]',
      '["other]"]',
    ]);
    const bodies = fc.array(keys, { minLength: 3, maxLength: 3 });
    const property = fc.property(headers, bodies, fc.constantFrom('\n', '\r\n'), (names, contents, eol) => {
      const lines = [...contents[0], ...names.flatMap((name, index) => [name, ...contents[(index + 1) % 3]])];
      assertSameAsOnTheWhole(file, `# Mine\n${lines.join('\n')}`.replaceAll('\n', eol));
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
