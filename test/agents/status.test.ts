import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { STILL_AFTER_MS } from '../../extension/seats/screen-motion';
import { useRealAgents, type RealAgent } from '../support/agents/in-editor';
import { RECIPES } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes } from '../support/assertions';
import { connectInEditor } from '../support/setup-dialogs';
import { eventually, waitFor } from '../support/wait';

const HOOK_DEADLINE_MS = 1000;
const SIGNAL_DEADLINE_MS = 5000;
/** A decomposed accent, which no paste keeps, so this travels as an attachment. */
const EXACT_CODE = 'name = "cafe\u0301"';

/** The state after an API error, as docs/agents.md gives it. */
const AFTER_ERROR = {
  claude: 'failed',
  codex: 'idle',
  gemini: 'idle',
  opencode: 'failed',
  copilot: 'failed',
};

describe('the status of real agents', function () {
  this.timeout(240_000);
  const agents = useRealAgents(['project']);

  before(() => agents.editor.writeFiles({ 'workspace/project/names.py': `x = 1\n${EXACT_CODE}` }));

  const shows = (state: string, patience?: number) =>
    eventually(async () => assert.equal((await agents.diagnosis()).sessions[0]?.status, state), patience);

  async function ask(question: string, line = 1) {
    await agents.window.openFile('project/names.py', [line, line]);
    return agents.window.ask(question);
  }

  /** Types a prompt as the user does, after clearing what an interrupt may have put back in the box. */
  async function prompt(agent: RealAgent, text: string) {
    await agent.settled();
    await agent.press(['\x15', text]);
    await agent.until(new RegExp(text));
    await agent.settled();
    await agent.press(['\r']);
    await agent.requestWith(text);
  }

  /**
   * Asks about the exact code once the screen has come to rest, and gives the model's request. On a busy machine an
   * agent can draw a turn's end late, which rightly costs the next ask its Enter. Then a plain turn goes between.
   */
  async function submitAfterRest(agent: RealAgent, scriptReplies: () => void) {
    for (const attempt of [1, 2, 3]) {
      // Gemini CLI redraws when it stops naming the turn's hooks, which must not cost the ask its Enter.
      await eventually(async () => assert.doesNotMatch(await agent.terminal.screen(), /socratic-shell hook/));
      await agent.settled();
      scriptReplies();
      const question = `Second question, take ${attempt}`;
      const logged = (await agents.window.log()).length;
      const outcome = await ask(question, 2);
      if (outcome === 'submitted') return agent.requestWith(question);
      await eventually(async () =>
        assertIncludes((await agents.window.log()).slice(logged), 'Its screen has changed'),
      );
      agent.model.clearScript();
      agent.model.script({ text: `Spare answer ${attempt}` });
      await agent.finishAsk(outcome, question);
      await agent.until(new RegExp(`Spare answer ${attempt}`));
      await shows('idle', SIGNAL_DEADLINE_MS);
    }
    assert.fail('The screen counted as changed after three turns in a row.');
  }

  async function awaitDialog(agent: RealAgent) {
    await agent.until(agent.recipe.dialog);
    await shows('waiting', SIGNAL_DEADLINE_MS);
    await agent.settled();
  }

  for (const recipe of RECIPES) {
    const { id, name } = agentWithId(recipe.id);

    it(`${name}: turns, dialogs, a held ask, a draft, an interrupt and an API error`, async () => {
      const { window } = agents;
      const wasRun = (file: string) => existsSync(path.join(window.folder, 'project', `${id}-${file}`));
      await connectInEditor(window, id, recipe.asksForMcpTools ? 'Allow them' : undefined);
      const agent = await agents.start(recipe, { cwd: 'project' });
      const { model } = agent;
      await agent.trustHooks();
      const session = await agent.ready();

      // A plain turn.
      let release = model.hang();
      await agent.finishAsk(await ask('Plain question'), 'Plain question');
      await shows('working', SIGNAL_DEADLINE_MS);
      release({ text: 'Plain answer' });
      await agent.until(/Plain answer/);
      await shows('idle', SIGNAL_DEADLINE_MS);

      // A dialog that is approved, with an ask made while it is open.
      const second = await submitAfterRest(agent, () => {
        model.script({ shell: `touch ${id}-approved` });
        release = model.hang();
      });
      assertIncludes(second.text, EXACT_CODE);
      await awaitDialog(agent);
      assert.equal(await ask('Held question'), 'held');
      await agent.settled();
      assert.match(await agent.terminal.screen(), recipe.dialog);
      assert.ok(!wasRun('approved'));
      await agent.press(recipe.keys.approve);
      await waitFor('the command to run', () => wasRun('approved'));
      await shows('working', SIGNAL_DEADLINE_MS);
      model.script({ text: 'Held answer' });
      release();
      await agent.until(/Held answer/);
      await shows('idle', SIGNAL_DEADLINE_MS);

      // A draft that was typed during a turn is neither erased nor submitted.
      release = model.hang();
      assert.equal(await ask('Third question'), 'submitted');
      await agent.requestWith('Third question');
      await agent.press(['my draft']);
      await agent.until(/my draft/);
      release({ text: 'Third answer' });
      await agent.until(/Third answer/);
      await shows('idle', SIGNAL_DEADLINE_MS);
      assert.equal(await ask('Fourth question'), 'typed');

      // A dialog that is denied.
      model.script({ shell: `touch ${id}-denied` });
      assertIncludes((await agent.finishAsk('typed', 'Fourth question')).text, 'my draft');
      await awaitDialog(agent);
      await agent.press(recipe.keys.deny);
      await shows('idle', SIGNAL_DEADLINE_MS);
      assert.ok(!wasRun('denied'));

      // An interrupt.
      model.hang();
      await prompt(agent, 'Endless task');
      await shows('working', SIGNAL_DEADLINE_MS);
      const logged = (await window.log()).length;
      // Long enough for a screen that seemed still to count as quiet.
      await delay(STILL_AFTER_MS + 2000);
      assert.doesNotMatch((await window.log()).slice(logged), / is quiet/);
      await agent.press(recipe.keys.interrupt);
      await shows('idle', SIGNAL_DEADLINE_MS);

      // An API error.
      model.script(...Array.from({ length: 10 }, () => ({ httpError: 400 })));
      await prompt(agent, 'Doomed task');
      await agent.until(/mock model refuses/);
      await shows(AFTER_ERROR[id], SIGNAL_DEADLINE_MS);

      const copies = model.mainRequests.map(({ text }) => text.split('Held question').length - 1);
      assert.equal(Math.max(...copies), 1);
      const log = await window.waitForLog(new RegExp(`${session.id} .* is waiting`));
      const lags = [...log.matchAll(new RegExp(`${session.id} .* (\\d+) ms after a hook`, 'g'))];
      assert.ok(lags.length > 0);
      for (const [line, lag] of lags) assert.ok(Number(lag) <= HOOK_DEADLINE_MS, line);
    });
  }
});
