import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { chooseTarget, type Offer } from '../../bridge/cli/ask';
import { readAskedFile } from '../../bridge/cli/ask-input';
import { subcommands } from '../../bridge/cli/main';
import { projectRoot } from '../../scripts/project';
import { HeadlessEditor } from '../support/headless/editor';

describe('the command line', () => {
  // It has a launcher with a socket folder of its own, and no window.
  let editor: HeadlessEditor;
  before(async function () {
    this.timeout(120_000);
    editor = await HeadlessEditor.start();
  });
  after(() => editor.close());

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

  for (const name of Object.keys(subcommands)) {
    it(`${name} has help and a reference, and refuses wrong usage on stderr with code 2`, () => {
      const { status, stdout, stderr } = run([name, '--help']);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
      assert.match(stdout, new RegExp(`^Usage: socratic-shell ${name}\\b[^]*^Exit codes: 0 `, 'm'));
      const reference = readFileSync(path.join(projectRoot, 'docs/cli.md'), 'utf8');
      for (const word of [`## ${name}\n`, ...(stdout.match(/--[a-z-]+/g) ?? [])]) {
        assert.ok(reference.includes(word), `docs/cli.md has no ${word}`);
      }
      assertFails(run([name, '--no-such-option']), 2, /no-such-option|needs an agent/);
    });
  }

  it('lists its subcommands, and refuses a missing or unknown one', () => {
    const { stdout } = run(['--help']);
    for (const name of Object.keys(subcommands)) assert.match(stdout, new RegExp(`^ +${name} +\\S`, 'm'));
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

  describe('ask --file', () => {
    const long = 'é'.repeat(70_000);
    const read = (argument: string) => readAskedFile(argument, editor.home);
    before(() => {
      const files = {
        'a.txt': 'one\r\n\ttwo\n\nfour',
        'long.txt': `${long}\n${long}\nend\n`,
        'odd:2': 'x',
        empty: '',
      };
      for (const [name, content] of Object.entries(files))
        writeFileSync(path.join(editor.home, name), content);
      mkdirSync(path.join(editor.home, 'folder'));
    });

    const parts = {
      'a.txt:1-2': { from: 1, to: 2, text: 'one\r\n\ttwo\n' },
      'a.txt:3': { from: 3, to: 3, text: '\n' },
      'a.txt:4-99': { from: 4, to: 4, text: 'four' },
      'long.txt:2-9': { from: 2, to: 3, text: `${long}\nend\n` },
      'odd:2:1': { from: 1, to: 1, text: 'x' },
      'odd:2': undefined,
      folder: undefined,
    };
    for (const [argument, part] of Object.entries(parts)) {
      it(`reads ${argument}`, async () => assert.deepEqual((await read(argument)).part, part));
    }

    const faults = {
      'a.txt:0-2': /no range/,
      'a.txt:3-2': /no range/,
      'long.txt:4': /no line 4: it has 3/,
      'empty:1': /no line 1: it has 0/,
      'folder:1': /not a file/,
      'a.txt:x': /no file/,
      '': /no file/,
    };
    for (const [argument, fault] of Object.entries(faults)) {
      it(`refuses "${argument}"`, () => assert.rejects(read(argument), fault));
    }
  });
});

describe("the target of a shell's ask", () => {
  /** Each session is written as id/agent/terminal. */
  const window = (pid: number, sessions: string[], rest: Partial<Offer['result']> = {}) =>
    ({
      endpoint: { pid },
      result: {
        nearness: 0,
        sessions: sessions
          .map((row) => row.split('/'))
          .map(([id, agent, terminal]) => ({ id, agent, terminal })),
        ...rest,
      },
    }) as Offer;
  const target = (offers: Offer[], to?: string) => {
    const { endpoint, sessionId } = chooseTarget(offers, to);
    return sessionId ?? endpoint.pid;
  };
  const [api, web, docs] = ['1-1/claude/api', '2-2/claude/web', '3-3/codex/Claude'];
  const refused = (message: RegExp) => ({ exitCode: 4, message });

  it('is the window that has the terminal, the later one if two have', () => {
    assert.equal(target([window(1, [api], { nearness: 9 }), window(2, [], { callerSince: 5 })]), 2);
    assert.equal(target([window(1, [api], { callerSince: 5 }), window(2, [], { callerSince: 6 })]), 2);
    assert.equal(target([window(1, [], { callerSince: 5 }), window(2, [api], { callerSince: 5 })]), 2);
  });

  it('is, from outside, the window nearest to the folder, or the only one with sessions', () => {
    assert.equal(target([window(1, [api], { nearness: 2 }), window(2, [web], { nearness: 3 })]), 2);
    assert.equal(target([window(1, []), window(2, [web])]), 2);
  });

  it("is never a guess between windows, nor another project's agent", () => {
    assert.throws(() => target([window(1, [api]), window(2, [web])]), refused(/not decide[^]*1-1[^]*2-2/));
    assert.throws(
      () => target([window(1, [], { nearness: 2 }), window(2, [web])]),
      refused(/has no session/),
    );
    assert.throws(() => target([window(1, [])]), refused(/There is no session/));
  });

  it("is named by id, then name, then agent, and the terminal's own window settles a tie", () => {
    const windows = [window(1, [api], { callerSince: 1 }), window(2, [web])];
    assert.deepEqual(
      ['2-2', 'WEB', 'claude'].map((to) => target(windows, to)),
      ['2-2', '2-2', '1-1'],
    );
    assert.equal(target([window(1, [api, docs])], 'claude'), '3-3');
    assert.throws(() => target([window(1, [api]), window(2, [web])], 'claude'), refused(/names 2 sessions/));
    assert.throws(() => target(windows, ''), refused(/No session is named/));
  });
});
