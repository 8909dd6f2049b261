import assert from 'node:assert/strict';
import path from 'node:path';
import { lookAway } from '../support/attention';
import { Repository } from '../support/git';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { ThreadWidgets } from '../support/threads';
import { hooksOf, toolsOf, waitForStatus } from '../support/turns';
import { eventually } from '../support/wait';

describe('sessions as a new user finds them', () => {
  const { window, reset } = useSharedEditor(
    { files: { 'shop/code.txt': 'some code\n', 'shop/other.txt': 'other code\n' } },
    () => view.show(),
  );
  const view = new SessionsView(window, 'asTheyAre');
  const threads = new ThreadWidgets(window);

  afterEach(reset);

  it('take two lines each, with a name, a state and the one thing that matters, until expanded [slow]', async () => {
    const start = (cwd: string, options = {}) =>
      window.startAgent({ name: 'zsh', cwd, box: false, ...options });
    const web = path.join(window.folder, 'web');
    Repository.create(web, { 'a.txt': 'a\n' });
    const [asking, done, limited] = [await start('api'), await start('web'), await start('api')];
    await start('docs', { name: 'A terminal with a very long name indeed' });
    const busy = await start('.', { box: true, hooks: true });
    await view.waitFor(/^api \|[^]*^web \|[^]*^api \(2\) \|/m);

    await hooksOf(asking).prompt('Fix the flaky checkout tests in CI');
    await hooksOf(done).prompt('Add a dark theme');
    await hooksOf(limited).prompt('Go');
    await busy.press('Upgrade the router\r');
    await waitForStatus(busy, 'working');
    await lookAway(window);
    await hooksOf(asking).dialog('npm test');
    await toolsOf(done).write(path.join(web, 'a.txt'), 'dark\n');
    await hooksOf(done).stop('The theme follows the system.');
    await hooksOf(limited).fail('rate_limit');
    assert.equal(await window.ask('Why this?'), 'held');
    const lines = [
      /^Fix the flaky checkout… \| waiting \S+ · Claude Code$/,
      /^Run npm test\?$/,
      /^Add a dark theme \| idle \S+, unread/,
      /^1 file to review \| The theme follows the system\.$/,
      /^api \(2\) \| failed \S+, unread · rate limit/,
      /^Rate limit/,
      /^A terminal with a.*…indeed \| /,
      /^shop\/docs$/,
      /^Upgrade the router \| working \S+ · 1 queued/,
      /^Queued: Why this\?$/,
    ];
    await eventually(async () => {
      const shown = (await view.text()).split('\n');
      assert.equal(shown.length, lines.length, shown.join('\n'));
      shown.forEach((line, index) => assert.match(line, lines[index]));
    });
    for (const name of ['Fix the flaky', 'A terminal with']) assert.ok(await view.showsState(name), name);
    await window.notifications.waitFor('“Fix the flaky checkout…” needs you: Run npm test?');
    const recent = window.executeCommand('socraticShell.showRecentAsks');
    assert.match((await window.quickInput.rows())[0].detail!, /code\.txt:1 · Upgrade the router/);
    await window.quickInput.cancel();
    await recent;

    await view.runAction('Queued: Why this?', 'Cancel');
    await view.waitFor(/^Upgrade the router \| working \S+ · Claude Code/m);
    await view.expand('Add a dark theme');
    await hooksOf(done).prompt('And a light one too');
    await view.waitFor(
      /^Add a dark theme \| working.*\n {2}shop\/web.*\n {2}And a light one too\n(.*\n)* {2}2 turns\napi/m,
    );
    await view.expand('Add a dark theme');
    await view.waitFor(/^Add a dark theme \| working.*\nAnd a light one too\napi/m);
  });

  it('are read once the answer is in sight beside the code, or has been opened [slow]', async () => {
    const agent = await window.startAgent({ name: 'api', hooks: true });
    async function answerOutOfSight(question: string, answer: string) {
      await lookAway(window);
      assert.equal(await window.ask(question), 'submitted');
      await window.openFile('other.txt');
      await agent.endTurn(answer);
      await view.waitFor(/^api \| idle \S+, unread/);
    }
    await answerOutOfSight('Why?', 'Because.');
    await window.openFile('code.txt');
    await threads.with('Because.').waitFor();
    await view.waitFor(/^api \| idle \S+ ·/);

    await answerOutOfSight('How?', 'Like so.');
    // The shared editor runs without the built-in Markdown extension.
    await window.evaluate((vscode, _, { disposables }) => {
      disposables.push(vscode.commands.registerCommand('markdown.showPreviewToSide', () => undefined));
    });
    const recent = window.executeCommand('socraticShell.showRecentAsks');
    await window.quickInput.pick('How?');
    await window.quickInput.pick('Open the Answer');
    await recent;
    await view.waitFor(/^api \| idle \S+ ·/);

    await answerOutOfSight('When?', 'Now.');
    await agent.press('o');
    await view.waitFor(/^api \| idle \S+ ·/);
  });
});
