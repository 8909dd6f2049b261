import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { connect } from '../support/agents/checked-connect';
import { useRealAgents } from '../support/agents/in-editor';
import { allOrJust } from '../support/agents/matrix';
import { CLEAR_LINE, type RealAgent } from '../support/agents/real-agent';
import { agentIdOf, recipeWithId, type Recipe } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertExited, assertIncludes } from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { isFullRun } from '../support/full-run';
import { Repository } from '../support/git';
import { SessionsView } from '../support/sessions-view';
import { clickInDialog, dialogText, terminalNamed } from '../support/setup-dialogs';
import { eventually, waitFor } from '../support/wait';

const CODE = 'def total(prices):\n    return sum(prices) * 1.2';
const [claude, codex] = ['claude', 'codex'].map(recipeWithId);

describe('real agents that are resumed', () => {
  const agents = useRealAgents();
  const project = () => agents.editor.path('workspace/project');
  const run = (command: string, argument?: object) =>
    agents.window.executeCommand<string>(`socraticShell.${command}`, argument);

  before(() => agents.editor.writeFiles({ 'workspace/project/prices.py': CODE }));

  async function startAndSay(recipe: Recipe, name: string, words: string, { isConnected = false } = {}) {
    const agent = await agents.start(recipe, { cwd: project(), name });
    if (isConnected) await agent.trustHooks();
    await agent.ready();
    await agent.turn(() => agent.prompt(words));
    return agent;
  }

  const endedAs = (name: string) =>
    waitFor(`the ended session ${name}`, async () =>
      (await agents.editor.endedSessions()).find(({ terminal }) => terminal === name),
    );

  async function backAs(recipe: Recipe, name: string) {
    const agent = agents.adopt(recipe, await terminalNamed(agents.window, name));
    await agent.terminal.focus();
    await agent.ready();
    return agent;
  }

  /** What the model gets with the next prompt, which is all that the agent remembers. */
  const memoryOf = async (agent: RealAgent) =>
    (await agent.turn(() => agent.prompt(`Go on ${agent.terminal.shellPid} ${agent.model.requests.length}`)))
      .text;

  it('brings back three sessions of one folder after a reboot, each with its own history [slow]', async () => {
    for (const recipe of [claude, codex]) await connect(agents.window, recipe);
    const said = { api: 'Remember the apples', docs: 'Remember the dates', tests: 'Remember the turnips' };
    await startAndSay(claude, 'api', said.api);
    const cleared = await startAndSay(claude, 'docs', 'Forget the figs');
    await cleared.enter('/clear');
    await cleared.turn(() => cleared.prompt(said.docs));
    const third = await startAndSay(codex, 'tests', said.tests, { isConnected: true });
    const quit = await startAndSay(claude, 'finished', 'Remember the quinces');
    await quit.enter('/exit');
    await endedAs('finished');
    const requests = () => cleared.model.mainRequests.length + third.model.mainRequests.length;
    const requestsBefore = requests();

    await agents.reboot();
    const { window, editor } = agents;
    const ended = await editor.endedSessions();
    assert.deepEqual(ended.map(({ terminal, agent, cwd }) => [terminal, agent, cwd]).sort(), [
      ['api', 'claude', project()],
      ['docs', 'claude', project()],
      ['finished', 'claude', project()],
      ['tests', 'codex', project()],
    ]);
    await window.notifications.click(/3 sessions were running/, 'Resume All');
    await waitFor('one ended session', async () => (await editor.endedSessions()).length === 1, 90_000);
    const back = [await backAs(claude, 'api'), await backAs(claude, 'docs'), await backAs(codex, 'tests')];
    await agents.assertClaimed(...back);
    assert.equal(requests(), requestsBefore);
    for (const agent of back) {
      await agent.terminal.focus();
      const remembered = (await memoryOf(agent)).match(/(Remember|Forget) the \w+/g);
      assert.deepEqual([...new Set(remembered)], [said[agent.terminal.name]]);
    }
    assert.equal((await editor.endedSessions())[0].terminal, 'finished');
  });

  for (const recipe of allOrJust('claude')) {
    const { name, resumption, connection, daemon } = agentWithId(agentIdOf(recipe));

    if (isFullRun)
      it(`${name} (${recipe.id}): Stop, and Resume with its history [slow]`, async () => {
        await connect(agents.window, recipe);
        const first = await startAndSay(recipe, 'mine', 'Remember the apples', { isConnected: true });
        const { id } = await first.session();
        assert.equal(await run('stopSession', { sessionId: id }), 'stopped');
        await assertExited(Number.parseInt(id));
        assert.equal((await endedAs('mine')).id, id);
        await first.terminal.close();

        assert.equal(await run('resumeSession', { id }), 'resumed');
        const second = await backAs(recipe, 'mine');
        assert.equal(second.model.mainRequests.length, 1);
        assert.deepEqual(await agents.editor.endedSessions(), []);
        await agents.window.openFile('project/prices.py', [1, 2]);
        assertIncludes((await second.ask('And now?')).text, 'Remember the apples');
      });

    if (!connection || !(resumption?.find ?? resumption?.writtenSince)) continue;
    it(`${name} (${recipe.id}): Restart picks up a Connect, in its terminal and its conversation [slow]`, async () => {
      const agent = await startAndSay(recipe, 'mine', 'Remember the apples');
      const before = await agent.session();
      await agents.assertClaimed();
      await connect(agents.window, recipe);
      const restarted = run('restartSession', { sessionId: before.id });
      if (daemon) {
        assert.match(await dialogText(agents.window), /background server will be stopped/);
        await clickInDialog(agents.window, 'Restart');
      }
      assert.equal(await restarted, 'restarted');
      await agent.trustHooks();
      await agents.assertClaimed(agent);
      assert.notEqual((await agent.ready()).id, before.id);
      assertIncludes(await memoryOf(agent), 'Remember the apples');
      assert.deepEqual(await agents.editor.endedSessions(), []);
    });
  }

  if (isFullRun) {
    it('Restart leaves an agent that is suspended in the same terminal alone [slow]', async () => {
      const suspended = await agents.start(codex, { cwd: project() });
      const other = await suspended.ready();
      await suspended.press(['\x1a']);
      await suspended.until(/Stopped/);
      await suspended.terminal.run(`${CLEAR_LINE}claude`);
      await suspended.until(claude.ready);
      const sessionOf = () =>
        waitFor('Claude Code', async () =>
          (await agents.editor.sessions()).find(({ agent }) => agent === 'claude'),
        );
      assert.equal(await run('restartSession', { sessionId: (await sessionOf()).id }), 'restarted');
      assertIncludes(await agents.window.log(), `is back as claude ${(await sessionOf()).id}`);
      assert.ok(isRunning(Number.parseInt(other.id)));
    });

    it('Codex comes back through its daemon while that has the conversation [slow]', async () => {
      const first = await startAndSay(codex, 'mine', 'Remember the apples');
      const { id } = await first.session();
      assert.equal(await run('stopSession', { sessionId: id }), 'stopped');
      await first.terminal.close();
      assert.equal(await run('resumeSession', { id }), 'resumed');
      assertIncludes(await memoryOf(await backAs(codex, 'mine')), 'Remember the apples');
    });
  }

  it('keeps the options, the account and the queue of a killed session, and no secret [slow]', async () => {
    const { window, editor } = agents;
    const account = editor.path('second account');
    rmSync(account, { recursive: true, force: true });
    editor.writeFiles({
      [path.join(account, '.claude.json')]: readFileSync(path.join(editor.home, '.claude.json'), 'utf8'),
    });
    const terminal = await window.createTerminal({ name: 'work', cwd: project() });
    const options = '--model mock-large --permission-mode default --append-system-prompt hunter2';
    await terminal.run(`CLAUDE_CONFIG_DIR='${account}' claude ${options}`);
    const first = agents.adopt(claude, terminal);
    const { id } = await first.ready();
    await first.turn(() => first.prompt('Remember the apples'));
    first.model.hang();
    await first.prompt('Take your time');
    await first.waitForStatus('working');
    await window.openFile('project/prices.py', [1, 2]);
    assert.equal(await window.ask('Is the factor right?'), 'held');
    assert.equal(await run('resumeSession', { id }), 'failed');
    await window.notifications.waitFor(/“work” is still running/);

    await first.kill();
    const view = await new SessionsView(window).show();
    await view.waitFor(/Ended\n {2}work \| 1 queued/);
    const record = readFileSync(
      path.join(editor.home, '.socratic-shell/resumable-v1', id, 'session.json'),
      'utf8',
    );
    assert.doesNotMatch(record, /hunter2/);
    await terminal.close();
    await view.click('work');
    const second = await backAs(claude, 'work');
    await window.notifications.waitFor(/comes back without --append-system-prompt/);
    await view.waitFor(/Paused: from its last run\n +Is the factor right/);
    assert.ok(!second.model.requests.some(({ text }) => text.includes('Is the factor right?')));
    await view.runAction('Is the factor right', 'Send');
    const request = await second.requestWith('Is the factor right?');
    assertIncludes(request.text, 'Remember the apples');
    assert.equal(request.body.model, 'mock-large');
  });

  it('asks before Stop cuts a turn short, and offers a fresh start once the conversation has gone [slow]', async () => {
    const { window, editor } = agents;
    const first = await startAndSay(claude, 'mine', 'Remember the apples');
    const { id } = await first.session();
    first.model.hang();
    await first.prompt('Take your time');
    await first.waitForStatus('working');
    const stopped = run('stopSession', { sessionId: id });
    assert.match(await dialogText(window), /middle of a turn/);
    await clickInDialog(window, 'Stop');
    assert.equal(await stopped, 'stopped');
    assert.match((await endedAs('mine')).summary!, /Remember the apples|Take your time/);
    await first.terminal.close();

    rmSync(path.join(editor.home, '.claude/projects'), { recursive: true });
    assert.equal(await run('resumeSession', { id }), 'failed');
    await window.notifications.click(/no longer has the conversation of “mine”/, 'Start Afresh');
    const second = await backAs(claude, 'mine');
    assert.doesNotMatch(await memoryOf(second), /apples/);
    assert.deepEqual(await editor.endedSessions(), []);
  });
});

describe('a real agent in a new worktree', () => {
  const agents = useRealAgents();

  it('takes an ask about that worktree, which can be removed only once it is merged [slow]', async () => {
    const { editor, window } = agents;
    const files = {
      'prices.py': CODE,
      '.gitignore': '*\n!prices.py\n!.gitignore\n!.worktreeinclude\n',
      '.worktreeinclude': '.env\n',
    };
    const repository = Repository.create(window.folder, files);
    try {
      repository.write({ '.env': 'PORT=1\n' });
      mkdirSync(editor.path('workspace/project'), { recursive: true });
      const first = await agents.start(claude, { cwd: editor.path('workspace/project'), name: 'main' });
      await first.ready();
      const started = window.executeCommand('socraticShell.startSession', 'codex');
      await eventually(async () =>
        assert.match(
          JSON.stringify(await window.quickInput.rows()),
          /Claude Code already works in this checkout/,
        ),
      );
      await window.quickInput.pick('New worktree');
      await waitFor('the name to be asked for', async () =>
        /branch/.test(await window.quickInput.placeholder()),
      );
      await window.quickInput.answer('fix/factor');
      const second = agents.adopt(codex, await terminalNamed(window, 'Codex'));
      assert.equal(await started, 'started');
      await second.until(/Trust this folder/);
      await second.settled();
      await second.press(['\r']);
      await second.trustHooks();
      const worktree = new Repository(path.join(window.folder, '.worktrees/fix-factor'));
      assert.equal((await second.ready()).cwd, worktree.root);
      assert.equal(worktree.git('branch', '--show-current'), 'fix/factor');
      assert.equal(readFileSync(path.join(worktree.root, '.env'), 'utf8'), 'PORT=1\n');

      worktree.commit('Correct the factor', { 'prices.py': CODE.replace('1.2', '1.25') });
      await window.openFile('.worktrees/fix-factor/prices.py', [1, 2]);
      assertIncludes((await second.ask('Is this factor right?')).text, '* 1.25');
      assert.equal(first.model.mainRequests.length, 0);

      const { id: sessionId } = await second.waitForStatus('idle').then(() => second.session());
      assert.equal(await window.executeCommand('socraticShell.stopSession', { sessionId }), 'stopped');
      await second.terminal.waitForText(/^(?![^]*Is this factor right)[^]*\n\$$/);
      await waitFor('its session to end', async () => (await editor.sessions()).length === 1);
      assert.equal(await window.executeCommand('socraticShell.removeWorktree'), 'cancelled');
      await window.notifications.waitFor(/fix-factor has commits that are not merged/);
      repository.git('merge', 'fix/factor');
      const removed = window.executeCommand('socraticShell.removeWorktree');
      await window.quickInput.pick('fix/factor');
      assert.match(await dialogText(window), /Files that git ignores go with it: \.env/);
      await clickInDialog(window, 'Remove');
      assert.equal(await removed, 'removed');
      assert.ok(!existsSync(worktree.root));
      const again = window.executeCommand('socraticShell.startSession', 'codex');
      await waitFor('the folder picker', async () => (await window.quickInput.title()) === 'Start Codex');
      assert.doesNotMatch(JSON.stringify(await window.quickInput.rows()), /fix-factor/);
      await window.quickInput.cancel();
      await again;
    } finally {
      for (const name of ['.git', '.env', '.worktrees', ...Object.keys(files)])
        rmSync(path.join(window.folder, name), { recursive: true, force: true });
    }
  });
});
