import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { obtainProgram } from '../../scripts/system-programs';
import { askAndReceive, assertIncludes, attachmentOf } from '../support/assertions';
import type { EditorWindow } from '../support/editor-window';
import { useEditorWithPrograms } from '../support/editor-with-programs';
import { shellQuote, type FakeAgent, type FakeAgentOptions } from '../support/fake-agent/fake-agent';
import { SessionsView } from '../support/sessions-view';
import { useTmux } from '../support/tmux';
import { eventually, waitFor } from '../support/wait';

describe('tmux', () => {
  let window: EditorWindow;
  let screen: string;
  const { editor } = useEditorWithPrograms({}, async () => {
    screen = await obtainProgram('screen');
    editor.writeFiles({ 'shop/api/orders.txt': '\torders\n', 'shop/web/basket.txt': 'basket\n' });
    window = await editor.openWindow('shop');
  });
  const tmux = useTmux();
  const assertListed = (...names: string[]) =>
    eventually(async () => {
      const sessions = await editor.sessions();
      assert.deepEqual(sessions.map(({ terminal }) => terminal).sort(), names);
      return sessions;
    });

  async function startInPane(command: string[], cwd: string, options?: FakeAgentOptions) {
    const pane = tmux().addPane(command[0], ...command.slice(1), '-c', editor.path('shop', cwd));
    const agent = editor.prepareAgent(options);
    tmux().run('send-keys', '-t', pane.id, agent.commandLine, 'Enter');
    return Object.assign(await agent.started(), { pane });
  }

  async function attach(to: EditorWindow, name: string, ...options: string[]) {
    const terminal = await to.createTerminal({ name });
    await terminal.run(tmux().commandLine('attach', ...options));
    return terminal;
  }

  /** Input keeps its order, so once a marker has arrived, so has everything that was typed before it. */
  async function assertNothingTyped(agent: FakeAgent & { pane: { id: string } }) {
    tmux().run('set-buffer', 'marker', ';', 'paste-buffer', '-t', agent.pane.id);
    assert.equal(await agent.nextInput(/marker/), 'marker');
  }

  beforeEach(async () => {
    await window.reset();
    await assertListed();
  });

  it('makes two panes two sessions, and types into the right one whichever has the focus', async () => {
    const api = await startInPane(['new-session', '-s', 'work'], 'api');
    const web = await startInPane(['split-window', '-h'], 'web', { programName: 'claude', bridge: false });
    const terminal = await attach(window, 'mux');
    const sessions = await assertListed('mux work:0.0', 'mux work:0.1');
    assert.deepEqual(
      sessions.map(({ shellPid }) => shellPid),
      [terminal.shellPid, terminal.shellPid],
    );
    tmux().run('set', '-w', 'synchronize-panes', 'on');

    await window.openFile('web/basket.txt');
    assertIncludes(await askAndReceive(window, web, 'For web; #{pid} \\;'), 'basket.txt:1');
    assert.equal(tmux().show(web.pane, '#{pane_active}'), '1');
    await window.waitForFocusIn('mux');

    await window.openFile('api/orders.txt');
    await api.hook('claude', 'Stop');
    assert.equal(await attachmentOf(api, await askAndReceive(window, api, 'For api')), '\torders');
    await waitFor('its pane to be the active one', () => tmux().show(api.pane, '#{pane_active}') === '1');
    await assertNothingTyped(api);
    await assertNothingTyped(web);
  });

  it('delivers once to a pane in copy mode, and not at all to one that its agent does not hold', async () => {
    const agent = await startInPane(['new-session', '-s', 'work'], 'api');
    await attach(window, 'mux');
    await assertListed('mux work:0.0');
    await window.openFile('web/basket.txt');
    tmux().run('copy-mode', '-t', agent.pane.id);
    await askAndReceive(window, agent, 'In copy mode');
    assert.equal(tmux().show(agent.pane, '#{pane_in_mode}'), '0');
    await assertNothingTyped(agent);

    tmux().run('select-pane', '-d', '-t', agent.pane.id);
    assert.equal(await window.ask('Input is off'), 'failed');
    await window.notifications.waitFor(/input is switched off/);
    tmux().run('select-pane', '-e', '-t', agent.pane.id);
    await assertNothingTyped(agent);

    process.kill(agent.pid, 'SIGSTOP');
    try {
      await waitFor('the prompt', () => tmux().show(agent.pane, '#{pane_current_command}') === 'bash');
      assert.equal(await window.ask('Suspended'), 'failed');
      assert.doesNotMatch(tmux().run('capture-pane', '-p'), /From the editor/);
    } finally {
      process.kill(agent.pid, 'SIGKILL');
    }
  });

  it('marks a turn unread only in the pane that the user is not in, until they switch to it', async () => {
    const front = await startInPane(['new-session', '-s', 'work'], 'api');
    const back = await startInPane(['split-window', '-h'], 'web');
    await attach(window, 'mux');
    const sessions = await assertListed('mux work:0.0', 'mux work:0.1');
    const view = await new SessionsView(window).show();
    await window.executeCommand(
      'socraticShell.focusSession',
      sessions.find(({ cwd }) => cwd.endsWith('api'))!.id,
    );
    await window.waitForFocusIn('mux');
    for (const agent of [front, back]) {
      await agent.hook('claude', 'UserPromptSubmit', { prompt: 'Go' });
      await agent.hook('claude', 'Stop');
    }
    const text = await view.waitFor(/work:0\.1 \| Claude Code · idle \S+m, unread/);
    assert.match(text, /work:0\.0 \| Claude Code · idle \S+m$/m);
    assert.match(text, /Screen not watched/);
    tmux().run('select-pane', '-t', back.pane.id);
    await view.waitFor(/work:0\.1 \| Claude Code · idle \S+m$/m);
  });

  it('follows a re-attach from another window, and stays listed when detached and after a reload', async () => {
    const agent = await startInPane(['new-session', '-s', 'work'], 'api');
    await attach(window, 'first');
    const [{ id }] = await assertListed('first work:0.0');

    const other = await editor.openWindow('blog');
    const second = await attach(other, 'second', '-d');
    const [moved] = await assertListed('second work:0.0');
    assert.deepEqual([moved.id, moved.shellPid], [id, second.shellPid]);
    await other.openFile(editor.path('shop/api/orders.txt'));
    assert.equal(await attachmentOf(agent, await askAndReceive(other, agent, 'Moved?')), '\torders');
    await window.openFile('api/orders.txt');
    assert.equal(await window.ask('From the window that lost it'), 'failed');
    await assertNothingTyped(agent);

    await second.close();
    await assertListed('work:0.0 (detached)');
    await other.reload();
    await other.waitForLog(new RegExp(`Session claude ${id} .* added`));
    await assertListed('work:0.0 (detached)');
    await other.openFile(editor.path('shop/api/orders.txt'));
    await askAndReceive(other, agent, 'Detached?');
    assert.equal((await assertListed('tmux work:0.0'))[0].id, id);
    await other.close();
  });

  it('says that the successor of an agent in a pane starts outside tmux', async () => {
    await startInPane(['new-session', '-s', 'work'], 'api');
    await attach(window, 'mux');
    const [{ id }] = await assertListed('mux work:0.0');
    const ending = window.executeCommand('socraticShell.replaceAgent', { sessionId: id });
    await window.quickInput.rows();
    assert.match((await window.quickInput.placeholder())!, /takes over, outside tmux\?/);
    await window.quickInput.cancel();
    assert.equal(await ending, 'cancelled');
  });

  it('types nothing under screen, and says why', async () => {
    const sockets = editor.path('screens');
    mkdirSync(sockets, { mode: 0o700 });
    const agent = editor.prepareAgent({ programName: 'claude' });
    const terminal = await window.createTerminal({ name: 'screen', env: { SCREENDIR: sockets } });
    await terminal.run(`${shellQuote(screen)} -c /dev/null -S own env ${agent.commandLine}`);
    try {
      await agent.started();
      await window.waitForLog(/Agents under screen take no asks/);
      await window.openFile('api/orders.txt');
      assert.equal(await window.ask('Under screen'), 'failed');
      await window.notifications.waitFor(/Agents under screen take no asks/);
      await terminal.type('marker');
      assert.equal(await agent.nextInput(/marker/), 'marker');
    } finally {
      spawnSync(screen, ['-S', 'own', '-X', 'quit'], { env: { SCREENDIR: sockets, HOME: editor.home } });
    }
  });
});
