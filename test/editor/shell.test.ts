import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import {
  assertIncludes,
  assertNothingTyped,
  attachmentOf,
  receive,
  type StartedAgent,
} from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { SessionsView } from '../support/sessions-view';
import type { Terminal } from '../support/terminal';
import { eventually } from '../support/wait';

describe('from a shell, and between agents', () => {
  let window: EditorWindow;
  let api: StartedAgent;
  let web: StartedAgent;
  let shell: Terminal;
  const editor = useEditor({}, async () => {
    editor.writeFiles({
      'shop/api/orders.txt': 'one\ntwo\nthree\nfour\n',
      'shop/web/src/basket.txt': 'basket\n',
    });
    window = await editor.openWindow('shop');
    api = await window.startAgent({ name: 'api', cwd: 'api' });
    web = await window.startAgent({ name: 'web', cwd: 'web' });
    shell = await window.createTerminal({ name: 'shell' });
  });

  let commands = 0;
  /** Runs a line at the terminal's prompt, and gives the screen, unwrapped, once it has ended with this code. */
  async function run(line: string, code: number) {
    const mark = `ended-${++commands}`;
    await shell.run(`clear; (${line}); echo ${mark}:$?`);
    const screen = await shell.waitForText(new RegExp(`^${mark}:\\d+$`, 'm'));
    assert.match(screen, new RegExp(`^${mark}:${code}$`, 'm'));
    return screen.replaceAll('\n', '');
  }

  it('types piped input for the agent of the current folder, and leaves Enter to the user', async () => {
    await web.hook('claude', 'Stop');
    const line = String.raw`cd web/src; printf 'FAIL\t\033[31mred\r\n' | socratic-shell ask "why does this fail?"`;
    assert.match(await run(line, 0), /Typed into claude in "web".*left for you to submit/);
    const message = await receive(web, 'why does this fail?');
    assert.equal(await attachmentOf(web, message), 'FAIL\t\x1b[31mred\r\n');
    await assertNothingTyped(api, web);
  });

  it('sends lines of a file to a named session, and does not read a terminal', async () => {
    await run('cd web; socratic-shell ask --to api --file ../api/orders.txt:2-3 --file src what now', 0);
    const message = await receive(api, 'what now');
    assertIncludes(message, 'about orders.txt:2-3:\n```\ntwo\nthree\n```');
    assertIncludes(message, `${editor.path('shop/web/src')}.`);
  });

  it('leaves the keyboard where it is when the pipe ends late, also if it needs a pick', async () => {
    const late = (folder: string, question: string) =>
      run(`cd ${folder}; (sleep 6; echo FAIL) | socratic-shell ask ${question}`, 0);
    await window.openFile('api/orders.txt');
    await Promise.all([late('api', 'routed'), receive(api, 'routed')]);
    assert.ok(await window.textEditorHasFocus());
    await window.notifications.waitFor('An ask from a shell is in the box of Claude Code');

    const ended = late('.', 'undecided');
    await window.notifications.waitFor('is ready, and needs you');
    assert.ok(await window.textEditorHasFocus());
    await window.notifications.click('is ready, and needs you', 'Continue');
    await window.quickInput.pick('web');
    await Promise.all([ended, receive(web, 'undecided')]);
    await window.executeCommand('socraticShell.forgetChoices');
    await window.executeCommand('notifications.clearAll');
  });

  it('types nothing when --to names no session, or several', async () => {
    assert.match(await run('socratic-shell ask --to nobody hello', 4), /No session is named "nobody"/);
    assert.match(await run('socratic-shell ask --to claude hello', 4), /"claude" names \d+ sessions/);
    await assertNothingTyped(api, web);
  });

  it('waits for the picker where the folder does not decide, and tells of a cancel', async () => {
    const cancelled = run('socratic-shell ask first', 5);
    await window.quickInput.rows();
    await window.quickInput.cancel();
    assert.match(await cancelled, /Choose the session in the editor.*cancelled/);
    const picked = run('socratic-shell ask second', 0);
    await window.quickInput.pick('web');
    await picked;
    await receive(web, 'second');
  });

  it('finds the window by the folder from outside the editor, and gives the outcome as JSON', async () => {
    async function askFromOutside(input: string) {
      const child = spawn(editor.launcher, ['ask', '--json', 'outside'], {
        cwd: editor.path('shop/api'),
        env: {},
      });
      child.stdin.end(input);
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'exit'),
      ]);
      return { answer: JSON.parse(stdout), stderr, code };
    }
    const input = `${'x'.repeat(1024 * 1024 - 1)}\n`;
    const { answer, code } = await askFromOutside(input);
    assert.deepEqual([code, answer.outcome, answer.session.terminal], [0, 'typed', 'api']);
    assert.ok((await attachmentOf(api, await receive(api, 'outside'))) === input);

    await api.setRaw(false);
    const refused = await askFromOutside('log');
    await api.setRaw(true);
    assert.deepEqual([refused.code, refused.answer.outcome], [1, 'failed']);
    assert.match(refused.stderr, /Nothing was sent\. Claude Code is not taking input/);
    await window.executeCommand('notifications.clearAll');
  });

  it('shows unread messages in the view, through a reload and until they are read', async () => {
    const view = await new SessionsView(window).show();
    assert.ok(!(await api.callTool('send_message', { to: 'web', text: 'The schema changed.' })).isError);
    await view.waitFor(/^web .*(\n {2}.*)*\n {2}1 unread message \| from api$/m);
    await window.reload();
    await view.show();
    await view.waitFor(/1 unread message \| from api/);
    assert.match((await web.callTool('read_inbox')).text, /The schema changed\./);
    await eventually(async () => assert.doesNotMatch(await view.text(), /unread message/));
    await assertNothingTyped(api, web);
  });

  it('asks no terminal to relaunch after a reload, and keeps the command on PATH', async () => {
    const tabs = window.page.locator('.tabs-list .monaco-list-row');
    const warnings = tabs.locator('[class*="monaco-decoration-iconBadge"]');
    await window.reload();
    await shell.focus();
    await run('socratic-shell --version', 0);
    const added = await window.createTerminal({ name: 'added' });
    await added.run('command -v socratic-shell');
    await added.waitForText(/^\/.*\/bin\/socratic-shell$/m);
    assert.deepEqual([await tabs.count(), await warnings.count()], [4, 0]);

    // A real change does raise the warning, so the count above could have failed.
    await window.evaluate((_vscode, _argument, { context }) =>
      context.environmentVariableCollection.replace('CHANGED', '1'),
    );
    await warnings.first().waitFor();
  });
});
