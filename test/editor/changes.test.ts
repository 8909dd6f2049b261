import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { askAndReceive, assertIncludes, type StartedAgent } from '../support/assertions';
import { Repository } from '../support/git';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

describe('what changed, in a worktree outside the workspace', () => {
  const { editor, window } = useSharedEditor({}, () => view.show());
  const view = new SessionsView(window);
  let agent: StartedAgent, clone: Repository;

  beforeEach('have an agent change things in its turn', async () => {
    const origin = Repository.create(editor.path('repositories/origin'), {
      'src/router.ts': 'oldRoute\n',
      'gone.txt': 'farewell\n',
    });
    clone = origin.clone(editor.path('repositories/clone'));
    origin.commit('Their work', { 'theirs.txt': 'upstreamLine\n' });
    clone.git('fetch');
    agent = await window.startAgent({ name: 'api', cwd: clone.root });
    await hooksOf(agent).prompt('Change the route');
    await view.waitFor(/working/);
    clone.commit('Add $(bug) notes', { 'notes.txt': 'committedLine\n' });
    clone.write({ 'src/router.ts': 'newRoute\n', 'new #1.txt': 'untrackedLine\n' });
    rmSync(path.join(clone.root, 'gone.txt'));
  });

  afterEach(async () => {
    await window.reset();
    rmSync(editor.path('repositories'), { recursive: true, maxRetries: 5 });
  });

  const showsDiff = (tab: string, ...texts: string[]) =>
    eventually(async () => {
      const { page } = window;
      assertIncludes((await page.locator('.tabs-container .tab.active').allInnerTexts()).join(), tab);
      const shown = (await page.locator('.editor-instance .view-lines:visible').allInnerTexts()).join();
      for (const text of texts) assertIncludes(shown, text);
    });

  async function opensDiff(row: string | RegExp, tab: string, ...texts: string[]) {
    await view.click(row);
    await showsDiff(tab, ...texts);
  }

  it('is listed once the turn is over, and a click opens all the diffs, a file’s or a commit’s', async () => {
    const status = clone.git('status', '--porcelain', '--branch');
    assert.doesNotMatch(await view.text(), /change[ds]|commit/);
    await hooksOf(agent).stop();
    await view.waitFor(/3 changed files\n +1 commit ahead of origin\/main\n +1 commit behind origin\/main/);
    await opensDiff('3 changed files', 'Worktree clone', 'farewell', 'untrackedLine');
    for (const label of ['3 changed files', '1 commit ahead']) await view.expand(label);
    await view.waitFor(/gone.txt \| deleted\n +new #1.txt \| untracked\n +router.ts \| src · modified/);
    await opensDiff('router.ts', 'router.ts', 'oldRoute', 'newRoute');
    await opensDiff(/Add \$.\(bug\) notes/, 'notes', 'committedLine');
    await opensDiff('1 commit behind', '1 commit behind', 'upstreamLine');
    assert.equal(clone.git('status', '--porcelain', '--branch'), status);
  });

  it('names the revision and the place of a deleted file in an ask', async () => {
    await hooksOf(agent).stop();
    await view.expand('3 changed files');
    await opensDiff('gone.txt', 'gone.txt', 'farewell');
    await window.page
      .locator('.editor-instance .editor.original .view-line', { hasText: 'farewell' })
      .click();
    await waitFor('the old side', () =>
      window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() === 'farewell\n'),
    );
    const message = await askAndReceive(window, agent, 'Why is this gone?');
    assert.match(message, /about gone\.txt:1 \(.*at git revision HEAD/);
  });

  it('is the commits, once the agent has committed everything in a later turn', async () => {
    await hooksOf(agent).stop();
    await view.waitFor(/3 changed files/);
    await hooksOf(agent).prompt('Commit it');
    await view.waitFor(/working/);
    clone.commit('Change the route');
    await hooksOf(agent).stop();
    await view.waitFor(/Worktree: nothing uncommitted\n +2 commits ahead/);
    await window.runFromPalette('Show the Worktree’s Changes');
    await window.quickInput.pick('api');
    await showsDiff('Worktree clone', 'farewell', 'untrackedLine');
  });
});
