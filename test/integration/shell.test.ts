import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertIncludes, attachmentOf, receivePaste } from '../support/assertions';
import { useHeadlessEditor } from '../support/integration/editor';
import type { HeadlessTerminal } from '../support/integration/terminal';
import type { HeadlessWindow, SeatedAgent } from '../support/integration/window';

/** How long the command takes the user to stay with it. */
const ATTENTION_MS = 5000;
const LARGEST_INPUT = `${'x'.repeat(1024 * 1024 - 1)}\n`;

describe('asking from a shell', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  let api: SeatedAgent;
  let web: SeatedAgent;
  let shell: HeadlessTerminal;
  let commands = 0;

  /** Runs a line at the terminal's prompt, and gives the screen, unwrapped, once it has ended with this code. */
  async function run(line: string, code: number) {
    const mark = `ended-${++commands}`;
    shell.run(String.raw`printf '\033c'; (${line}); echo ${mark}:$?`);
    const screen = await shell.waitForText(new RegExp(`^${mark}:\\d+$`, 'm'));
    assert.match(screen, new RegExp(`^${mark}:${code}$`, 'm'));
    return screen.replaceAll('\n', '');
  }

  async function askFromOutside(question: string, input: string, holdPipe = async () => {}) {
    const child = spawn(editor.launcher, ['ask', '--json', question], { cwd: api.terminal.folder, env: {} });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    await new Promise((resolve) => child.stdin.write(input, resolve));
    await holdPipe();
    child.stdin.end();
    const [stdout, stderr, [code]] = await ended;
    return { answer: JSON.parse(stdout), stderr, code };
  }

  before(async () => {
    editor.writeFiles({
      'shop/api/orders.txt': 'one\ntwo\nthree\nfour\n',
      'shop/web/src/basket.txt': 'basket\n',
    });
    window = await editor.openWindow('shop');
    [api, web, shell] = await Promise.all([
      window.startAgent({ name: 'api', cwd: 'api' }),
      window.startAgent({ name: 'web', cwd: 'web' }),
      window.createTerminal({ name: 'shell' }),
    ]);
  });
  beforeEach(() => void (window.writes.length = 0));

  it('types piped input for the agent of the current folder, and leaves Enter to the user', async () => {
    await web.hook('claude', 'Stop');
    const raised = once(window, 'raised');
    const line = String.raw`cd web/src; printf 'FAIL\t\033[31mred\r\n' | socratic-shell ask "why does this fail?"`;
    assert.match(await run(line, 0), /Typed into claude in "web".*Press Enter in the terminal/);
    const message = await receivePaste(web, 'why does this fail?');
    assert.equal(await attachmentOf(web, message), 'FAIL\tred\n');
    assert.equal(window.writes.length, 1);
    await raised;
  });

  it("reads PowerShell's UTF-16, and sends a progress line as it was left", async () => {
    writeFileSync(editor.path('output.txt'), '\ufeff10%\r100%\r\n\tcafé 日本\r\n', 'utf16le');
    await run(`socratic-shell ask --to web "what is this?" < '${editor.path('output.txt')}'`, 0);
    assert.equal(await attachmentOf(web, await receivePaste(web, 'what is this?')), '100%\n\tcafé 日本\n');
  });

  it('sends lines of a file to a named session, and does not read a terminal', async () => {
    await run('cd web; socratic-shell ask --to api --file ../api/orders.txt:2-3 --file src what now', 0);
    const message = await receivePaste(api, 'what now');
    assertIncludes(message, 'about orders.txt:2-3:\n```\ntwo\nthree\n```');
    assertIncludes(message, `${editor.path('shop/web/src')}.`);
  });

  it('types nothing when --to names no session, or several', async () => {
    assert.match(await run('socratic-shell ask --to nobody hello', 4), /No session is named "nobody"/);
    assert.match(await run('socratic-shell ask --to claude hello', 4), /"claude" names 2 sessions/);
    assert.deepEqual(window.writes, []);
  });

  it('waits for the picker where the folder does not decide, and tells of a cancel', async () => {
    const cancelled = run('socratic-shell ask first', 5);
    (await window.nextDialog('pickSession')).answer();
    assert.match(await cancelled, /Choose the session in the editor.*cancelled/);
    await Promise.all([run('socratic-shell ask second', 0), window.pick(web)]);
    await receivePaste(web, 'second');
  });

  it('finds the window by the folder from outside the editor, and gives the outcome as JSON', async () => {
    const { answer, code } = await askFromOutside('outside', LARGEST_INPUT);
    assert.deepEqual([code, answer.outcome, answer.session.terminal], [0, 'typed', 'api']);
    assert.ok((await attachmentOf(api, await receivePaste(api, 'outside'))) === LARGEST_INPUT);

    await api.press('\x12');
    await api.terminal.flush();
    const queued = await askFromOutside('queued', 'log');
    assert.deepEqual([queued.code, queued.answer.outcome], [0, 'held']);
    await api.press('\x1b\x03');
    await receivePaste(api, 'queued');

    // A file in the place of its folder of attachments makes a long ask fail.
    const blocker = path.join(editor.dataFolder, 'sessions-v1', api.id, 'attachments');
    await window.waitForSession(api.terminal, { sight: 'draft' });
    rmSync(blocker, { recursive: true, force: true });
    writeFileSync(blocker, '');
    const refused = await askFromOutside('refused', 'log\n'.repeat(5000));
    rmSync(blocker);
    assert.deepEqual([refused.code, refused.answer.outcome], [1, 'failed']);
    assert.match(refused.stderr, /Nothing was sent\..*attachments/);
  });

  it('marks an ask whose pipe ends late, and does not raise the window for it [slow]', async () => {
    const events: string[] = [];
    for (const event of ['raised', 'late']) window.on(event, () => events.push(event));
    // No pipe holds this much, so the command's clock is running by the time that it is written.
    const { code } = await askFromOutside('slow', LARGEST_INPUT, () => sleep(ATTENTION_MS));
    await receivePaste(api, 'slow');
    assert.deepEqual([code, events], [0, ['late']]);
  });
});
