import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../../scripts/project';
import { connect } from '../support/agents/checked-connect';
import { useRealAgentsWith } from '../support/agents/in-editor';
import type { RealAgent } from '../support/agents/real-agent';
import { recipeWithId } from '../support/agents/recipes';
import { assertIncludes } from '../support/assertions';
import { packagedVsix } from '../support/editor';
import { buildFirstRelease, FIRST_RELEASE_AGENTS, firstReleaseVsix } from '../support/first-release';
import { SessionsView } from '../support/sessions-view';
import { eventually } from '../support/wait';

const MAIL = 'The rate has moved to tax.py.';
const [HELD_CODE, LATER_CODE] = ['rate = 1.2', 'total = rate * 100'];

function isOfThisCheckout(file: string, source: string) {
  const built = path.join(projectRoot, 'dist', path.basename(file));
  return existsSync(built) && source.includes(readFileSync(built, 'utf8'));
}

describe('an update from the first release, under running agents', () => {
  before('build the first release', buildFirstRelease);
  const agents = useRealAgentsWith(firstReleaseVsix);

  /** The manifest on disk can be ahead of the code that runs, so this asks V8 for what it has loaded. */
  async function windowRunsThisCheckout() {
    const scripts = await agents.window.evaluate((vscode, _argument, { require }) => {
      const { extensionPath } = vscode.extensions.getExtension('socratic-shell.socratic-shell')!;
      const inspector = new (require('node:inspector').Session)();
      const found: { url: string; source: string }[] = [];
      const parsed: { url: string; scriptId: string }[] = [];
      inspector.connect();
      inspector.on('Debugger.scriptParsed', ({ params }) => parsed.push(params));
      inspector.post('Debugger.enable');
      for (const { url, scriptId } of parsed.filter(({ url }) => url.includes(extensionPath))) {
        inspector.post('Debugger.getScriptSource', { scriptId }, (_error, { scriptSource }) =>
          found.push({ url, source: scriptSource }),
        );
      }
      inspector.disconnect();
      return found;
    });
    assert.ok(scripts.length > 0);
    return scripts.every(({ url, source }) => isOfThisCheckout(url, source));
  }

  async function bridgeOf(agent: RealAgent) {
    const bridges = (await agent.processes()).flatMap(({ pid, cmd }) => {
      const file = /(\S+\/bridge\.js) mcp$/.exec(cmd ?? '')?.[1];
      return file ? [{ pid, folder: path.dirname(file) }] : [];
    });
    assert.equal(bridges.length, 1);
    return bridges[0];
  }

  /** Only a hook gives the window a reply, and only the window can tell a bridge what is selected. */
  async function assertHooksAndBridgeWork(agent: RealAgent, word: string) {
    agents.editor.writeFiles({ [`workspace/${word}.txt`]: `selected ${word}` });
    await agents.window.openFile(`${word}.txt`, [1, 1]);
    agent.model.script({ bridgeTool: 'get_selection' }, { text: `Reply ${word}` });
    await agent.prompt(`Prompt ${word}`);
    await agent.requestWith(`selected ${word}`);
    await assertTurnEnded(agent, `Reply ${word}`);
  }

  function assertTurnEnded({ terminal }: RealAgent, reply: string) {
    return eventually(async () => {
      const { status, summary } = await agents.editor.waitForSession(terminal);
      assert.deepEqual({ status, summary }, { status: 'idle', summary: reply });
    });
  }

  it('keeps a held ask, a choice, mail and every Connect working', async function () {
    this.timeout(240_000);
    const { editor, window } = agents;
    editor.writeFiles({ 'workspace/project/prices.py': `${HELD_CODE}\n${LATER_CODE}\n` });
    assert.equal(await windowRunsThisCheckout(), false);

    // The first release connects the agents, and stores mail, a choice and a held ask.
    const disconnects = [];
    for (const recipe of FIRST_RELEASE_AGENTS.map(recipeWithId))
      disconnects.push(await connect(window, recipe, { isFirstRelease: true }));
    const claude = await agents.start(recipeWithId('claude'), { cwd: 'project' });
    const codex = await agents.start(recipeWithId('codex'), { cwd: 'project' });
    await codex.trustHooks();
    const ids = [(await claude.ready()).id, (await codex.ready()).id];
    await agents.assertClaimed(claude, codex);

    const finishTurn = claude.model.hang();
    await claude.prompt('A long task');
    await claude.waitForStatus('working');
    codex.model.script({ bridgeTool: 'send_message', input: { to: 'claude', text: MAIL } });
    await codex.prompt('Tell the other agent');
    await codex.requestWith('It is in the inbox');

    await window.openFile('project/prices.py', [1, 1]);
    const held = window.executeCommand('socraticShell.ask', { question: 'Why this rate?', whenDone: true });
    await window.quickInput.pick('claude');
    assert.equal(await held, 'held');
    const oldBridges = [await bridgeOf(claude), await bridgeOf(codex)];

    await editor.install(packagedVsix);
    await window.reload();
    assert.equal(await windowRunsThisCheckout(), true);
    await agents.assertClaimed(claude, codex);
    assert.deepEqual([(await claude.session()).id, (await codex.session()).id], ids);
    const view = await new SessionsView(window).show();
    await view.waitFor(/· Claude Code(\n {2}.*)*\n {2}1 unread message \| from project/m);
    await view.waitFor(/· Claude Code(\n {2}.*)*\n {2}.*Why this rate\?/m);

    // The turn that began under the first release ends, and the held ask goes by itself.
    claude.model.script({ bridgeTool: 'read_inbox' }, { text: 'I have read the mail.' });
    finishTurn({ text: 'The long task is done.' });
    const { text } = await claude.requestWith('Why this rate?');
    assertIncludes(text, HELD_CODE);
    assertIncludes(text, '1 unread message');
    await claude.requestWith(MAIL);
    await assertTurnEnded(claude, 'I have read the mail.');
    await eventually(async () => assert.doesNotMatch(await view.text(), /^ .*Why this rate|unread message/m));

    // Two agents work in the folder, so only the choice keeps the picker away.
    await codex.terminal.focus();
    await window.openFile('project/prices.py', [2, 2]);
    claude.model.script({ text: 'The total is right.' });
    let outcome;
    void window.ask('And this total?').then((ended) => (outcome = ended));
    await eventually(async () => {
      assert.ok(!(await window.quickInput.isOpen()), 'The picker is open.');
      assert.equal(outcome, 'submitted');
    });
    assertIncludes((await claude.requestWith('And this total?')).text, LATER_CODE);
    await assertTurnEnded(claude, 'The total is right.');

    await assertHooksAndBridgeWork(claude, 'one');
    await assertHooksAndBridgeWork(codex, 'two');
    assert.deepEqual([await bridgeOf(claude), await bridgeOf(codex)], oldBridges);

    // Codex would ask about hooks again if they had changed.
    const newcomer = await agents.start(recipeWithId('codex'), { cwd: 'other', name: 'newcomer' });
    await newcomer.ready();
    await agents.assertClaimed(claude, codex, newcomer);
    await assertHooksAndBridgeWork(newcomer, 'three');
    const bridge = path.join((await bridgeOf(newcomer)).folder, 'bridge.js');
    assert.notEqual(path.dirname(bridge), oldBridges[1].folder);
    assert.ok(isOfThisCheckout(bridge, readFileSync(bridge, 'utf8')));

    for (const agent of [claude, codex, newcomer]) await agent.kill();
    for (const disconnect of disconnects) await disconnect();
  });
});
