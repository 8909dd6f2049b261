import assert from 'node:assert/strict';
import { once } from 'node:events';
import { MAX_HELD_ASKS } from '../../bridge/common/base/constants';
import { useHeadlessEditor } from '../support/integration/editor';
import type { HeadlessWindow, SeatedAgent } from '../support/integration/window';
import { waitFor } from '../support/wait';

describe('pressing Enter', () => {
  const editor = useHeadlessEditor({ each: true });
  let window: HeadlessWindow;
  let agent: SeatedAgent;

  async function open(programName: string) {
    window = await editor.openWindow('project');
    agent = await window.startAgent({ programName, bridge: false, hooks: programName === 'claude' });
    await window.waitForSession(agent.terminal, { isWatched: true });
  }

  /** Waits until the window has seen what the agent did. */
  async function seen(change?: Promise<unknown>) {
    await change;
    await agent.terminal.flush();
    return (await window.call('screenOf', agent.id))!;
  }

  /** Between the next paste and its Enter. */
  const afterPaste = (action: () => Promise<unknown>) =>
    window.afterNextWrite(agent.terminal, async () => {
      await agent.nextPaste();
      await action();
      await agent.terminal.flush();
    });

  const settled = () => waitFor('the screen to settle', async () => (await seen()).isSettled);
  const heldBecause = (whyHeld: RegExp) => window.waitForSession(agent.terminal, { whyHeld });
  const heldQuestions = async () => (await window.sessions())[0].held.map(({ question }) => question);
  const latestAsk = async () => (await window.call('recentAsks'))[0];

  async function assertOnlyPasted(asked: ReturnType<HeadlessWindow['ask']>, why: RegExp) {
    const { outcome, reason } = await asked;
    assert.equal(outcome, 'typed');
    assert.match(reason!, why);
    assert.ok(window.writes.length > 0 && !window.writes.includes('\r'));
    assert.ok(window.focused.includes(agent.terminal));
  }

  it('never happens on the word of a title alone', async () => {
    await open('gemini');
    await agent.write('\x1b]0;◇  Ready (project)\x07');
    await window.waitForSession(agent.terminal, { status: 'idle' });
    await assertOnlyPasted(window.ask('Why?'), /No hook has said/);
  });

  it("gives no line break to a program that has an agent's name and no paste mode", async () => {
    await open('copilot');
    assert.equal((await seen(agent.write('\x1b[?2004l'))).isInPasteMode, false);
    await window.ask('One\nTwo');
    assert.match(window.writes.join(), /^[^\r\n]*One[^\r\n]*Two[^\r\n]*$/);
  });

  describe('after a turn of Gemini CLI, whose row of hooks then clears', () => {
    const show = (row: string, ...below: string[]) =>
      seen(agent.cover('An answer', row, '─'.repeat(20), ' > Type your message', ...below));

    beforeEach(async () => {
      await open('gemini');
      await agent.hook('gemini', 'BeforeAgent', { prompt: 'Work' });
      await show('? for shortcutsks: socratic-shell hook gemini BeforeAgent');
      await agent.hook('gemini', 'AfterAgent', { prompt_response: 'An answer' });
      await settled();
    });

    it('still happens', async () => {
      await show('      ? for shortcuts');
      afterPaste(() => agent.uncover());
      agent.on('submitted', ({ prompt }) => agent.hook('gemini', 'BeforeAgent', { prompt }));
      assert.equal((await window.ask('Why?')).outcome, 'submitted');
    });

    it('does not happen if another row has changed too', async () => {
      await show('      ? for shortcuts', '/help  /clear');
      await assertOnlyPasted(window.ask('Why?'), /screen has changed/);
    });
  });

  describe('after a turn', () => {
    const endTurn = () => seen(agent.endTurn());

    beforeEach(async () => {
      await open('claude');
      await seen(agent.press('Work\r'));
    });

    it('is one write of its own, and the prompt hook confirms it', async () => {
      await endTurn();
      assert.equal((await window.ask('Why?')).outcome, 'submitted');
      assert.deepEqual(window.writes, ['\x1b[200~From the editor >>>\nWhy? \x1b[201~', '\r']);
      assert.deepEqual(window.focused, []);
    });

    it('does not happen when a hook tells of a dialog between paste and Enter', async () => {
      await endTurn();
      afterPaste(() => agent.hook('claude', 'PermissionRequest', { tool_name: 'Bash' }));
      await assertOnlyPasted(window.ask('Why?'), /Something happened/);
    });

    it('does not happen when a menu opens between paste and Enter, with no hook', async () => {
      await endTurn();
      afterPaste(() => agent.write('❯ 1. Yes\n  2. No'));
      await assertOnlyPasted(window.ask('Why?'), /Something happened/);
    });

    it('does not happen when the user enters shell mode just before the paste', async () => {
      await endTurn();
      const release = window.holdBack(agent.terminal);
      await agent.press('!');
      afterPaste(async () => release());
      await assertOnlyPasted(window.ask('Why?'), /in shell mode/);
      await agent.terminal.waitForText(/^! From the editor/m);
    });

    it('does not happen once the screen has changed', async () => {
      await endTurn();
      await settled();
      await seen(agent.write('/help  /clear'));
      await assertOnlyPasted(window.ask('Why?'), /screen has changed/);
    });

    for (const [what, change, why] of [
      ['a draft that was typed during the turn', () => agent.press('half a thought'), /holds a draft/],
      ['a box in shell mode', () => agent.press('!'), /in shell mode/],
      [
        'a menu that was open as the screen settled',
        () => agent.cover('Trust this?', '❯ 1. Yes', '  2. No'),
        /shows a menu/,
      ],
    ] as const) {
      it(`does not happen with ${what}`, async () => {
        await change();
        await endTurn();
        await assertOnlyPasted(window.ask('Why?'), why);
      });
    }

    it('does not happen while a menu has taken the place of the box', async () => {
      await endTurn();
      await settled();
      await agent.press('More\r');
      await agent.cover('Select a model', 'small', 'large');
      await endTurn();
      await assertOnlyPasted(window.ask('Why?'), /box is not on the screen/);
    });

    it('does not happen when the paste went to something over the box', async () => {
      await agent.cover('─'.repeat(20), '❯', '─'.repeat(20));
      await endTurn();
      await assertOnlyPasted(window.ask('Why?'), /does not show in its input box/);
    });

    it('releases a held ask past one from a shell, which stays held', async () => {
      await window.ask('From a shell', { origin: 'socket', whenDone: true });
      await window.ask('Later', { whenDone: true });
      await endTurn();
      assert.match((await waitFor('the ask', () => agent.submitted[1])).prompt, /Later/);
      assert.deepEqual(await heldQuestions(), ['From a shell']);
    });

    it('tells of a held ask whose terminal is closed before its agent ends', async () => {
      await window.ask('Later', { whenDone: true });
      const stranded = once(window, 'stranded');
      window.detach(agent.terminal);
      assert.deepEqual(await window.sessions(), []);
      await agent.exit();
      assert.deepEqual([(await stranded)[0].question, (await latestAsk()).outcome], ['Later', 'failed']);
    });

    it('moves no held secret to another agent', async () => {
      await window.ask('Secret', { whenDone: true });
      await window.call('moveHeld', agent.id, agent.id, { areSecret: true });
      assert.deepEqual(await heldQuestions(), []);
      assert.match((await latestAsk()).reason!, /secret that was meant for Claude Code/);
    });

    it('does not happen behind an earlier ask that was only typed', async () => {
      await window.ask('During the turn');
      await endTurn();
      await assertOnlyPasted(window.ask('Why?'), /earlier ask/);
    });

    it('does not happen for an ask from the socket, or one with no question', async () => {
      await endTurn();
      await assertOnlyPasted(window.ask('Why?', { origin: 'socket' }), /from outside/);
      await assertOnlyPasted(window.ask(' '), /no question/);
    });

    async function interrupt() {
      await agent.press('\x1b');
      await agent.hook('claude', 'PostToolUseFailure', { is_interrupt: true });
    }

    for (const [what, end, why] of [
      ['an interrupt', interrupt, /ran to its end/],
      [
        'a turn with background tasks',
        () => agent.endTurn('Started.', { background_tasks: [{}] }),
        /background tasks/,
      ],
    ] as const) {
      it(`releases no held ask after ${what}`, async () => {
        assert.equal((await window.ask('Later', { whenDone: true })).outcome, 'held');
        await end();
        await heldBecause(why);
        assert.deepEqual(window.writes, []);
      });
    }

    it('refuses an ask past the limit of held ones, and keeps it in the recent asks', async () => {
      await agent.openDialog();
      for (let count = 0; count < MAX_HELD_ASKS; count++)
        await window.ask(`Ask ${count}`, { whenDone: true });
      assert.match((await window.ask('One more')).reason!, /32 held asks/);
      const { question, outcome } = await latestAsk();
      assert.deepEqual([question, outcome], ['One more', 'failed']);
    });

    it('sends a held ask once, from the new window, after a remote link has dropped', async () => {
      const old = window;
      await old.ask('Later', { whenDone: true });
      old.configure({ attached: false });
      await endTurn();
      await heldBecause(/does not answer/);
      await agent.press('More\r');

      old.configure({ attached: true });
      window = await editor.openWindow('project');
      window.attach(agent.terminal);
      await window.waitForSession(agent.terminal, { isWatched: true });
      await agent.press('And more\r');
      await endTurn();
      await waitFor('the ask', async () => (await latestAsk()).outcome === 'submitted');
      assert.equal(window.writes.length, 2);
      assert.deepEqual(old.writes, []);
    });
  });
});
