import assert from 'node:assert/strict';
import type { StartedAgent } from '../support/assertions';
import type { EditorWindow } from '../support/editor-window';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';

describe('two windows [slow]', () => {
  let other: EditorWindow, near: StartedAgent, far: StartedAgent;
  const files = { 'shop/code.txt': 'this window\n', 'elsewhere/notes.txt': 'the other window\n' };
  const { editor, window } = useSharedEditor({ files }, async () => {
    near = await window.startAgent({ name: 'near' });
    other = await editor.openWindow('elsewhere');
    far = await other.startAgent({ name: 'far', hooks: true });
  });

  it('answer each session from its own window, and say so if nothing has been selected there', async () => {
    const selectionOf = async (agent: StartedAgent) =>
      (await agent.callTool('get_selection')).structuredContent;
    await window.openFile('code.txt', [1, 1]);
    assert.deepEqual(await selectionOf(far), { selections: [], notice: 'Nothing is selected.' });
    await other.openFile('notes.txt', [1, 1]);
    assert.equal((await selectionOf(far)).selections[0].text, 'the other window');
    assert.equal((await selectionOf(near)).selections[0].text, 'this window');
  });

  it("list the other's sessions below their own, and a click shows the terminal there", async () => {
    await far.openDialog('ls');
    const view = await new SessionsView(window).show();
    await view.waitFor(/^near \|[^]*^Other windows$[^]*^ {2}far \| waiting · Claude Code/m);
    await view.click('far');
    await other.waitForFocusIn('far');
  });
});
