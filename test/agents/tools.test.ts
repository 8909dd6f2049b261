import { connect } from '../support/agents/checked-connect';
import { useRealAgents } from '../support/agents/in-editor';
import { recipeWithId } from '../support/agents/recipes';
import { assertIncludes } from '../support/assertions';
import { reportProblems } from '../support/problems';

describe("a real agent's tools", () => {
  const agents = useRealAgents();

  it('Claude Code reads the selection and the problems, and points at code, with no dialog', async () => {
    const { editor, window } = agents;
    editor.writeFiles({
      'workspace/project/rates.py': 'rate = 1.2\nselected_by_the_user = True\n',
      'workspace/project/tax.py': 'vat = 0\npointed_at = 1\n',
    });
    const claude = recipeWithId('claude');
    await connect(window, claude);
    const agent = await agents.start(claude, { cwd: 'project' });
    await agent.ready();
    await agents.assertClaimed(agent);
    await window.openFile('project/rates.py', [2, 2]);
    await reportProblems(window, { 'project/rates.py': [{ message: 'The rate is a guess', code: 'R1' }] });
    await agent.terminal.focus();

    agent.model.script(
      { bridgeTool: 'get_selection' },
      { bridgeTool: 'get_diagnostics', input: { path: 'rates.py' } },
      { bridgeTool: 'show_code', input: { path: 'tax.py', startLine: 2 } },
    );
    await agent.prompt('What is wrong with this?');
    const { text } = await agent.requestWith('{"path":"tax.py","startLine":2,"endLine":2}');
    assertIncludes(text, '"text":"selected_by_the_user = True"');
    assertIncludes(text, '"code":"R1","message":"The rate is a guess"');
    await window.page.locator('.view-line', { hasText: 'pointed_at' }).waitFor();
    await window.waitForFocusIn('claude');
  });
});
