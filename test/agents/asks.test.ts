import assert from 'node:assert/strict';
import { appendFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import { useRealAgents } from '../support/agents/in-editor';
import { allOrJust } from '../support/agents/matrix';
import type { RealAgent } from '../support/agents/real-agent';
import { agentIdOf, recipeWithId } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes } from '../support/assertions';
import { eventually, waitFor } from '../support/wait';

const CODE = 'def total(prices):\n    return sum(prices) * 1.2';
const SECRET = 'the content of the mentioned file';
const AWKWARD = ['!touch ran', '/exit', 'see @x', 'continued \\', 'read @secret.txt now'];

describe('asks to real agents that are not connected', () => {
  const agents = useRealAgents();

  before(() =>
    agents.editor.writeFiles({
      'workspace/project/prices.py': CODE,
      'workspace/other/prices.py': CODE,
      'workspace/project/awkward.txt': AWKWARD.join('\n'),
      'workspace/project/secret.txt': SECRET,
    }),
  );

  for (const recipe of allOrJust('claude')) {
    const { id, name } = agentWithId(agentIdOf(recipe));

    it(`${name}: the code arrives, and awkward asks run and attach nothing`, async () => {
      const agent = await agents.start(recipe, { cwd: 'project' });
      const session = await agent.ready();
      assert.equal(session.agent, id);
      await agents.assertClaimed();
      const ask = (question: string) => agent.turn(() => agent.ask(question));

      await agents.window.openFile('project/prices.py', [1, 2]);
      const request = await ask('Why this factor?');
      assertIncludes(request.text, CODE);
      assertIncludes(request.text, 'prices.py:1-2');

      for (const [index, selection] of AWKWARD.entries()) {
        await agents.window.openFile('project/awkward.txt', [index + 1, index + 1]);
        // The question ends the message, so it has the awkward ending too. A mention there is the user's own.
        const { text } = await ask(`Awkward case ${index + 1} ${selection.replace(/@\S+/, '@qqq')}`);
        assertIncludes(text, `awkward.txt:${index + 1}`);
      }
      assert.ok(!existsSync(path.join(session.cwd, 'ran')));
      for (const { text } of agent.model.requests) {
        assert.ok(!text.includes(SECRET));
        assert.doesNotMatch(text, /<tagged_files>[^<]*secret\.txt/);
      }
      assert.equal((await agent.session()).id, session.id);
    });

    it(`${name}: is named after its first ask, and tells what its dialog asks [slow]`, async () => {
      const agent = await agents.start(recipe, { cwd: 'project', name: 'bash' });
      assert.equal((await agent.ready()).name, 'project');
      await agents.window.openFile('project/prices.py', [1, 2]);
      agent.model.script({ shell: 'touch made' });
      await agent.ask('Why this factor?');
      await eventually(async () => {
        const { name, terminal, question } = await agent.session();
        assert.deepEqual([name, terminal], ['Why this factor?', 'bash']);
        assert.match(question ?? '', /touch/);
      });
    });
  }

  it("two plain Codex terminals get their own asks, and neither gets the daemon's bridge", async () => {
    const { editor, window } = agents;
    // Registered by hand, so that nothing keeps Codex out of its daemon.
    appendFileSync(
      path.join(editor.home, '.codex/config.toml'),
      `\n[mcp_servers.socratic-shell]\ncommand = ${JSON.stringify(editor.launcher)}\nargs = ["mcp"]\n`,
    );
    const terminals = new Map<string, RealAgent>();
    for (const cwd of ['project', 'other']) {
      terminals.set(cwd, await agents.start(recipeWithId('codex'), { cwd, name: cwd }));
      await terminals.get(cwd)!.ready();
    }

    for (const [folder, agent] of [...terminals].reverse()) {
      await window.openFile(`${folder}/prices.py`, [1, 2]);
      const { text } = await agent.ask(`A question for ${folder}`);
      assertIncludes(text, `<cwd>${path.join(window.folder, folder)}</cwd>`);
      assert.equal(text.match(/A question for/g)?.length, 1);
    }
    await waitFor("the daemon's bridge", async () => (await agents.diagnosis()).unlinked.length > 0);
    const { sessions } = await agents.diagnosis();
    assert.deepEqual(
      sessions.map(({ shellPid, connected }) => ({ shellPid, connected })),
      [...terminals.values()].map(({ terminal }) => ({ shellPid: terminal.shellPid, connected: false })),
    );
  });
});
