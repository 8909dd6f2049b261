import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { assertNothingTyped, receivePaste } from '../support/assertions';
import { lookAway, noticesSoFar } from '../support/attention';
import { isFullRun } from '../support/full-run';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf, waitForStatus } from '../support/turns';
import { eventually } from '../support/wait';

describe('status in the editor', () => {
  const { editor, window, programs, reset } = useSharedEditor(
    {
      files: { 'shop/code.txt': 'some code\n', 'shop/.git/HEAD': 'ref: refs/heads/trunk\n' },
      settings: { 'socraticShell.notifications.longTurnSeconds': 0 },
    },
    () => view.show(),
  );
  const view = new SessionsView(window);

  /** It draws no box, which would soon outweigh the hooks that a test runs for it. */
  async function start(name: string, options = {}) {
    const agent = await window.startAgent({ name, cwd: name, box: false, ...options });
    return Object.assign(agent, { hooks: hooksOf(agent) });
  }

  const setSetting = (name: string, value: unknown) => window.configure(`socraticShell.${name}`, value);

  afterEach(reset);

  it('welcomes the user while there is no session', async () => {
    await view.pane.getByRole('button', { name: 'Start Session' }).waitFor();
    await view.statusItem.waitFor({ state: 'hidden' });
  });

  it('shows the same state in the view, the status bar, the picker and the listing', async () => {
    const api = await start('api');
    await api.hooks.prompt('Fix the tests');
    await api.hooks.dialog('npm test');
    await view.waitFor(/^api \| waiting <1m · Claude Code\n {2}shop\/api \(trunk\)\n {2}Run npm test\?$/m);
    await view.statusItem.getByText('1 waiting').waitFor();
    assert.equal(await view.badge.innerText(), '1');
    assert.equal((await waitForStatus(api, 'waiting')).summary, 'Running npm test');

    const asked = window.executeCommand('socraticShell.askChoosingSession');
    assert.match(
      (await window.quickInput.rows())[0].description,
      /waiting <1m · Claude Code · Run npm test\?/,
    );
    await window.quickInput.cancel();
    await asked;

    const renamed = window.executeCommand(
      'socraticShell.renameSession',
      (await waitForStatus(api, 'waiting')).id,
    );
    await window.quickInput.answer('Orders');
    await renamed;
    await view.waitFor(/^Orders \| waiting/m);
    await view.click('Orders');
    await window.waitForFocusIn('api');
  });

  it('follows the screen of an unknown agent, and never takes silence or its own word for leave to submit', async () => {
    const agent = await start('plain', { clientName: 'homemade' });
    await waitForStatus(agent, 'quiet');
    let frame = 0;
    await eventually(async () => {
      await agent.print(`\rthinking ${frame++}`);
      assert.equal((await editor.waitForSession(agent.terminal)).status, 'working');
    });
    assert.ok(!(await agent.callTool('report_status', { state: 'idle', summary: 'All tidy' })).isError);
    await view.waitFor(/idle.* · homemade[^]*All tidy/);
    await window.openFile('code.txt');
    assert.equal(await window.ask('Sure?'), 'typed');
    await receivePaste(agent, 'Sure?');
    await assertNothingTyped(agent);
  });

  it('ignores the hooks of a headless agent that the session has started', async () => {
    const outer = await start('outer');
    await outer.hooks.prompt('Outer task');
    const inner = editor.prepareAgent({ programName: 'claude', args: ['-p', 'x'], raw: false, reads: false });
    await outer.spawn(inner.argv, { env: inner.env });
    await inner.started();
    await hooksOf(inner).prompt('Inner task');
    await hooksOf(inner).stop('Inner reply');
    await outer.hooks.tool('make');
    await view.waitFor(/Running make/);
    assert.doesNotMatch(await window.log(), new RegExp(`${outer.pid}-.* is idle`));
    assert.equal((await editor.sessions()).length, 1);
  });

  it('notifies of a dialog and of a failure, but not in the terminal that the user is looking at', async () => {
    const [seen, unseen] = [await start('seen'), await start('unseen')];
    await window.executeCommand(
      'socraticShell.focusSession',
      (await editor.waitForSession(seen.terminal)).id,
    );
    await window.waitForFocusIn('seen');
    await seen.hooks.dialog('ls');
    await unseen.hooks.dialog('rm -r build');
    await window.notifications.waitFor('“unseen” needs you: Run rm -r build?');
    await unseen.hooks.fail('No connection');
    const { buttons } = await window.notifications.waitFor('“unseen” has failed: No connection');
    assert.deepEqual(buttons, ['Replace Agent', 'Show Terminal']);
    assert.equal((await window.notifications.messages()).length, 2);
    await window.notifications.click('has failed', 'Show Terminal');
    await window.waitForFocusIn('unseen');
  });

  it('notifies once for turn ends with background tasks, a last one and a reminder, and keeps it unread', async () => {
    const agent = await start('long');
    await agent.hooks.prompt('Build everything');
    await view.waitFor(/Build everything/);
    await lookAway(window);
    for (const round of [1, 2, 3]) {
      await agent.hooks.stop(`Waiting, round ${round}`, [{ id: 'build' }]);
      await view.waitFor(new RegExp(`round ${round}\n {2}Background tasks`));
      await agent.hooks.prompt('<task-notification>');
    }
    await agent.hooks.stop('Built');
    await window.notifications.waitFor('Built');
    await agent.hooks.remind();
    await view.waitFor(/^long \| idle <1m, unread/m);
    await window.press('Control+k');
    await window.press('j');
    await window.waitForFocusIn('long');
    await view.waitFor(/^long \| idle <1m ·/m);
    assert.deepEqual(await noticesSoFar(window), ['“long” has finished: Built']);
  });

  it('says once that all are done, when the last busy agent has died, and leaves out a kind that is off', async () => {
    await setSetting('notifications.finished', false);
    const agents = [await start('one'), await start('two'), await start('doomed')];
    for (const agent of agents) await agent.hooks.prompt('Work');
    await view.waitFor(/(^ {2}Work$[^]*){3}/m);
    await lookAway(window);
    await agents[2].hooks.dialog('sleep 9');
    await agents[0].hooks.stop();
    await agents[1].hooks.stop();
    await view.statusItem.getByText('1 waiting, 2 unread').waitFor();
    await window.notifications.waitFor('needs you');
    const needsYou = '“doomed” needs you: Run sleep 9?';
    assert.deepEqual(await window.notifications.messages(), [needsYou]);
    process.kill(agents[2].pid, 'SIGKILL');
    await window.notifications.waitFor('All agents are done.');
    assert.deepEqual(await noticesSoFar(window), ['All agents are done.', needsYou]);
  });

  it('plays a sound and shows a system notification on opt-in, only while the window has no focus', async () => {
    const record = editor.path('alerts');
    for (const name of ['notify-send', 'canberra-gtk-play', 'osascript', 'afplay']) {
      programs.install(name, `echo "$*" >> ${record}`);
    }
    async function setFocus(focused: boolean) {
      // A headless page cannot lose the focus, so it is told that it has.
      await window.page.evaluate(
        `document.hasFocus = () => ${focused}; dispatchEvent(new Event('${focused ? 'focus' : 'blur'}'))`,
      );
      await eventually(async () =>
        assert.equal(await window.evaluate((vscode) => vscode.window.state.focused), focused),
      );
    }
    const [present, away] = [await start('present'), await start('away')];
    for (const name of ['sound', 'system']) await setSetting(`notifications.${name}`, true);
    await lookAway(window);
    await present.hooks.dialog('ls');
    await window.notifications.waitFor('“present” needs you');
    await setFocus(false);
    try {
      await away.hooks.dialog('cat private-notes');
      await eventually(() => assert.equal(readFileSync(record, 'utf8').trim().split('\n').length, 2));
      assert.match(readFileSync(record, 'utf8'), /“away” needs you\.$/m);
      assert.doesNotMatch(readFileSync(record, 'utf8'), /present|private-notes/);
    } finally {
      await setFocus(true);
    }
  });

  it("shows an agent's text as text, with no link and no icon", async () => {
    const agent = await start('sly');
    await lookAway(window);
    await agent.hooks.dialog('[go](command:workbench.action.quit) $(zap) <b>bold</b>');
    assert.deepEqual((await window.notifications.waitFor('workbench.action.quit')).links, []);
    await view.waitFor(/\[go\].?\(command:workbench\.action\.quit\) \$.?\(zap\) <b>bold<\/b>/);
    const { page } = window;
    await view.hover('bold');
    await page.locator('.monaco-hover', { hasText: 'bold</b>' }).waitFor();
    assert.equal(await page.locator('.monaco-hover a').count(), 0);
    const asked = window.executeCommand('socraticShell.askChoosingSession');
    assert.match((await window.quickInput.rows())[0].description, /zap/);
    assert.equal(await page.locator('.codicon-zap').count(), 0);
    await window.quickInput.cancel();
    await asked;
  });

  it('does not gather the output of a command that goes on [slow]', async () => {
    const megabytes = isFullRun ? 16 : 8;
    const terminal = await window.createTerminal({ name: 'server' });
    await terminal.run(
      `echo ready; read; yes "$(seq -s " " 25)" | head -c ${megabytes}000000; echo; echo "over $?"; read`,
    );
    await terminal.waitForText(/^ready/m);
    const before = await window.megabytesInUse();
    await terminal.type('\r');
    await eventually(async () => assert.match(await terminal.screen(), /^over 0/m), 100_000);
    // The latest batch, which can be most of the output, is in use until another comes.
    await terminal.type('.');
    await eventually(async () => {
      const growth = (await window.megabytesInUse()) - before;
      assert.ok(growth < megabytes / 2, `${megabytes} MB of output have left ${growth} MB behind.`);
    });
  });
});
