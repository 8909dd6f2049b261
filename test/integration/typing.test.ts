import assert from 'node:assert/strict';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { TURN_FOLLOWS_MS } from '../../extension/asks/handed-asks';
import { assertIncludes, receivePaste } from '../support/assertions';
import { shellQuote } from '../support/fake-agent/fake-agent';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';
import { waitFor } from '../support/wait';

const MAKEFILE = 'all:\n\tcc main.c';
const [ESCAPE, CTRL_C, CTRL_R, CTRL_S] = ['\x1b', '\x03', '\x12', '\x13'];

describe('typing an ask', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  let agent: SeatedAgent;

  async function start(options = {}) {
    agent = await window.startAgent({ ...WITHOUT_BRIDGE, turns: true, ...options });
    await shows({ status: 'idle', sight: 'empty' });
  }

  const shows = (fields: object) => window.waitForSession(agent.terminal, fields);
  const latestAsk = async () => (await window.call('recentAsks'))[0];
  const submitted = () =>
    waitFor('the ask to be submitted', async () => (await latestAsk()).outcome === 'submitted');
  const marks = async () => (await window.sessions())[0].inBox.map(({ why }) => why);

  /** Between the next paste and its Enter. */
  const afterPaste = (action: () => Promise<unknown>) =>
    window.afterNextWrite(agent.terminal, async () => {
      await agent.nextPaste();
      await action();
      await agent.terminal.flush();
    });

  async function assertLeft(asked: ReturnType<HeadlessWindow['ask']>, why: string) {
    assert.equal((await asked).outcome, 'typed');
    assert.equal((await marks()).at(-1), why);
    assert.ok(window.writes.length > 0 && !window.writes.includes('\r'));
  }

  before(async () => {
    editor.writeFiles({ 'project/Makefile': MAKEFILE });
    window = await editor.openWindow('project');
  });
  beforeEach(() => {
    window.configure({ pressEnter: true });
    return window.reset();
  });

  it('submits the first ask to an agent with no hooks, with Enter as a write of its own', async () => {
    await start();
    assert.equal((await window.ask('Why?')).outcome, 'submitted');
    assert.deepEqual(window.writes, ['\x1b[200~From the editor >>>\nWhy? \x1b[201~', '\r']);
    assert.deepEqual([window.focused, await marks()], [[], []]);
    await shows({ status: 'working' });
  });

  it('submits whatever has been drawn above the box, and adds the attachment to the turn', async () => {
    await start({ hooks: true, bridge: true });
    await agent.print('● Choose:\n\n  1. Yes\n  2. No\n');
    assert.equal((await window.ask('Why a tab?', { file: 'Makefile' })).outcome, 'submitted');
    const { added } = await waitFor('the prompt', () => agent.submitted[0]);
    assertIncludes(JSON.parse(added).hookSpecificOutput.additionalContext, MAKEFILE);
  });

  for (const [what, keys, why, undo] of [
    ['a draft', 'half a thought', 'draft', CTRL_C],
    ['shell mode', '!', 'shellMode', ESCAPE],
    ['a picker', CTRL_R, 'otherScreen', ESCAPE],
  ]) {
    it(`gives ${what} no byte, and submits when the empty box is back`, async () => {
      await start();
      await agent.press(keys);
      await agent.terminal.flush();
      assert.equal((await window.ask('Why?')).outcome, 'held');
      await shows({ whyHeld: why });
      assert.deepEqual(window.writes, []);
      await agent.press(undo);
      await submitted();
      assert.deepEqual([agent.submitted.length, window.focused], [1, []]);
    });
  }

  it('does not queue behind a draft that only a late screen still shows', async () => {
    await start({ hooks: true });
    await agent.press('a draft');
    await shows({ sight: 'draft' });
    const release = window.holdBack(agent.terminal);
    await agent.press(CTRL_C);
    const asked = window.ask('Why?');
    await window.waitForLog(/An ask from/);
    await window.sessions();
    release();
    assert.equal((await asked).outcome, 'submitted');
  });

  it('pastes anyway into a look that it does not know, when the user says so', async () => {
    await start();
    await agent.cover('A box of a later release: _');
    await shows({ sight: 'other' });
    await window.ask('Why?');
    const [{ id }] = (await shows({ whyHeld: 'otherScreen' })).held;
    assert.equal((await window.call('sendNow', agent.id, id))?.outcome, 'held');
    await assertLeft(window.call('sendNow', agent.id, id, 'anyway') as never, 'onRequest');
  });

  for (const [what, disturb, why] of [
    ['the user types a key', () => agent.press('n'), 'joinedByKeys'],
    ['a dialog opens', () => agent.openDialog(), 'covered'],
    ['only a hook tells of a dialog', () => agent.hook('claude', 'PermissionRequest', {}), 'covered'],
    ['a picker opens', () => agent.press(CTRL_R), 'covered'],
  ] as const) {
    it(`presses no Enter when ${what} after the paste`, async () => {
      await start();
      afterPaste(disturb);
      await assertLeft(window.ask('Why?'), why);
    });
  }

  for (const [key, why] of [
    ['!', 'inShellMode'],
    ['n', 'joinedByKeys'],
  ]) {
    it(`presses no Enter when the user's "${key}" comes just ahead of the paste`, async () => {
      await start();
      window.prependOnceListener('write', () => agent.terminal.type(key));
      await assertLeft(window.ask('Why?'), why);
      assert.deepEqual([agent.ranInShell, agent.submitted], [[], []]);
    });
  }

  it('presses no Enter while a busy agent has yet to draw a key of the user', async () => {
    await start({ lagMs: 800 });
    window.afterNextWrite(agent.terminal, async () => {
      await agent.terminal.waitForText(/Why\?/);
      agent.terminal.type('n');
    });
    await assertLeft(window.ask('Why?'), 'joinedByKeys');
  });

  it('watches the worker that a launcher starts after it has been found', async () => {
    const worker = editor.prepareAgent({ ...WITHOUT_BRIDGE, lagMs: 800 });
    const [node, ...args] = worker.argv;
    editor.writeFiles({
      'launcher/claude': `
        process.once('SIGUSR2', () => require('node:child_process').spawn(
          process.execPath, ${JSON.stringify(args)}, { cwd: __dirname, stdio: 'inherit' }
        ).on('exit', process.exit));
        setInterval(() => {}, 1000);
        console.log('Launching');`,
    });
    const folder = path.join(window.folder, '../launcher');
    const terminal = await window.createTerminal({ env: worker.env });
    terminal.run(`${shellQuote(node)} ${shellQuote(path.join(folder, 'claude'))}`);
    await terminal.waitForText(/Launching/);
    process.kill((await window.waitForSession(terminal, { bridges: 0 })).pid, 'SIGUSR2');
    await worker.started();
    await window.waitForSession(terminal, { sight: 'empty' });

    window.afterNextWrite(terminal, async () => {
      await terminal.waitForText(/Why\?/);
      terminal.type('n');
    });
    await assertLeft(window.ask('Why?'), 'joinedByKeys');
    await window.waitForSession(terminal, { cwd: folder });
  });

  it('submits when a starting agent hides its box for a while after the paste', async () => {
    await start();
    afterPaste(() => agent.cover('Resuming'));
    const asked = window.ask('Why?');
    await shows({ status: 'quiet' });
    await agent.uncover();
    assert.equal((await asked).outcome, 'submitted');
  });

  it('gives the ask back when a picker has swallowed the paste [slow]', async () => {
    await start();
    window.prependOnceListener('write', () => agent.terminal.type(CTRL_R));
    await assertLeft(window.ask('Why?'), 'covered');
    const stranded = once(window, 'stranded');
    await agent.press(ESCAPE);
    assert.match((await stranded)[0].reason, /not seen to reach the input box/);
    assert.deepEqual(await marks(), []);
  });

  it('does not call an ask lost that the user has sent while its screen was out of sight', async () => {
    await start();
    afterPaste(async () => {
      process.kill(-agent.pid, 'SIGTSTP');
      await agent.terminal.atPrompt();
    });
    await assertLeft(window.ask('Why?'), 'covered');
    await shows({ sight: 'unwatched' });
    const release = window.holdBack(agent.terminal);
    const resumed = once(agent, 'resumed');
    agent.terminal.run('fg');
    await resumed;
    await agent.press('\r');
    release();
    await submitted();
  });

  it('does not call an ask lost that the user has sent into a turn before the screen showed it [slow]', async () => {
    await start();
    await agent.press('Work.\r');
    await shows({ sight: 'busy' });
    await window.ask('Why?');
    const [{ id }] = (await shows({ whyHeld: 'working' })).held;
    afterPaste(() => agent.press('\r'));
    await window.call('sendNow', agent.id, id);
    await shows({ inBox: [] });
    assert.equal((await latestAsk()).outcome, 'typed');
  });

  it('marks an ask that Enter has not sent, also after a reload, until the user sends it [slow]', async () => {
    await start({ entersNewLine: true });
    assert.equal((await window.ask('Why?')).outcome, 'typed');
    await window.reload();
    await shows({ sight: 'draft' });
    assert.deepEqual(await marks(), ['enterIgnored']);
    await agent.press(CTRL_S);
    await submitted();
    assert.deepEqual([await marks(), window.writes.length], [[], 2]);
  });

  it('does not call an ask sent that the user has cleared after an Enter that did nothing [slow]', async () => {
    await start({ entersNewLine: true });
    await window.ask('Why?');
    await agent.press(CTRL_C);
    await waitFor('the ask to be given up', async () =>
      /left the agent’s box/.test((await latestAsk()).reason!),
    );
  });

  it('does not ask for Enter while a dialog lies over an ask in the box', async () => {
    await start();
    await agent.press('Work.\r');
    await shows({ sight: 'busy' });
    await assertLeft(window.ask('Why?', { origin: 'socket' }), 'fromOutside');
    await agent.openDialog();
    assert.ok((await shows({ status: 'waiting' })).inBox[0].isBehindDialog);
    await agent.press('\r');
    assert.ok(!(await shows({ status: 'working' })).inBox[0].isBehindDialog);
  });

  it('waits for the prompt hook of an ask that the agent keeps until its turn has ended [slow]', async () => {
    await start();
    await agent.hook('claude', 'UserPromptSubmit', { prompt: 'Work.' });
    await agent.press('Work.\r');
    await shows({ sight: 'busy' });
    await assertLeft(window.ask('Why?', { origin: 'socket' }), 'fromOutside');
    await agent.terminal.waitForText(/Why\?/);
    await agent.terminal.flush();
    await agent.press('\r');
    await shows({ inBox: [] });
    await delay(TURN_FOLLOWS_MS + 1500);
    await agent.hook('claude', 'UserPromptSubmit', { prompt: agent.submitted.at(-1)!.prompt });
    await submitted();
  });

  it('gives an ask back whose agent exits with it in the box', async () => {
    await start();
    await assertLeft(window.ask('Why?', { origin: 'socket' }), 'fromOutside');
    await shows({ sight: 'draft' });
    const stranded = once(window, 'stranded');
    await agent.exit();
    assert.match((await stranded)[0].reason, /exited before it was seen to take the ask/);
  });

  it('leaves to the user what comes from outside, has no question or is asked with the setting off', async () => {
    await start();
    await assertLeft(window.ask('Why?', { origin: 'socket' }), 'fromOutside');
    const excerpts = [{ source: 'a log', text: 'line', onDisk: false }];
    await assertLeft(window.ask(' ', { excerpts }), 'noQuestion');
    window.configure({ pressEnter: false });
    await assertLeft(window.ask('By hand?'), 'settingOff');
    assert.deepEqual(window.focused, Array(3).fill(agent.terminal));

    await agent.press(CTRL_C);
    await shows({ inBox: [] });
    assert.equal((await latestAsk()).outcome, 'typed');
  });

  it('gives an agent with no screen reader one line and no Enter', async () => {
    agent = await window.startAgent({ clientName: 'my-agent' });
    await assertLeft(window.ask('One\nTwo'), 'noReader');
    assert.match(await receivePaste(agent, 'One'), /^[^\n]*One Two $/);
  });

  it("gives no line break to a program that has an agent's name and no paste mode", async () => {
    await start();
    await agent.write('\x1b[?2004l');
    await agent.terminal.flush();
    await window.ask('One\nTwo');
    assert.match(window.writes[0], /^[^\r\n]*One[^\r\n]*Two[^\r\n]*$/);
  });
});
