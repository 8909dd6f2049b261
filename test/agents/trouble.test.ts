// To run these tests for all four agents, connected and not:
//   SOCRATIC_SHELL_ALL_TROUBLE=1 npm run test:agents -- --full test/agents/trouble.test.ts
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { connect } from '../support/agents/checked-connect';
import { useRealAgents } from '../support/agents/in-editor';
import type { RealAgent } from '../support/agents/real-agent';
import { RECIPES, recipeWithId } from '../support/agents/recipes';
import { always, passingLimit, usageLimit } from '../support/agents/refusals';
import { assertIncludes } from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { isFullRun } from '../support/full-run';
import { Repository } from '../support/git';
import { handOverText, sendHandOver } from '../support/replace-dialogs';
import { SessionsView } from '../support/sessions-view';
import { terminalNamed } from '../support/setup-dialogs';
import { eventually } from '../support/wait';

type Case = readonly [id: string, how: 'connected' | 'unconnected'];
const ALL = ['claude', 'codex', 'gemini', 'copilot'].flatMap((id): Case[] => [
  [id, 'connected'],
  [id, 'unconnected'],
]);
const casesOr = (usual: Case) => (process.env.SOCRATIC_SHELL_ALL_TROUBLE ? ALL : [usual]);
const PATIENCE_MS = 60_000;

describe('a real agent at a rate limit [slow]', () => {
  const agents = useRealAgents();
  afterEach(async () => {
    await agents.window.executeCommand('socraticShell.dismissAllThreads');
    await agents.window.executeCommand('socraticShell.clearTurns', { confirmed: true });
  });

  async function start([id, how]: Case) {
    const { editor, window } = agents;
    const root = editor.path('workspace/repository');
    rmSync(root, { recursive: true, force: true });
    Repository.create(root, { 'prices.py': 'rate = 1\n' });
    writeFileSync(path.join(root, 'mine.txt'), 'Not the work of an agent.\n');
    const recipe = recipeWithId(id);
    if (how === 'connected') await connect(window, recipe);
    const agent = await agents.start(recipe, { cwd: 'repository' });
    if (how === 'connected') await agent.trustHooks();
    await agent.ready();
    const view = await new SessionsView(window).show();
    await window.notifications.clear();
    await window.openFile('repository/prices.py', [1, 1]);
    return { agent, view, root };
  }

  const shows = (agent: RealAgent, expected: string) =>
    eventually(async () => {
      const listings = JSON.parse((await agents.editor.runLauncher(['sessions', '--json'])).stdout);
      const { status, trouble } = listings.find(({ shellPid }) => shellPid === agent.terminal.shellPid);
      const words = [status, trouble?.kind, trouble?.isRetrying && 'retrying'];
      assert.equal(words.filter(Boolean).join(' '), expected);
    }, PATIENCE_MS);
  const noticesOfLimit = async () =>
    (await agents.window.notifications.messages()).filter((text) =>
      /rate limit|has failed|All agents/.test(text),
    );

  for (const [id, how] of casesOr(['codex', 'connected']))
    it(`${id}, ${how}: fails, pauses its queue, and takes the next ask`, async () => {
      const { window } = agents;
      const { agent, view } = await start([id, how]);
      const finish = agent.model.hang();
      await agent.ask('What is the rate?');
      assert.equal(await window.ask('And the queued one?'), 'held');
      const refusal = id === 'claude' ? passingLimit(id, 120) : usageLimit(id);
      agent.model.script(...always(refusal));
      finish(refusal);
      if (id === 'gemini') {
        await shows(agent, 'waiting rateLimit');
        await window.notifications.waitFor('has hit a rate limit and needs you');
        await window.notifications.clear();
        await agent.press(['2']);
      }
      await shows(agent, 'failed rateLimit');
      const { buttons } = await window.notifications.waitFor(/has hit a rate limit: .*Paused/);
      assert.deepEqual(buttons, ['Send', 'Replace Agent', 'Show Terminal']);
      await view.waitFor(/failed .*rate limit · 1 queued[^]*\n {2}Rate limit\n[^]*Paused/);
      assertIncludes(await view.statusItem.innerText(), '1 rate-limited');
      assert.equal((await noticesOfLimit()).length, 1);

      if (id !== 'gemini') {
        // The refusal comes before any spinner.
        await agent.ask('Is it over?');
        await shows(agent, 'failed rateLimit');
        assert.ok(!agent.model.requests.some(({ text }) => text.includes('And the queued one?')));
      }
      agent.model.forgetScript();
      agent.model.script({ text: 'API Error: 429 means a rate limit.' });
      await agent.ask('What does "API Error: 429" mean?');
      await agent.requestWith('And the queued one?');
      await shows(agent, 'idle');
    });

  // Copilot CLI shows nothing while it waits out a limit.
  for (const [id, how] of isFullRun ? casesOr(['copilot', 'connected']) : [])
    it(`${id}, ${how}: is out of trouble as soon as a reply comes`, async () => {
      const { agent } = await start([id, how]);
      agent.model.script(...always(passingLimit(id, 2)));
      await agent.ask('What is the rate?');
      await shows(agent, 'working rateLimit retrying');
      agent.model.forgetScript();
      const stop = agent.model.trickle('Line #.\n\n');
      await shows(agent, 'working');
      stop();
      await shows(agent, 'idle');
    });

  for (const recipe of isFullRun ? RECIPES.filter(({ id }) => !ALL.some(([other]) => other === id)) : []) {
    for (const how of ['connected', 'unconnected'] as const)
      it(`${recipe.id}, ${how}: shows a retry until it has worked`, async () => {
        const { agent } = await start([recipe.id, how]);
        agent.model.script(...always(passingLimit(recipe.id, 1)));
        await agent.ask('What is the rate?');
        await shows(agent, 'working rateLimit retrying');
        agent.model.forgetScript();
        await shows(agent, 'idle');
        await agent.turn(async () => {
          const request = await agent.ask('And now?');
          await shows(agent, 'working');
          return request;
        });
      });
  }

  for (const [id, how] of isFullRun ? casesOr(['claude', 'unconnected']) : [])
    it(`${id}, ${how}: retries, and is replaced from its notification`, async () => {
      const { window } = agents;
      const { agent, view, root } = await start([id, how]);
      const oldPid = Number.parseInt((await agent.session()).id);
      await agent.turn(() => agent.ask('What is the rate?'));
      const finish = agent.model.hang();
      agent.model.script(passingLimit(id, 1), ...always(passingLimit(id, 30)));
      await agent.ask('Raise it.');
      await shows(agent, 'working');
      // Without hooks, what changes during the turn counts as the agent's.
      writeFileSync(path.join(root, 'prices.py'), 'rate = 2\n');
      finish(passingLimit(id, 1));
      await shows(agent, 'working rateLimit retrying');
      await view.waitFor(/working .*rate limit, retrying[^]*\n {2}Rate limit, retrying\n/);
      await window.notifications.waitFor('and is retrying');
      assert.equal((await noticesOfLimit()).length, 1);

      const [nextId, nextName] = id === 'claude' ? ['copilot', 'Copilot CLI'] : ['claude', 'Claude Code'];
      await window.notifications.click('and is retrying', 'Replace Agent');
      await window.quickInput.pick(nextName);
      const draft = await handOverText(window);
      assert.match(
        draft,
        /Why it stopped\n\n.*rate limit[^]*> Raise it\.[^]*## Last replies[^]*Answer number 1/,
      );
      assert.doesNotMatch(draft, /pasted_content/);
      if (how === 'unconnected') assert.match(draft, /## Files that it changed\n\n- prices\.py \(.*\)\n\n/);
      // The others' conversations are recognised only during a rest, and this session has had hardly any.
      if (how === 'connected' || id === 'claude') assert.match(draft, /conversation is in \/.*\.jsonl/);
      await sendHandOver(window);
      const successor = agents.adopt(recipeWithId(nextId), await terminalNamed(window, nextName));
      await successor.requestWith('Answer number 1');
      await eventually(() => assert.ok(!isRunning(oldPid)), PATIENCE_MS);
    });
});
