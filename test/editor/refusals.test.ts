import assert from 'node:assert/strict';
import {
  askAndReceive,
  assertIncludes,
  assertNothingTyped,
  assertShellUntouched,
  receive,
} from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { eventually } from '../support/wait';

describe('when typing would be unsafe', () => {
  let window: EditorWindow;
  const editor = useEditor({}, async () => {
    editor.writeFiles({ 'project/code.txt': 'some code\n' });
    window = await editor.openWindow('project');
  });

  async function assertRefused(asked: ReturnType<EditorWindow['ask']>, why: RegExp) {
    assert.equal(await asked, 'failed');
    assert.match((await window.notifications.waitFor(why)).message, /Your question is kept/);
  }

  beforeEach(async () => {
    await window.reset();
    await eventually(async () => assert.deepEqual(await editor.sessions(), []));
    await window.openFile('code.txt');
  });

  it('types nothing into a bare shell, says how to get a session, and keeps the question', async () => {
    const shell = await window.createTerminal({ name: 'shell' });
    await assertRefused(window.ask('Anyone there?'), /No agent is running.*Start Claude Code/);
    await assertShellUntouched(shell);

    const agent = await window.startAgent({ name: 'late' });
    await window.runFromPalette('Ask Socratic Shell');
    await window.quickInput.inputBox();
    assert.equal(await window.quickInput.value(), 'Anyone there?');
    await window.quickInput.accept();
    await receive(agent, 'Anyone there?');
  });

  it('copies a question that reached nobody, with its code', async () => {
    await assertRefused(window.ask('For the clipboard?'), /No agent is running/);
    await window.notifications.click('Nothing was sent', 'Copy');
    await eventually(async () => assert.match(await window.clipboard(), /some code[^]*For the clipboard\?/));
  });

  it('types nothing at a suspended agent, whose shell has the terminal', async () => {
    const agent = await window.startAgent({ name: 'suspended' });
    await agent.setRaw(false);
    await agent.terminal.type('\x1a');
    await agent.terminal.waitForText(/Stopped/);
    await assertRefused(window.ask('Asleep?'), /is suspended/);
    await assertShellUntouched(agent.terminal);
    assert.equal(agent.received(), '');
  });

  it('types nothing at a stopped agent that still has the foreground', async () => {
    const agent = editor.prepareAgent();
    const [shellPath, ...shellArgs] = agent.argv;
    const terminal = await window.createTerminal({ name: 'stopped', shellPath, shellArgs, env: agent.env });
    await agent.started();
    await editor.waitForSession(terminal);
    process.kill(agent.pid, 'SIGSTOP');
    try {
      await assertRefused(window.ask('Frozen?'), /is suspended/);
    } finally {
      process.kill(agent.pid, 'SIGCONT');
    }
    await assertNothingTyped(Object.assign(agent, { terminal }));
  });

  it('types nothing at an agent that is not in raw mode yet, and sends again once it is', async () => {
    const agent = await window.startAgent({ name: 'starting', raw: false });
    await assertRefused(window.ask('Ready?'), /is not taking input/);
    await assertNothingTyped(agent);
    await agent.setRaw(true);
    await window.notifications.click('Nothing was sent', 'Send Again');
    assertIncludes(await receive(agent, 'Ready?'), 'some code');
  });

  it('sends again to the session that was chosen, and not to the one that routing would take', async () => {
    const routed = await window.startAgent({ name: 'routed' });
    const chosen = await window.startAgent({ name: 'chosen', cwd: 'other', raw: false });
    const asked = window.executeCommand<'failed'>('socraticShell.askChoosingSession', { question: 'You?' });
    await window.quickInput.pick('chosen');
    await assertRefused(asked, /is not taking input/);
    await chosen.setRaw(true);
    await window.notifications.click('Nothing was sent', 'Send Again');
    await receive(chosen, 'You?');
    await assertNothingTyped(routed);
  });

  it('types nothing while a program that the agent started has the terminal', async () => {
    const agent = await window.startAgent({ name: 'editing' });
    const child = await agent.spawn(['sleep', '600'], { stdio: 'inherit' });
    await assertRefused(window.ask('In an editor?'), /handed its terminal to sleep/);
    await assertNothingTyped(agent);
    process.kill(child);
    await eventually(() => assert.throws(() => process.kill(child, 0)));
    await askAndReceive(window, agent, 'Back?');
  });

  it('takes no headless run for a session', async () => {
    const options = { programName: 'claude', args: ['-p', 'hello'], listed: false };
    const agent = await window.startAgent({ name: 'headless', ...options });
    await assertRefused(window.ask('Headless?'), /No agent is running/);
    await assertNothingTyped(agent);
  });

  it('types nothing when the agent exits while the picker is open, and can send elsewhere', async () => {
    const leaving = await window.startAgent({ name: 'leaving' });
    const staying = await window.startAgent({ name: 'staying' });
    const asked = window.ask('Still there?');
    await window.quickInput.rows();
    await leaving.exit();
    await window.quickInput.pick('leaving');
    await assertRefused(asked, /has exited/);
    await assertShellUntouched(leaving.terminal);
    await assertNothingTyped(staying);

    await window.notifications.click('Nothing was sent', 'Send Elsewhere');
    await window.quickInput.pick('staying');
    await receive(staying, 'Still there?');
  });

  it('does not turn to another agent when the one that the box named has exited', async () => {
    const named = await window.startAgent({ name: 'named' });
    const other = await window.startAgent({ name: 'other', cwd: 'other' });
    await window.runFromPalette('Ask Socratic Shell');
    await window.quickInput.inputBox();
    await named.exit();
    await window.quickInput.answer('Only for you');
    await window.notifications.waitFor(/has exited/);
    await assertShellUntouched(named.terminal);
    await assertNothingTyped(other);
  });
});
