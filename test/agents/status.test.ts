import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { STILL_AFTER_MS } from '../../extension/status/screen-motion';
import { connect } from '../support/agents/checked-connect';
import { useRealAgents } from '../support/agents/in-editor';
import type { RealAgent } from '../support/agents/real-agent';
import { RECIPES } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes } from '../support/assertions';
import { eventually, waitFor } from '../support/wait';

const HOOK_DEADLINE_MS = 1000;
const SIGNAL_DEADLINE_MS = 5000;
/** A decomposed accent, which no paste keeps, so this travels as an attachment. */
const EXACT_CODE = 'name = "cafe\u0301"';

/** These report nothing before their first prompt, so Enter is left to the user. */
const SILENT_AT_START = ['codex', 'opencode', 'copilot'];

/** The state after an API error, as docs/agents.md gives it. */
const AFTER_ERROR = {
  claude: 'failed',
  codex: 'idle',
  gemini: 'idle',
  opencode: 'failed',
  copilot: 'failed',
};

describe('connected real agents', function () {
  this.timeout(240_000);
  const agents = useRealAgents();

  before(() => agents.editor.writeFiles({ 'workspace/project/names.py': `x = 1\n${EXACT_CODE}` }));

  const shows = (agent: RealAgent, status: string) => agent.waitForStatus(status, SIGNAL_DEADLINE_MS);
  const wasRun = ({ recipe }: RealAgent, file: string) =>
    existsSync(path.join(agents.window.folder, 'project', `${recipe.id}-${file}`));

  async function ask(question: string, line = 1) {
    await agents.window.openFile('project/names.py', [line, line]);
    return agents.window.ask(question);
  }

  async function awaitDialog(agent: RealAgent) {
    await agent.until(agent.recipe.dialog);
    await shows(agent, 'waiting');
    await agent.settled();
  }

  async function checkFirstTurn(agent: RealAgent) {
    await agents.window.openFile('project/names.py', [1, 1]);
    // For the others, Enter on a first ask depends on how soon they finished drawing their opening screen.
    const isSilent = SILENT_AT_START.includes(agent.recipe.id);
    await agent.turn(() =>
      isSilent ? agent.askAndSubmitByHand('First question') : agent.prompt('First prompt'),
    );
    await shows(agent, 'idle');
  }

  async function checkApprovalAndHeldAsk(agent: RealAgent) {
    const { model, recipe } = agent;
    // Gemini CLI redraws when it stops naming the turn's hooks, which must not cost the ask its Enter.
    await eventually(async () => assert.doesNotMatch(await agent.terminal.screen(), /socratic-shell hook/));
    model.script({ shell: `touch ${recipe.id}-approved` });
    const finish = model.hang();
    assert.equal(await ask('Second question', 2), 'submitted');
    assertIncludes((await agent.requestWith('Second question')).text, EXACT_CODE);
    await awaitDialog(agent);
    assert.equal(await ask('Held question'), 'held');
    await agent.settled();
    assert.match(await agent.terminal.screen(), recipe.dialog);
    assert.ok(!wasRun(agent, 'approved'));
    await agent.press(recipe.keys.approve);
    await waitFor('the command to run', () => wasRun(agent, 'approved'));
    await shows(agent, 'working');
    await agent.turn(() => {
      finish();
      return agent.requestWith('Held question');
    });
    await shows(agent, 'idle');
  }

  /** A draft that was typed during a turn is neither erased nor submitted. */
  async function checkDraftAndDenial(agent: RealAgent) {
    const { model, recipe } = agent;
    await agent.turn(async () => {
      assert.equal(await ask('Third question'), 'submitted');
      const request = await agent.requestWith('Third question');
      await agent.press(['my draft']);
      await agent.until(/my draft/);
      return request;
    });
    await shows(agent, 'idle');
    model.script({ shell: `touch ${recipe.id}-denied` });
    assertIncludes((await agent.askAndSubmitByHand('Fourth question')).text, 'my draft');
    await awaitDialog(agent);
    await agent.press(recipe.keys.deny);
    await shows(agent, 'idle');
    assert.ok(!wasRun(agent, 'denied'));
  }

  async function checkLongTurnAndInterrupt(agent: RealAgent) {
    agent.model.hang();
    await agent.prompt('Endless task');
    await shows(agent, 'working');
    const startedAt = Date.now();
    const seen = new Set();
    await waitFor('the turn to outlast the time in which a still screen counts as quiet', async () => {
      seen.add((await agent.session()).status);
      return Date.now() - startedAt > STILL_AFTER_MS + 2000;
    });
    assert.deepEqual([...seen], ['working']);
    await agent.press(agent.recipe.keys.interrupt);
    await shows(agent, 'idle');
  }

  async function checkApiError(agent: RealAgent) {
    agent.model.script(...Array.from({ length: 10 }, () => ({ httpError: 400 })));
    await agent.prompt('Doomed task');
    await agent.until(/mock model refuses/);
    await shows(agent, AFTER_ERROR[agent.recipe.id]);
  }

  async function assertHooksWerePrompt(agent: RealAgent) {
    const { id } = await agent.session();
    const log = await agents.window.waitForLog(new RegExp(`${id} .* is waiting`));
    const lags = [...log.matchAll(new RegExp(`${id} .* (\\d+) ms after a hook`, 'g'))];
    assert.ok(lags.length > 0);
    for (const [line, lag] of lags) assert.ok(Number(lag) <= HOOK_DEADLINE_MS, line);
  }

  for (const recipe of RECIPES) {
    const { name } = agentWithId(recipe.id);

    it(`${name}: Connect, asks, dialogs, a draft, an interrupt, an API error and Disconnect`, async () => {
      const { window } = agents;
      const disconnect = await connect(window, recipe);
      await window.createTerminal({ name: 'before', cwd: 'project' });
      const agent = await agents.start(recipe, { cwd: 'project' });
      await window.createTerminal({ name: 'after', cwd: 'project' });
      await agent.trustHooks();
      await agent.ready();
      await agents.assertClaimed(agent);

      await checkFirstTurn(agent);
      await checkApprovalAndHeldAsk(agent);
      await checkDraftAndDenial(agent);
      await checkLongTurnAndInterrupt(agent);
      await checkApiError(agent);

      const copies = agent.model.mainRequests.map(({ text }) => text.split('Held question').length - 1);
      assert.equal(Math.max(...copies), 1);
      await assertHooksWerePrompt(agent);
      await agent.kill();
      await disconnect();
    });
  }
});
