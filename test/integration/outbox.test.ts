import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { MAX_HELD_ASKS } from '../../bridge/common/base/constants';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';
import { waitFor } from '../support/wait';

const ESCAPE = '\x1b';

describe('the outbox', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  let agent: SeatedAgent;
  const shows = (fields: object) => window.waitForSession(agent.terminal, fields);
  const held = async () => (await window.sessions())[0].held;
  const queue = async () => (await held()).map(({ question, why }) => `${question} ${why}`);
  const latestAsk = async () => (await window.call('recentAsks'))[0];
  const submission = (question: string) =>
    waitFor(question, () => agent.submitted.find(({ prompt }) => prompt.includes(question)));
  const heldFile = (id: string) =>
    path.join(editor.dataFolder, 'sessions-v1', agent.id, 'held', `${id}.json`);

  async function startTurn(options: object = { hooks: true }) {
    agent = await window.startAgent({ ...WITHOUT_BRIDGE, turns: true, ...options });
    await agent.press('Work\r');
    await shows({ status: 'working', sight: 'busy' });
  }

  async function enqueue(...questions: string[]) {
    for (const question of questions) assert.equal((await window.ask(question)).outcome, 'held');
  }

  before(async () => void (window = await editor.openWindow('project')));
  beforeEach(() => window.reset());

  for (const hooks of [true, false]) {
    describe(hooks ? 'with hooks' : 'with no hooks', () => {
      beforeEach(() => startTurn({ hooks }));

      it('queues behind a turn and a dialog, and sends one after each turn, with no move of the focus', async () => {
        await enqueue('First?');
        await agent.openDialog();
        await shows({ status: 'waiting', sight: 'dialog' });
        await enqueue('Second?');
        assert.deepEqual([await queue(), window.writes], [['First? dialog', 'Second? behind'], []]);

        await agent.press('\r');
        await agent.endTurn();
        await submission('First?');
        await shows({ status: 'working', sight: 'busy' });
        assert.deepEqual([await queue(), window.writes.length], [['Second? working'], 2]);
        await agent.endTurn();
        await submission('Second?');
        assert.deepEqual([await queue(), window.focused], [[], []]);
      });

      it('pauses after an interrupt, lets a new ask past, and goes on at Send', async () => {
        await enqueue('Old?', 'Older?');
        await agent.press(ESCAPE);
        await shows({ whyHeld: 'paused' });
        assert.equal((await window.ask('New?')).outcome, 'submitted');
        await shows({ sight: 'busy' });
        await agent.press(ESCAPE);
        const [{ id }] = (await shows({ whyHeld: 'paused' })).held;
        assert.equal((await window.call('sendNow', agent.id, id))?.outcome, 'submitted');
        await submission('Old?');
        await agent.endTurn();
        await submission('Older?');
      });

      it('goes on after a reload, also when the turn ends during it', async () => {
        await enqueue('Keep?', 'Drop?', 'Last?');
        await window.call('cancelHeld', agent.id, (await held())[1].id);
        await window.stop();
        await agent.endTurn();
        await window.start();
        await submission('Keep?');
        await shows({ status: 'working', sight: 'busy' });
        assert.deepEqual(await queue(), ['Last? working']);

        const stranded = once(window, 'stranded');
        await agent.exit();
        const [{ question, reason }] = await stranded;
        assert.deepEqual([question, reason], ['Last?', 'Claude Code exited while the ask was queued.']);
      });
    });
  }

  it('does not join a paused ask to the prompt that an interrupt has put back', async () => {
    await startTurn();
    await enqueue('Later?');
    await agent.press(`${ESCAPE}Work`);
    const [{ id }] = (await shows({ whyHeld: 'paused', sight: 'draft' })).held;
    assert.equal((await window.call('sendNow', agent.id, id))?.outcome, 'held');
    assert.deepEqual([await queue(), window.writes], [['Later? draft'], []]);
  });

  it('goes on beside a background task', async () => {
    await startTurn();
    await enqueue('Later?');
    await agent.endTurn('Started.', { background_tasks: [{ id: 'server' }] });
    await submission('Later?');
  });

  it('waits while the user types, though the box is empty for a moment', async () => {
    await startTurn();
    await enqueue('Later?');
    await agent.press('n');
    await agent.endTurn();
    await shows({ whyHeld: 'draft' });
    await agent.press('\x7f');
    await window.waitForLog(/waits: userTyping/);
    await submission('Later?');
  });

  it('keeps an ask queued when Send Now fails, and pastes it once when it is chosen twice', async () => {
    await startTurn();
    await agent.openDialog();
    await shows({ sight: 'dialog' });
    await enqueue('Now?');
    const [{ id }] = await held();
    assert.match((await window.call('sendNow', agent.id, id))!.reason!, /waiting for your answer/);
    assert.deepEqual([await queue(), window.writes], [['Now? dialog'], []]);

    await agent.press('\r');
    await shows({ status: 'working', sight: 'busy' });
    await Promise.all([id, id].map((twice) => window.call('sendNow', agent.id, twice)));
    assert.deepEqual([await queue(), window.writes.length, window.focused], [[], 1, [agent.terminal]]);
  });

  it('sends an ask past one from a shell, which is then left in the box', async () => {
    await startTurn();
    await window.ask('From a shell', { origin: 'socket', whenDone: true });
    await enqueue('Later');
    await agent.endTurn();
    await submission('Later');
    const stranded = once(window, 'stranded');
    await agent.endTurn();
    const [{ question, outcome }] = await stranded;
    assert.deepEqual([question, outcome, window.focused], ['From a shell', 'typed', []]);
  });

  it('drops the row of an ask whose file has gone', async () => {
    await startTurn();
    await enqueue('Gone?');
    const [{ id }] = await held();
    rmSync(heldFile(id));
    await window.call('cancelHeld', agent.id, id);
    assert.deepEqual(await held(), []);
  });

  it('tells of an ask whose terminal is closed before its agent ends', async () => {
    await startTurn();
    await enqueue('Later');
    const stranded = once(window, 'stranded');
    window.detach(agent.terminal);
    assert.deepEqual(await window.sessions(), []);
    await agent.exit();
    assert.deepEqual([(await stranded)[0].question, (await latestAsk()).outcome], ['Later', 'failed']);
  });

  it("offers an ended session's asks in their own workspace alone, also those of the first release", async () => {
    await startTurn();
    await enqueue('Mine?', 'Stored by the first release?');
    const file = heldFile((await held())[1].id);
    writeFileSync(file, JSON.stringify({ version: 1, ask: JSON.parse(readFileSync(file, 'utf8')).ask }));
    await window.stop();
    await agent.exit();

    const other = await editor.openWindow('other');
    assert.deepEqual(await other.call('recentAsks'), []);
    await other.close();
    await window.start();
    const outcomes = (await window.call('recentAsks')).map(
      ({ question, outcome }) => `${question} ${outcome}`,
    );
    assert.deepEqual(outcomes.slice(0, 2), ['Stored by the first release? failed', 'Mine? failed']);
  });

  it('moves no secret to another agent', async () => {
    await startTurn();
    await enqueue('Secret');
    await window.call('moveHeld', agent.id, agent.id, { areSecret: true });
    assert.deepEqual(await queue(), []);
    assert.match((await latestAsk()).reason!, /secret that was meant for Claude Code/);
  });

  it('refuses an ask past the limit, and keeps it in the recent asks', async () => {
    await startTurn();
    await enqueue(...Array.from({ length: MAX_HELD_ASKS }, (_, count) => `Ask ${count}`));
    assert.match((await window.ask('One more')).reason!, /32 queued asks/);
    const { question, outcome } = await latestAsk();
    assert.deepEqual([question, outcome], ['One more', 'failed']);
  });

  describe('with only hooks to go by', () => {
    const spooled = (hookPid: number, event: string, rest: string, secondsFromNow: number) => {
      const file = path.join(editor.dataFolder, 'spool-v1', `${agent.pid}.${hookPid}`);
      writeFileSync(file, `claude ${event} 0\n${rest}`);
      const time = Date.now() / 1000 + secondsFromNow;
      utimesSync(file, time, time);
    };
    const WHOLE = '{}\nend-of-event\n';

    beforeEach(async () => {
      agent = await window.startAgent({ ...WITHOUT_BRIDGE, hooks: true, box: false });
      await shows({ status: 'idle' });
    });

    it('hears hooks in their order when the clock has been set back', async () => {
      await window.stop();
      spooled(9, 'UserPromptSubmit', WHOLE, 3600);
      spooled(8, 'PermissionRequest', WHOLE, 0);
      await window.start();
      await shows({ status: 'waiting' });
      await agent.hook('claude', 'Stop');
      await shows({ status: 'idle' });
    });

    it('no longer says idle after an event that could not be written', async () => {
      spooled(9, 'UserPromptSubmit', '{"pro', 0);
      await shows({ status: 'unknown' });
    });

    it('does not say idle on the word of a payload that was cut', async () => {
      await agent.hook('claude', 'Stop', {
        last_assistant_message: 'x'.repeat(1_100_000),
        agent_id: 'a helper',
      });
      await shows({ status: 'unknown' });
    });
  });

  it('sends once, from the new window, after a remote link has dropped', async () => {
    await startTurn();
    const old = window;
    await enqueue('Later');
    old.configure({ attached: false });
    await agent.endTurn();
    await shows({ whyHeld: 'windowGone' });

    window = await editor.openWindow('project');
    window.attach(agent.terminal);
    await submission('Later');
    old.configure({ attached: true });
    assert.deepEqual([await old.sessions(), old.writes, window.writes.length], [[], [], 2]);
  });
});
