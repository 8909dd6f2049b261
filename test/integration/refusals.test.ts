import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openProcessTable } from '../../bridge/common/platform/system';
import { assertIncludes, receive } from '../support/assertions';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow } from '../support/integration/window';
import { waitFor } from '../support/wait';

describe('when typing would be unsafe', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  const start = (options = {}) => window.startAgent({ ...WITHOUT_BRIDGE, ...options });
  const ask = (question?: string, options = {}) => window.ask(question, { file: 'code.txt', ...options });

  /** Gives the offer of what to do with the ask. */
  async function assertRefused(asked: ReturnType<typeof ask>, why: RegExp) {
    assert.equal((await asked).outcome, 'failed');
    const offer = await window.nextDialog('offerRecovery');
    assert.match(offer.reason!, why);
    assert.deepEqual(window.writes, []);
    return offer;
  }

  async function assertQueued(asked: ReturnType<typeof ask>, why: RegExp) {
    const { outcome, reason } = await asked;
    assert.deepEqual([outcome, window.writes], ['held', []]);
    assert.match(reason!, why);
  }

  before(async () => {
    editor.writeFiles({ 'project/code.txt': 'some code\n' });
    window = await editor.openWindow('project');
  });
  beforeEach(() => window.reset());

  it('types nothing into a bare shell, says how to get a session, and keeps the question', async () => {
    await window.createTerminal();
    const offer = await assertRefused(ask('Anyone there?'), /No agent is running.*Start Claude Code/);
    assert.deepEqual(offer.offered, ['startSession', 'sendAgain', 'copy']);
    const copied = once(window, 'copied');
    offer.answer('copy');
    assert.deepEqual(await copied, ['Anyone there?']);

    const agent = await start();
    const asked = ask();
    const box = await window.nextDialog('askQuestion');
    box.answer({ action: 'send', question: box.draft });
    assert.equal((await asked).outcome, 'submitted');
    await receive(agent, 'Anyone there?');
  });

  it('types nothing at a suspended agent, whose shell has the terminal, and goes on after fg', async () => {
    const agent = await start();
    agent.terminal.type('\x1a');
    await agent.terminal.waitForText(/Stopped/);
    await assertQueued(ask('Asleep?'), /is suspended/);
    agent.terminal.run('fg');
    await agent.nextInput(/\p{Cc}/u);
    await receive(agent, 'Asleep?');
  });

  it('types nothing at a stopped agent that still has the foreground', async () => {
    const agent = await window.startAgentWithoutShell(WITHOUT_BRIDGE);
    process.kill(agent.pid, 'SIGSTOP');
    try {
      await waitFor('the agent to stop', async () => (await openProcessTable().get(agent.pid))?.suspended);
      await assertQueued(ask('Frozen?'), /is suspended/);
    } finally {
      agent.terminal.wake();
    }
  });

  it('types nothing at an agent that is not in raw mode yet, and sends once it is', async () => {
    const agent = await start({ raw: false });
    await assertQueued(ask('Ready?'), /is not taking input/);
    await agent.setRaw(true);
    assertIncludes(await receive(agent, 'Ready?'), 'some code');
  });

  it('sends again to the session that was chosen, and not to the one that routing would take', async () => {
    const [, chosen] = await Promise.all([start(), start({ cwd: 'other' })]);
    // A file in the place of its folder of attachments makes a long ask fail.
    const blocker = path.join(editor.dataFolder, 'sessions-v1', chosen.id, 'attachments');
    writeFileSync(blocker, '');
    const asked = ask('You?', {
      choose: true,
      excerpts: [{ source: 'a log', text: 'line\n'.repeat(5000), onDisk: false }],
    });
    await window.pick(chosen);
    const offer = await assertRefused(asked, /attachments/);
    rmSync(blocker);
    offer.answer('sendAgain');
    await receive(chosen, 'You?');
    assert.equal(window.writes.length, 2);
  });

  it('types nothing while a program that the agent started has the terminal', async () => {
    const agent = await start();
    const child = await agent.spawn(['sleep', '600'], { stdio: 'inherit' });
    await window.call('leaveNote', agent.id, 'A turn was undone.');
    await assertQueued(ask('In an editor?'), /handed its terminal to sleep/);
    process.kill(child);
    assertIncludes(await receive(agent, 'In an editor?'), 'A turn was undone.');
  });

  it('takes no headless run for a session', async () => {
    await start({ bridge: true, args: ['-p', 'hello'], listed: false });
    await assertRefused(ask('Headless?'), /No agent is running/);
  });

  it('types nothing when the agent exits while the picker is open, and can send elsewhere', async () => {
    const [leaving, staying] = await Promise.all([start(), start()]);
    const asked = ask('Still there?');
    const picker = await window.nextDialog('pickSession');
    await leaving.exit();
    picker.answer(leaving.id);
    (await assertRefused(asked, /has exited/)).answer('sendElsewhere');
    await window.pick(staying);
    await receive(staying, 'Still there?');
  });

  it('does not turn to another agent when the one that the box named has exited', async () => {
    const [named] = await Promise.all([start(), start({ cwd: 'other' })]);
    const asked = ask();
    const box = await window.nextDialog('askQuestion');
    assert.equal(box.target?.id, named.id);
    await named.exit();
    box.answer({ action: 'send', question: 'Only for you' });
    await assertRefused(asked, /has exited/);
  });
});
