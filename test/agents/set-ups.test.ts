import assert from 'node:assert/strict';
import { useRealAgents } from '../support/agents/in-editor';
import { recipeWithId } from '../support/agents/recipes';
import { assertIncludes } from '../support/assertions';

describe('a real agent in an everyday set-up [slow]', () => {
  const agents = useRealAgents();

  it('Codex, started with -C inside script, takes an ask whose path is from that folder', async () => {
    const { editor, window } = agents;
    const recipe = recipeWithId('codex');
    editor.writeFiles({ 'workspace/project/prices.py': 'total = 1' });
    const terminal = await window.createTerminal({ name: 'wrapped' });
    await terminal.run(`script -qc "PS1='inner> ' bash --norc" /dev/null`);
    await terminal.waitForText(/^inner>/m);
    await terminal.run(agents.shellLine(recipe, ['--no-daemon', '-C', 'project']));
    const agent = agents.adopt(recipe, terminal);
    assert.equal((await agent.ready()).cwd, editor.path('workspace/project'));
    await window.openFile('project/prices.py', [1, 1]);
    assertIncludes((await agent.turn(() => agent.ask('Why one?'))).text, 'about prices.py:1');
  });
});
