import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { projectRoot } from '../../scripts/project';
import { useHeadlessEditor } from '../support/integration/editor';

const SUBCOMMANDS = [
  'ask',
  'sessions',
  'turns',
  'agents',
  'connect',
  'disconnect',
  'doctor',
  'channel',
  'launch',
  'hook',
  'mcp',
  'stand-in',
];

describe('the command line', () => {
  // It has a launcher with a socket folder of its own, and no window.
  const editor = useHeadlessEditor();

  const run = (args: string[], input: string | Buffer = '') =>
    spawnSync(editor.launcher, args, {
      input,
      cwd: editor.home,
      env: { HOME: editor.home },
      encoding: 'utf8',
    });
  function assertFails({ status, stdout, stderr }: ReturnType<typeof run>, code: number, cause: RegExp) {
    assert.deepEqual({ status, stdout }, { status: code, stdout: '' });
    assert.match(stderr, /^socratic-shell: /);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /^ +at /m);
  }

  it('lists these subcommands and no others', () => {
    assert.deepEqual(run(['--help']).stdout.match(/(?<=^ {2})[a-z-]+/gm), SUBCOMMANDS);
  });

  for (const name of SUBCOMMANDS) {
    it(`${name} has help and a reference, and refuses wrong usage on stderr with code 2`, () => {
      const { status, stdout, stderr } = run([name, '--help']);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
      assert.match(stdout, new RegExp(`^Usage: socratic-shell ${name}\\b[^]*^Exit codes: 0 `, 'm'));
      const reference = readFileSync(path.join(projectRoot, 'docs/reference.md'), 'utf8');
      for (const word of [`socratic-shell ${name}`, ...(stdout.match(/--[a-z-]+/g) ?? [])]) {
        assert.ok(reference.includes(word), `docs/reference.md has no ${word}`);
      }
      assertFails(run([name, '--no-such-option']), 2, /no-such-option|needs an agent/);
    });
  }

  it('lists its subcommands, and refuses a missing or unknown one', () => {
    const { stdout } = run(['--help']);
    for (const name of SUBCOMMANDS) assert.match(stdout, new RegExp(`^ +${name} +\\S`, 'm'));
    assertFails(run([]), 2, /A command is needed/);
    assertFails(run(['constructor']), 2, /There is no command "constructor"/);
  });

  describe('ask', () => {
    it('says so with code 3 when no editor is open', () => {
      assertFails(run(['ask', 'why?'], 'log'), 3, /No VS Code window/);
    });

    it('refuses bad input with code 2', () => {
      writeFileSync(path.join(editor.home, 'half.txt'), 'x'.repeat(600_000));
      assertFails(run(['ask', ' ']), 2, /nothing to ask/);
      assertFails(run(['ask', 'why?'], Buffer.from([0x89, 0x50, 0])), 2, /binary/);
      assertFails(run(['ask', 'why?'], Buffer.alloc(2 * 1024 * 1024)), 2, /binary/);
      assertFails(run(['ask', 'why?'], Buffer.from('café', 'latin1')), 2, /not valid UTF-8/);
      assertFails(run(['ask', 'why?'], 'x'.repeat(1024 * 1024 + 1)), 2, /limit of 1 MiB/);
      assertFails(run(['ask', '--file', 'half.txt:1'], 'x'.repeat(600_000)), 2, /together/);
      assertFails(run(['ask', '--file', 'missing.txt:1-2']), 2, /no file "missing.txt"/);
    });

    it('stops reading an endless pipe', () => {
      const options = { env: editor.environment, encoding: 'utf8' } as const;
      assertFails(spawnSync('/bin/sh', ['-c', 'yes | "$0" ask why', editor.launcher], options), 2, /limit/);
    });

    it('goes on without a stdin that its parent leaves open and unused', async () => {
      const child = spawn(editor.launcher, ['ask', 'why?'], { env: editor.environment });
      const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
      assert.equal(code, 3);
      assert.match(stderr, /nothing came on stdin/);
    });
  });
});
