import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { useRealAgents } from '../support/agents/in-editor';
import { allOrJust } from '../support/agents/matrix';
import { CLEAR_LINE } from '../support/agents/real-agent';
import { agentIdOf, recipeWithId } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertExited, assertIncludes } from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { isFullRun } from '../support/full-run';
import { replaceAgent, sendHandOver } from '../support/replace-dialogs';
import { askNewSession, pickAgentAndFolder, terminalNamed } from '../support/setup-dialogs';
import { waitFor } from '../support/wait';

const CODE = 'def total(prices):\n    return sum(prices) * 1.2';

/** The dialog about an unknown folder, and the keys that trust it. Codex asks only about hooks here. */
const FOLDER_TRUST = {
  claude: { dialog: /Yes, I trust this folder/, accept: ['\x1b[B', '\r'] },
  // It runs its opening prompt with the dialog still open.
  gemini: { dialog: /Do you trust/, accept: [] },
  copilot: { dialog: /Do you trust/, accept: ['\r'] },
  qwen: { dialog: /Do you trust/, accept: ['\r'] },
};

describe('real agents that the editor starts', () => {
  const agents = useRealAgents();

  before(() =>
    agents.editor.writeFiles({ 'workspace/unknown/prices.py': CODE, 'workspace/repository/prices.py': CODE }),
  );

  for (const recipe of allOrJust('claude')) {
    const { id, name, connection } = agentWithId(agentIdOf(recipe));

    it(`${name} (${recipe.id}): starts with a pending ask, and no ask answers its trust screen`, async () => {
      const { window } = agents;
      agents.install(recipe);
      await window.openFile('unknown/prices.py', [1, 2]);
      const question = 'Is "$(touch ran)" safe here?';
      const { outcome, terminal } = await askNewSession(window, question, name, 'workspace/unknown');
      const agent = agents.adopt(recipe, terminal);
      assert.equal(await outcome, 'typed');

      const trust = FOLDER_TRUST[id] ?? recipe.hookTrust;
      if (trust) {
        await agent.until(trust.dialog);
        await agent.settled();
        await window.openFile('unknown/prices.py', [1, 2]);
        assert.equal(await window.ask('y 1\ntouch ran\n'), 'held');
        await agent.settled();
        assert.match(await terminal.screen(), trust.dialog);
        assert.ok(!agent.model.requests.some(({ text }) => text.includes('y 1\n')));
        await agent.press(trust.accept);
      }
      assertIncludes((await agent.requestWith(question)).text, CODE);
      if (trust?.accept.length) await agent.requestWith('y 1\n');
      if (connection?.launch) {
        await agents.assertClaimed(agent);
        await window.waitForLog(new RegExp(`Ask .*shell ${terminal.shellPid}\\): submitted`));
      }

      await agent.kill();
      // The terminal's answers to the agent's last queries end up on the shell's line.
      await agent.until(/Killed/);
      await terminal.run(`${CLEAR_LINE}touch after-${id}`);
      await waitFor('the shell', () => existsSync(path.join(window.folder, `unknown/after-${id}`)));
      assert.ok(!existsSync(path.join(window.folder, 'unknown/ran')));
    });
  }

  if (!isFullRun) return;
  it('replaces Claude Code with Codex, whose model gets the hand-over', async () => {
    const { editor, window } = agents;
    const [claude, codex] = ['claude', 'codex'].map(recipeWithId);
    const folder = editor.path('workspace/repository');
    execFileSync('git', ['init', '--quiet', folder], { env: editor.profile.environment });
    await window.openFile('repository/prices.py', [1, 2]);
    const started = window.executeCommand('socraticShell.startSession');
    const old = agents.adopt(claude, await pickAgentAndFolder(window, 'Claude Code', 'workspace/repository'));
    await started;
    const oldPid = Number.parseInt((await old.ready()).id);
    await old.turn(() => old.prompt('Correct the factor'));

    const ending = replaceAgent(old.terminal, 'codex');
    await sendHandOver(window);
    const successor = agents.adopt(codex, await terminalNamed(window, 'Codex'));
    await successor.until(codex.hookTrust!.dialog);
    assert.ok(isRunning(oldPid));
    await successor.trustHooks();
    assert.equal(await ending, 'replaced');

    const { text } = await successor.requestWith('a hand-over from Claude Code');
    for (const part of [
      '> Correct the factor',
      'Answer number 1',
      '- prices.py (untracked)',
      `<cwd>${folder}</cwd>`,
    ])
      assertIncludes(text, part);
    await assertExited(oldPid);
    assert.deepEqual(
      (await editor.sessions()).map(({ agent }) => agent),
      ['codex'],
    );
    await old.terminal.run('echo usable');
    await old.terminal.waitForText(/^usable$/m);
  });
});
