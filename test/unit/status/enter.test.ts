import assert from 'node:assert/strict';
import { MAX_HELD_ASKS } from '../../../bridge/common/base/limits';
import { StandInAgent, type StandInWindow } from '../../support/stand-in-session';
import { waitFor } from '../../support/wait';

const RULE = '─'.repeat(20);
const box = (text: string) => ['An answer', RULE, `❯ ${text}`.trim(), RULE];

describe('pressing Enter', () => {
  let agent: StandInAgent;
  let window: StandInWindow;

  async function open(id: string) {
    agent = new StandInAgent(id);
    window = await agent.openWindow();
    await showEmptyBox();
  }

  async function showEmptyBox() {
    window.echo = `\x1b[2J\x1b[H${box('[Pasted text]').join('\r\n')}`;
    await window.show(...box(''));
  }

  async function hook(event: string, payload?: object) {
    agent.hook(event, payload);
    await window.core.board.catchUp(window.session);
  }

  const settled = () => waitFor('the screen to settle', () => window.monitor.screen?.motion.isAsSettled);
  const heldBecause = (reason: RegExp) =>
    waitFor(`${reason}`, () => reason.test(window.core.asks.whyHeld(window.session) ?? ''));

  function confirmPrompts() {
    window.afterWrite = () => {
      if (window.writes.at(-1) === '\r') agent.hook('UserPromptSubmit', { prompt: window.writes.at(-2) });
    };
  }

  async function assertOnlyPasted(asked: ReturnType<StandInWindow['ask']>, why: RegExp) {
    const { outcome, reason } = await asked;
    assert.equal(outcome, 'typed');
    assert.match(reason!, why);
    assert.ok(window.writes.length > 0 && !window.writes.includes('\r'));
    assert.ok(window.focusCount > 0);
  }

  afterEach(() => agent.dispose());

  it('never happens on the word of a title alone', async () => {
    await open('gemini');
    window.print('\x1b]0;◇  Ready (project)\x07');
    await waitFor('idle', () => window.monitor.status.state === 'idle');
    await assertOnlyPasted(window.ask('Why?'), /No hook has said/);
  });

  it("gives no line break to a program that has an agent's name and no paste mode", async () => {
    await open('copilot');
    window.print('\x1b[?2004l');
    await waitFor('paste mode to end', () => !window.monitor.screen!.isInPasteMode);
    await window.ask('One\nTwo');
    assert.match(window.writes.join(), /^[^\r\n]*One[^\r\n]*Two[^\r\n]*$/);
  });

  describe('after a turn of Gemini CLI, whose row of hooks then clears', () => {
    const screen = (row: string) => ['An answer', row, RULE, ' > Type your message'];

    beforeEach(async () => {
      await open('gemini');
      await hook('BeforeAgent', { prompt: 'Work' });
      await window.show(...screen('? for shortcutsks: socratic-shell hook gemini BeforeAgent'));
      await hook('AfterAgent', { prompt_response: 'An answer' });
      await settled();
    });

    it('still happens', async () => {
      await window.show(...screen('      ? for shortcuts'));
      window.afterWrite = () => {
        if (window.writes.at(-1) === '\r') agent.hook('BeforeAgent', { prompt: window.writes.at(-2) });
      };
      assert.equal((await window.ask('Why?')).outcome, 'submitted');
    });

    it('does not happen if another row has changed too', async () => {
      await window.show(...screen('      ? for shortcuts'), '/help  /clear');
      await assertOnlyPasted(window.ask('Why?'), /screen has changed/);
    });
  });

  describe('after a turn', () => {
    beforeEach(async () => {
      await open('claude');
      await hook('UserPromptSubmit', { prompt: 'Work' });
    });

    it('is one write of its own, and the prompt hook confirms it', async () => {
      await hook('Stop');
      confirmPrompts();
      assert.equal((await window.ask('Why?')).outcome, 'submitted');
      assert.deepEqual(window.writes, ['\x1b[200~From the editor >>>\nWhy? \x1b[201~', '\r']);
      assert.equal(window.focusCount, 0);
    });

    it('does not happen when a dialog opens between paste and Enter', async () => {
      await hook('Stop');
      window.afterWrite = () => agent.hook('PermissionRequest', { tool_name: 'Bash' });
      await assertOnlyPasted(window.ask('Why?'), /Something happened/);
    });

    it('does not happen when a menu opens between paste and Enter, with no hook', async () => {
      await hook('Stop');
      window.afterWrite = () => window.print('\r\n❯ 1. Yes\r\n  2. No');
      await assertOnlyPasted(window.ask('Why?'), /Something happened/);
    });

    it('does not happen when the user enters shell mode just before the paste', async () => {
      await hook('Stop');
      window.echo = `\x1b[2J\x1b[H${[RULE, '! [Pasted text]', RULE].join('\r\n')}`;
      await assertOnlyPasted(window.ask('Why?'), /in shell mode/);
    });

    it('does not happen once the screen has changed', async () => {
      await hook('Stop');
      await settled();
      await window.show(...box(''), '/help  /clear');
      await assertOnlyPasted(window.ask('Why?'), /screen has changed/);
    });

    for (const [what, screen, why] of [
      ['a draft that was typed during the turn', box('half a thought'), /holds a draft/],
      ['a box in shell mode', [RULE, '!', RULE], /in shell mode/],
      ['a menu that was open as the screen settled', ['Trust this?', '❯ 1. Yes', '  2. No'], /shows a menu/],
    ] as const) {
      it(`does not happen with ${what}`, async () => {
        await window.show(...screen);
        await hook('Stop');
        await assertOnlyPasted(window.ask('Why?'), why);
      });
    }

    it('does not happen while a menu has taken the place of the box', async () => {
      await hook('Stop');
      await settled();
      await hook('UserPromptSubmit', { prompt: 'More' });
      await window.show('Select a model', 'small', 'large');
      await hook('Stop');
      await assertOnlyPasted(window.ask('Why?'), /box is not on the screen/);
    });

    it('does not happen when the paste went to something over the box', async () => {
      await hook('Stop');
      window.echo = '';
      await assertOnlyPasted(window.ask('Why?'), /does not show in its input box/);
    });

    it('releases a held ask past one from a shell, which stays held', async () => {
      await window.ask('From a shell', { origin: 'socket', whenDone: true });
      await window.ask('Later', { whenDone: true });
      await hook('Stop');
      await waitFor('Enter', () => window.writes.includes('\r'));
      assert.match(window.writes[0], /Later/);
      assert.deepEqual(
        window.core.asks.held(window.session).map(({ question }) => question),
        ['From a shell'],
      );
    });

    it('tells of a held ask whose terminal is closed before its agent ends', async () => {
      await window.ask('Later', { whenDone: true });
      const stranded: string[] = [];
      window.core.asks.onStranded(({ ask }) => stranded.push(ask.question));
      window.hasTerminal = false;
      await window.core.sessions.refresh();
      await agent.exit();
      await waitFor('the notice', () => stranded.length > 0);
      assert.deepEqual([stranded, window.core.asks.history.list()[0].outcome], [['Later'], 'failed']);
    });

    it('moves no held secret to another agent', async () => {
      await window.ask('Secret', { whenDone: true });
      window.core.asks.moveHeld(window.session, window.session, () => true);
      assert.deepEqual(window.core.asks.held(window.session), []);
      assert.match(window.core.asks.history.list()[0].reason!, /secret that was meant for Claude Code/);
    });

    it('does not happen behind an earlier ask that was only typed', async () => {
      await window.ask('During the turn');
      await hook('Stop');
      await assertOnlyPasted(window.ask('Why?'), /earlier ask/);
    });

    it('does not happen for an ask from the socket, or one with no question', async () => {
      await hook('Stop');
      await assertOnlyPasted(window.ask('Why?', { origin: 'socket' }), /from outside/);
      await assertOnlyPasted(window.ask(' '), /no question/);
    });

    for (const [what, event, payload, why] of [
      ['an interrupt', 'PostToolUseFailure', { is_interrupt: true }, /ran to its end/],
      ['a turn with background tasks', 'Stop', { background_tasks: [{}] }, /background tasks/],
    ] as const) {
      it(`releases no held ask after ${what}`, async () => {
        assert.equal((await window.ask('Later', { whenDone: true })).outcome, 'held');
        await hook(event, payload);
        await heldBecause(why);
        assert.deepEqual(window.writes, []);
      });
    }

    it('refuses an ask past the limit of held ones, and keeps it in the recent asks', async () => {
      await hook('PermissionRequest');
      for (let count = 0; count < MAX_HELD_ASKS; count++)
        await window.ask(`Ask ${count}`, { whenDone: true });
      assert.match((await window.ask('One more')).reason!, /32 held asks/);
      const [{ ask, outcome }] = window.core.asks.history.list();
      assert.deepEqual([ask.question, outcome], ['One more', 'failed']);
    });

    it('sends a held ask once, from the new window, after a remote link has dropped', async () => {
      const old = window;
      await old.ask('Later', { whenDone: true });
      old.attached = false;
      await hook('Stop');
      await heldBecause(/does not answer/);

      old.attached = true;
      window = await agent.openWindow(process.ppid);
      await showEmptyBox();
      confirmPrompts();
      await hook('UserPromptSubmit', { prompt: 'More' });
      await hook('Stop');
      await waitFor('the ask', () => window.core.asks.history.list()[0].outcome === 'submitted');
      assert.equal(window.writes.length, 2);
      assert.deepEqual(old.writes, []);
    });
  });
});
