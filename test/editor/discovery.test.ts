import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { openProcessTable } from '../../bridge/common/platform/system';
import { askAndReceive, assertIncludes, attachmentOf } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { isRunning } from '../support/fake-agent/fake-agent';
import { eventually, waitFor } from '../support/wait';

const TABBED = 'all:\n\tcc -o main main.c  \n\t@echo "done: é ✓"';

describe('discovery, with a long home path that has spaces and non-ASCII letters', () => {
  let window: EditorWindow;
  const editor = useEditor({ homeName: `Zoë's home ${'ü'.repeat(60)}` }, async () => {
    editor.writeFiles({ 'project/main.txt': 'first line\n', 'project/build.txt': TABBED });
    window = await editor.openWindow('project');
  });
  const noSessions = () => eventually(async () => assert.deepEqual(await editor.sessions(), []));
  const socketOfWindow = () =>
    `/tmp/socratic-shell-${process.getuid!()}/vscode-${window.extensionHostPid}.sock`;

  beforeEach(async () => {
    await window.reset();
    await noSessions();
    await window.openFile('main.txt');
  });

  it('lists an agent under its shell, though no process of the editor is named after VS Code', async () => {
    assert.ok(Buffer.byteLength(editor.home) >= 150);
    const table = openProcessTable();
    const host = await table.get(window.extensionHostPid);
    assert.doesNotMatch(`${host!.name} ${(await table.get(host!.parentPid))!.name}`, /code/i);

    const agent = await window.startAgent({ name: 'one', cwd: 'src' });
    const [{ id, status, ...session }, ...others] = await editor.sessions();
    const { shellPid } = agent.terminal;
    assert.deepEqual(session, {
      agent: 'claude',
      shellPid,
      terminal: 'one',
      cwd: editor.path('project/src'),
    });
    assert.deepEqual(others, []);
    assert.match(
      (await editor.runLauncher(['sessions'])).stdout,
      new RegExp(`${id} +claude +one +${status}`),
    );
  });

  it('attaches an agent that is itself the process of its terminal', async () => {
    const agent = editor.prepareAgent();
    const [shellPath, ...shellArgs] = agent.argv;
    const terminal = await window.createTerminal({ name: 'direct', shellPath, shellArgs, env: agent.env });
    await agent.started();
    assert.equal((await editor.waitForSession(terminal)).shellPid, agent.pid);
    await askAndReceive(window, agent, 'No shell?');
  });

  it('attaches a bridge that gets only HOME and an empty PATH', async () => {
    const agent = await window.startAgent({
      name: 'bare',
      bridgeEnvironment: { HOME: editor.home, PATH: '' },
    });
    await window.openFile('build.txt', [1, 3]);
    assert.equal(await attachmentOf(agent, await askAndReceive(window, agent, 'Sparse?')), TABBED);
  });

  it('detects a known agent that has no bridge, and keeps the session when the bridge starts', async () => {
    const agent = await window.startAgent({ name: 'plain', programName: 'claude', bridge: false });
    const before = await editor.sessionsWithoutStatus();
    assertIncludes(await askAndReceive(window, agent, 'No bridge?'), 'first line');
    await agent.startBridge();
    await window.openFile('build.txt', [1, 3]);
    await eventually(async () =>
      assert.match((await agent.callTool('get_attachment')).text, /no attachments/),
    );
    assert.equal(await attachmentOf(agent, await askAndReceive(window, agent, 'And now?')), TABBED);
    assert.deepEqual(await editor.sessionsWithoutStatus(), before);
  });

  it('serves MCP to an agent outside the editor, whose tools say why there is no editor', async () => {
    const agent = editor.prepareAgent();
    const [command, ...args] = agent.argv;
    const env = { HOME: editor.home, ...agent.env };
    spawn(command, args, { cwd: window.folder, env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    await agent.started();
    const result = await agent.callTool('get_attachment');
    assert.equal(result.isError, true);
    assert.match(result.text, /No editor is in reach/);
    assert.deepEqual(await editor.sessions(), []);
    await agent.exit();
  });

  it('drops the session and ends the bridge when the agent is killed or its terminal closed', async () => {
    const killed = await window.startAgent({ name: 'killed' });
    const closed = await window.startAgent({ name: 'closed' });
    process.kill(killed.pid, 'SIGKILL');
    await eventually(async () => {
      assert.deepEqual(
        (await editor.sessions()).map(({ terminal }) => terminal),
        ['closed'],
      );
    });
    await closed.terminal.close();
    await noSessions();
    await waitFor('the bridges to end', () => !isRunning(killed.bridgePid!) && !isRunning(closed.bridgePid!));
  });

  it('follows a terminal that is moved to the editor area', async () => {
    const agent = await window.startAgent({ name: 'moved' });
    await agent.terminal.focus();
    await window.executeCommand('workbench.action.terminal.moveToEditor');
    await window.page.locator('.editor-instance .xterm').waitFor();
    await window.openFile('main.txt');
    await askAndReceive(window, agent, 'Moved?');
  });

  it('listens again after its socket is deleted', async () => {
    rmSync(socketOfWindow());
    const agent = await window.startAgent({ name: 'after cleaning' });
    assert.ok(existsSync(socketOfWindow()));
    await askAndReceive(window, agent, 'Cleaned?');
  });

  it('has sessions and attachments back after a reload, with nothing restarted', async () => {
    const agent = await window.startAgent({ name: 'survivor' });
    await window.openFile('build.txt', [1, 3]);
    const message = await askAndReceive(window, agent, 'Before?');
    const [sessions, oldSocket] = [await editor.sessionsWithoutStatus(), socketOfWindow()];

    await window.reload();
    await eventually(async () => assert.deepEqual(await editor.sessionsWithoutStatus(), sessions));
    assert.notEqual(socketOfWindow(), oldSocket);
    assert.ok(isRunning(agent.pid) && isRunning(agent.bridgePid!));
    assert.equal(await attachmentOf(agent, message), TABBED);
    await window.openFile('build.txt', [2, 2]);
    const second = await askAndReceive(window, agent, 'After?');
    assert.equal(await attachmentOf(agent, second), TABBED.split('\n')[1]);
    await waitFor('the old socket to go', () => !existsSync(oldSocket));
  });

  it('attaches a bridge that started while the extension was not running', async () => {
    const agent = await window.startAgent({ name: 'early', bridge: false, listed: false });
    const oldHost = window.extensionHostPid;
    // The new page cannot start an extension host until it has the workbench's script.
    await window.page.route(
      '**/workbench.js',
      async (route) => {
        await waitFor('the extension host to end', () => !isRunning(oldHost));
        await agent.startBridge();
        await route.continue();
      },
      { times: 1 },
    );
    await window.reload();
    await editor.waitForSession(agent.terminal);
    await window.openFile('main.txt');
    await askAndReceive(window, agent, 'Early?');
  });
});
