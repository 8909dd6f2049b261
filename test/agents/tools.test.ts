import assert from 'node:assert/strict';
import { useRealAgents } from '../support/agents/in-editor';
import { RECIPES } from '../support/agents/recipes';
import { assertIncludes } from '../support/assertions';
import { reportProblems } from '../support/problems';
import { connectInEditor } from '../support/setup-dialogs';

describe("a real agent's tools", () => {
  const agents = useRealAgents(['project']);

  it('Claude Code reads the selection and the problems, and points at code, with no dialog', async () => {
    const { editor, window } = agents;
    editor.writeFiles({
      'workspace/project/prices.py': 'rate = 1.2\nselected_by_the_user = True\n',
      'workspace/project/tax.py': 'vat = 0\npointed_at = 1\n',
    });
    assert.equal(await connectInEditor(window, 'claude', 'Allow them'), 'changed');
    const agent = await agents.start(
      RECIPES.find(({ id }) => id === 'claude')!,
      { cwd: 'project' },
    );
    await agent.ready();
    await window.openFile('project/prices.py', [2, 2]);
    await reportProblems(window, { 'project/prices.py': [{ message: 'The rate is a guess', code: 'R1' }] });
    await agent.terminal.focus();

    agent.model.script(
      { bridgeTool: 'get_selection' },
      { bridgeTool: 'get_diagnostics', input: { path: 'prices.py' } },
      { bridgeTool: 'show_code', input: { path: 'tax.py', startLine: 2 } },
    );
    await agent.press(['What is wrong with this? ', '\r']);
    const { text } = await agent.requestWith('{"path":"tax.py","startLine":2,"endLine":2}');
    assertIncludes(text, '"text":"selected_by_the_user = True"');
    assertIncludes(text, '"code":"R1","message":"The rate is a guess"');
    await window.page.locator('.view-line', { hasText: 'pointed_at' }).waitFor();
    await window.waitForFocusIn('claude');
  });
});
