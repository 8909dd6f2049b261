import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';
import { eventually, waitFor } from '../support/wait';

const WITH_CHANNEL = { hooks: true, answers: true, channel: true };

describe('an agent with a channel', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;

  before(async () => (window = await editor.openWindow()));
  afterEach(() => window.reset());

  const ready = ({ terminal }: SeatedAgent) =>
    window.waitForSession(terminal, { hasChannel: true, status: 'idle' });

  async function start(options = {}) {
    const agent = await window.startAgent({ ...WITHOUT_BRIDGE, ...WITH_CHANNEL, ...options });
    await ready(agent);
    return agent;
  }

  /** Asks, and gives how often the agent then has the question. */
  async function ask(agent: SeatedAgent, question: string) {
    assert.equal((await window.ask(question, { sessionId: agent.id })).outcome, 'submitted');
    await agent.settle();
    await ready(agent);
    return agent.submitted.filter(({ prompt }) => prompt.includes(question)).length;
  }

  it('takes an ask with no keystroke, keeps its draft, and gets the attachment', async () => {
    const agent = await start({ programName: 'fake-agent', bridge: true });
    editor.writeFiles({ 'project-1/names.py': 'name = "cafe\u0301"\n' });
    await agent.press('my draft');
    assert.equal((await window.ask('Why?', { file: 'names.py' })).outcome, 'submitted');
    await agent.press('\r');
    const [asked, drafted] = agent.submitted;
    assert.match(asked.prompt, /^From the editor.*Why\?/s);
    assert.match(asked.added, /cafe\u0301/);
    assert.deepEqual([drafted.prompt, agent.received()], ['my draft', '']);
  });

  for (const behaviour of ['drops', 'stalls'] as const) {
    it(`has the ask typed, once, when it ${behaviour}`, async () => {
      const agent = await start();
      await agent.setChannel(behaviour);
      assert.equal((await window.ask('Why?')).outcome, 'submitted');
      await agent.setChannel('takes');
      await ready(agent);
      await agent.settle();
      assert.match(await agent.nextPaste(), /Why\?/);
      assert.equal(agent.submitted.length, 1);
    });
  }

  it('has nothing pasted into a picker when it refuses Send Anyway', async () => {
    const agent = await start();
    await agent.setChannel('drops');
    await agent.press('\x12');
    await window.waitForSession(agent.terminal, { sight: 'other' });
    await window.ask('Why?');
    const [{ id }] = (await window.waitForSession(agent.terminal, { whyHeld: 'otherScreen' })).held;
    const { outcome, reason } = (await window.call('sendNow', agent.id, id, 'anyway'))!;
    assert.deepEqual([outcome, window.writes], ['held', []]);
    assert.match(reason!, /choose Paste Anyway/);
  });

  it('is not said to take an ask past a draft after an interrupt, when it drops prompts', async () => {
    const agent = await start({ answers: false });
    await agent.press('a draft');
    await window.waitForSession(agent.terminal, { sight: 'draft' });
    assert.deepEqual(await window.call('forecast', agent.id), { way: 'channel' });
    await agent.press('\r');
    await window.waitForSession(agent.terminal, { sight: 'busy' });
    await agent.press('\x1b');
    await agent.press('another draft');
    await window.waitForSession(agent.terminal, { sight: 'draft', status: 'idle' });
    assert.deepEqual(await window.call('forecast', agent.id), { way: 'queue', obstacle: { kind: 'draft' } });
  });

  it('has nothing typed when it goes silent [slow]', async () => {
    const agent = await start();
    await agent.setChannel('silent');
    assert.deepEqual([await ask(agent, 'Why?'), agent.received()], [1, '']);
  });

  it('takes asks again after a reload, a crash and the loss of its folder', async () => {
    const agent = await start();
    const upsets = {
      reload: () => window.reload(),
      crash: () => window.stop('kill').then(() => window.start()),
      async deletion() {
        window.log.length = 0;
        // The window writes there as a turn ends, which makes a deletion fail halfway.
        await eventually(() => rmSync(`${editor.dataFolder}/sessions-v1`, { recursive: true }));
        await window.waitForLog(/channel .* is ready/);
      },
    };
    for (const [name, upset] of Object.entries(upsets)) {
      await upset();
      await ready(agent);
      assert.equal(await ask(agent, `After a ${name}?`), 1);
    }
    assert.doesNotMatch(agent.received(), /After/);
  });

  it("does not lend a nested agent's channel to the session", async () => {
    const outer = await window.startAgent({ ...WITHOUT_BRIDGE, hooks: true, answers: true });
    const nested = editor.prepareAgent({ ...WITHOUT_BRIDGE, ...WITH_CHANNEL });
    await outer.spawn(nested.argv, { env: nested.env });
    await nested.started();
    const socketOf = async (agent: typeof nested) => (await agent.run(editor.launcher, ['channel'])).stdout;
    assert.match(await socketOf(outer), new RegExp(`/${outer.id}/`));
    assert.match(await socketOf(nested), new RegExp(`/${nested.pid}-`));
    await window.waitForSession(outer.terminal, { hasChannel: false, status: 'idle' });
    assert.equal((await window.ask('Why?')).outcome, 'submitted');
    await waitFor('the prompt', () => outer.submitted.length === 1);
    assert.deepEqual(nested.submitted, []);
  });

  it('gives a headless agent no socket', async () => {
    const agent = await window.startAgent({ ...WITHOUT_BRIDGE, args: ['-p'], listed: false });
    assert.deepEqual(await agent.run(editor.launcher, ['channel']), { code: 0, stdout: '', stderr: '' });
  });
});
