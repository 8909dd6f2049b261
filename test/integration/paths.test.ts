import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { assertIncludes, receive, receivePaste } from '../support/assertions';
import { Repository } from '../support/git';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow } from '../support/integration/window';

const COMPOSED = 'caf\u00e9';
const DECOMPOSED = 'cafe\u0301';

describe('paths', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  const startIn = (cwd: string) => window.startAgent({ ...WITHOUT_BRIDGE, cwd });

  before(async () => {
    const repository = Repository.create(editor.path('repo'), {
      'src/main.txt': 'main text\n',
      'src-old/main.txt': 'old text\n',
      [`${COMPOSED}/menu.txt`]: 'menu text\n',
    });
    repository.git('worktree', 'add', '-b', 'feature-branch', '.worktrees/f');
    editor.writeFiles({ 'elsewhere/notes.txt': 'outside text\n' });
    symlinkSync(editor.path('repo/src'), editor.path('elsewhere/link'));
    window = await editor.openWindow('repo');
  });
  beforeEach(() => window.reset());

  it('routes each checkout to its own agent, and follows an agent that changes folder', async () => {
    const [main, feature] = await Promise.all([startIn('.'), startIn('.worktrees/f')]);
    await window.waitForSession(feature.terminal, { branch: 'feature-branch' });
    assert.match(await window.askAndReceive(main, 'In main?', 'src/main.txt'), /[ `]src\/main\.txt/);
    assert.match(
      await window.askAndReceive(feature, 'In the worktree?', '.worktrees/f/src/main.txt'),
      /[ `]src\/main\.txt/,
    );

    await feature.chdir(editor.path('repo/src'));
    assert.match(await window.askAndReceive(feature, 'Nearer now?', 'src/main.txt'), /[ `]main\.txt/);
    await window.askAndReceive(main, 'Only a prefix?', 'src-old/main.txt');
    assert.equal(window.writes.length, 8);
  });

  it("follows an agent's own folder again once a child that looked like its worker has gone", async () => {
    const agent = await window.startAgent({ programName: 'claude', bridge: false });
    editor.writeFiles({ 'twin/claude': 'process.chdir(__dirname); setInterval(() => {}, 1000);' });
    const twin = await agent.spawn([process.execPath, editor.path('twin/claude')], { stdio: 'inherit' });
    await agent.startBridge();
    await window.waitForSession(agent.terminal, { cwd: editor.path('twin') });
    process.kill(twin);
    await window.waitForSession(agent.terminal, { cwd: agent.terminal.folder });
  });

  it('opens the picker when the only agent is in another worktree, and sends an absolute path', async () => {
    const feature = await startIn('.worktrees/f');
    const asked = window.ask('Across checkouts?', { file: 'src/main.txt' });
    await window.pick(feature);
    assert.equal((await asked).outcome, 'submitted');
    assertIncludes(await receive(feature, 'Across checkouts?'), editor.path('repo/src/main.txt'));
  });

  it('takes a composed and a decomposed name for the same folder', async () => {
    const [, accented] = await Promise.all([startIn('.'), startIn(DECOMPOSED)]);
    await window.askAndReceive(accented, 'Accents?', `${COMPOSED}/menu.txt`);
  });

  it('routes a file that was opened through a link by its real path', async () => {
    const [, source] = await Promise.all([startIn('.'), startIn('src')]);
    await window.askAndReceive(source, 'Linked?', editor.path('elsewhere/link/main.txt'));
  });

  it('sends a file outside the workspace with its absolute path', async () => {
    const file = editor.path('elsewhere/notes.txt');
    const message = await window.askAndReceive(await startIn('.'), 'Outside?', file);
    assertIncludes(message, file);
    assertIncludes(message, 'outside text');
  });

  it('gives an agent outside the catalog one printable line, and unsaved text as an attachment', async () => {
    const agent = await window.startAgent({ clientName: 'some-other-agent' });
    const source = editor.path('repo/src/main.txt');
    const excerpts = [{ source, text: 'edited main text', lines: { from: 1, to: 1 }, onDisk: false }];
    assert.equal((await window.ask('One line?', { excerpts })).outcome, 'typed');
    assert.doesNotMatch(await receivePaste(agent, 'One line?'), /\p{Cc}/u);
    assert.equal((await agent.callTool('get_attachment')).text, 'edited main text');
  });
});
