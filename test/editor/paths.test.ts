import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { askAndReceive, assertIncludes, assertNothingTyped, receive } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { eventually } from '../support/wait';

const COMPOSED = 'caf\u00e9';
const DECOMPOSED = 'cafe\u0301';

describe('paths', () => {
  let window: EditorWindow;
  const editor = useEditor({}, async () => {
    editor.writeFiles({
      'repo/src/main.txt': 'main text\n',
      'repo/src-old/main.txt': 'old text\n',
      [`repo/${COMPOSED}/menu.txt`]: 'menu text\n',
      'elsewhere/notes.txt': 'outside text\n',
    });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
        cwd: editor.path('repo'),
        env: { HOME: editor.home, PATH: process.env.PATH },
        stdio: 'pipe',
      });
    git('init', '--initial-branch', 'trunk');
    git('add', '.');
    git('commit', '-m', 'Start');
    git('worktree', 'add', '-b', 'feature-branch', '.worktrees/f');
    symlinkSync(editor.path('repo/src'), editor.path('elsewhere/link'));
    window = await editor.openWindow('repo');
  });

  beforeEach(async () => {
    await window.reset();
    await window.executeCommand('socraticShell.forgetChoices');
  });

  it('routes each checkout to its own agent, and follows an agent that changes folder', async () => {
    const main = await window.startAgent({ name: 'main' });
    const feature = await window.startAgent({ name: 'feature', cwd: '.worktrees/f' });
    await window.openFile('src/main.txt');
    assert.match(await askAndReceive(window, main, 'In main?'), /[ `]src\/main\.txt/);
    await window.openFile('.worktrees/f/src/main.txt');
    assert.match(await askAndReceive(window, feature, 'In the worktree?'), /[ `]src\/main\.txt/);

    await feature.chdir(editor.path('repo/src'));
    await window.openFile('src/main.txt');
    assert.match(await askAndReceive(window, feature, 'Nearer now?'), /[ `]main\.txt/);
    await window.openFile('src-old/main.txt');
    await askAndReceive(window, main, 'Only a prefix?');
    await assertNothingTyped(main, feature);
  });

  it('opens the picker when the only agent is in another worktree, and sends an absolute path', async () => {
    const feature = await window.startAgent({ name: 'feature', cwd: '.worktrees/f' });
    await window.openFile('src/main.txt');
    const asked = window.ask('Across checkouts?');
    const [row] = await window.quickInput.rows();
    assertIncludes(`${row.description} ${row.detail}`, 'feature-branch');
    await window.quickInput.pick('feature');
    assert.equal(await asked, 'typed');
    assertIncludes(await receive(feature, 'Across checkouts?'), editor.path('repo/src/main.txt'));
  });

  it('takes a composed and a decomposed name for the same folder', async () => {
    await window.startAgent({ name: 'root' });
    const accented = await window.startAgent({ name: 'accented', cwd: DECOMPOSED });
    await window.openFile(`${COMPOSED}/menu.txt`);
    await askAndReceive(window, accented, 'Accents?');
  });

  it('routes a file that was opened through a link by its real path', async () => {
    await window.startAgent({ name: 'root' });
    const source = await window.startAgent({ name: 'source', cwd: 'src' });
    await window.openFile(editor.path('elsewhere/link/main.txt'));
    await askAndReceive(window, source, 'Linked?');
  });

  it('sends a file outside the workspace with its absolute path', async () => {
    const agent = await window.startAgent({ name: 'agent' });
    await window.openFile(editor.path('elsewhere/notes.txt'));
    const message = await askAndReceive(window, agent, 'Outside?');
    assertIncludes(message, editor.path('elsewhere/notes.txt'));
    assertIncludes(message, 'outside text');
  });

  it('sends the text of an untitled buffer', async () => {
    const agent = await window.startAgent({ name: 'agent' });
    await window.evaluate(async ({ window, workspace }) => {
      await window.showTextDocument(await workspace.openTextDocument({ content: 'never saved' }));
    });
    await window.select([1, 1]);
    assertIncludes(await askAndReceive(window, agent, 'Untitled?'), 'never saved');
  });

  async function typeUnsavedEdit() {
    await window.openFile('src/main.txt');
    await window.page.keyboard.insertText('edited ');
    await eventually(async () => {
      const text = await window.evaluate((vscode) => vscode.window.activeTextEditor!.document.getText());
      assert.equal(text, 'edited main text\n');
    });
  }

  it('sends unsaved edits as they are on screen', async () => {
    const agent = await window.startAgent({ name: 'agent' });
    await typeUnsavedEdit();
    assertIncludes(await askAndReceive(window, agent, 'Unsaved?'), 'edited main text');
    assert.equal(readFileSync(editor.path('repo/src/main.txt'), 'utf8'), 'main text\n');
  });

  it('gives an agent outside the catalog one printable line, and unsaved text as an attachment', async () => {
    const agent = await window.startAgent({ name: 'agent', clientName: 'some-other-agent' });
    await typeUnsavedEdit();
    const message = await askAndReceive(window, agent, 'One line?');
    assert.doesNotMatch(message, /\p{Cc}/u);
    assert.equal((await agent.callTool('get_attachment')).text, 'edited main text');
  });
});
