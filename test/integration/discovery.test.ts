import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { assertIncludes, attachmentOf } from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow } from '../support/integration/window';
import { eventually, waitFor } from '../support/wait';

/** A paste would change it, so it goes as an attachment. */
const TABBED = 'all:\n\tcc -o main main.c  \n\t@echo "done: é ✓"';

describe('discovery, with a long home path that has spaces and non-ASCII letters', () => {
  const editor = useHeadlessEditor({ homeName: `Zoë's home ${'ü'.repeat(60)}` });
  let window: HeadlessWindow;
  const listedIds = async () => (await window.sessions()).map(({ id }) => id);

  async function assertGetsAttachment(agent) {
    const message = await window.askAndReceive(agent, 'Why a tab?', 'build.txt');
    assert.equal(await attachmentOf(agent, message), TABBED);
    return message;
  }

  before(async () => {
    editor.writeFiles({ 'project/main.txt': 'first line\n', 'project/build.txt': TABBED });
    window = await editor.openWindow('project');
  });
  beforeEach(() => window.reset());

  it('lists an agent under its shell, though no process of the editor is named after VS Code', async () => {
    const agent = await window.startAgent({ name: 'one', cwd: 'src', hooks: true });
    const { id, terminal } = agent;
    await agent.press('Go\r');
    await window.waitForSession(terminal, { status: 'working' });
    const cwd = editor.path('project/src');
    const [{ summary, ...session }, ...others] = await editor.sessions();
    const { shellPid } = terminal;
    assert.deepEqual(session, {
      id,
      agent: 'claude',
      shellPid,
      name: 'one',
      terminal: 'one',
      cwd,
      status: 'working',
    });
    assert.deepEqual([summary, others], ['Go', []]);
    assert.match((await editor.runLauncher(['sessions'])).stdout, new RegExp(`${id} +claude +one +working`));
  });

  it('attaches an agent that is itself the process of its terminal', async () => {
    const agent = await window.startAgentWithoutShell();
    assert.equal((await window.sessions())[0].shellPid, agent.pid);
    await assertGetsAttachment(agent);
  });

  it('attaches a bridge that gets only HOME and an empty PATH', async () => {
    await assertGetsAttachment(
      await window.startAgent({ bridgeEnvironment: { HOME: editor.home, PATH: '' } }),
    );
  });

  it('detects a known agent that has no bridge, and keeps the session when the bridge starts', async () => {
    const agent = await window.startAgent(WITHOUT_BRIDGE);
    assertIncludes(await window.askAndReceive(agent, 'No bridge?', 'main.txt'), 'first line');
    await agent.startBridge();
    await window.waitForSession(agent.terminal, { bridges: 1 });
    assert.match((await agent.callTool('get_attachment')).text, /no attachments/);
    await assertGetsAttachment(agent);
    assert.deepEqual(await listedIds(), [agent.id]);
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
    assert.deepEqual(await listedIds(), []);
    await agent.exit();
  });

  it('drops the session and ends the bridge when the agent is killed or its terminal closed', async () => {
    const [killed, closed] = await Promise.all([window.startAgent(), window.startAgent()]);
    await killed.kill();
    assert.deepEqual(await listedIds(), [closed.id]);
    closed.terminal.close();
    await eventually(async () => assert.deepEqual(await listedIds(), []));
    await waitFor('the bridges to end', () => !isRunning(killed.bridgePid!) && !isRunning(closed.bridgePid!));
  });

  it('listens again after its socket is deleted', async () => {
    rmSync(window.socket);
    const agent = await window.startAgent();
    assert.ok(existsSync(window.socket));
    await assertGetsAttachment(agent);
  });

  it('has sessions and attachments back after a reload, with nothing restarted', async () => {
    const agent = await window.startAgent();
    const message = await assertGetsAttachment(agent);
    const oldSocket = window.socket;

    await window.reload();
    await window.waitForSession(agent.terminal, { id: agent.id, bridges: 1 });
    assert.ok(isRunning(agent.pid) && isRunning(agent.bridgePid!));
    assert.equal(await attachmentOf(agent, message), TABBED);
    assert.notEqual(await assertGetsAttachment(agent), message);
    assert.ok(!existsSync(oldSocket));
  });

  it('works with a running bridge after an update has removed the files that it started from', async () => {
    const agent = await window.startAgent();
    await window.stop();
    rmSync(path.join(editor.dataFolder, 'lib'), { recursive: true });
    await editor.install('99.0.0');
    await window.start();
    await window.waitForSession(agent.terminal, { id: agent.id, bridges: 1 });
    await assertGetsAttachment(agent);
  });

  it('attaches a bridge that started while the extension was not running', async () => {
    const agent = await window.startAgent({ bridge: false, listed: false });
    await window.stop();
    await agent.startBridge();
    await window.start();
    await window.waitForSession(agent.terminal, { bridges: 1 });
    await assertGetsAttachment(agent);
  });
});
