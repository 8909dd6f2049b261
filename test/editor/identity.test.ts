import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import manifest from '../../package.json';
import { extensionsFolder } from '../../scripts/editors/profile';
import { projectRoot } from '../../scripts/project';
import { askAndReceive, assertNothingTyped, attachmentOf, receive } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import type { FakeAgent } from '../support/fake-agent/fake-agent';
import { eventually } from '../support/wait';

describe('identity', () => {
  let window: EditorWindow;
  const editor = useEditor({}, async () => {
    editor.writeFiles({
      'shop/api/orders.txt': 'orders\n',
      'shop/web/basket.txt': 'basket\n',
      'shop/tabs.txt': '\tindented',
      'blog/post.txt': 'post\n',
    });
    window = await editor.openWindow('shop');
  });
  const assertListed = (...names: string[]) =>
    eventually(async () => {
      assert.deepEqual((await editor.sessions()).map(({ terminal }) => terminal).sort(), names);
    });
  /** Waits until this window has seen the agent's bridge and turned it down. */
  const assertUnlinked = async (agent: FakeAgent) => {
    await window.waitForLog(new RegExp(`\\b${agent.bridgePid}\\b`));
    assert.match((await agent.callTool('get_attachment')).text, /No editor is in reach/);
  };

  beforeEach(async () => {
    await window.reset();
    await assertListed();
  });

  it('gives three agents in two windows only their own asks, and goes on when a window closes', async () => {
    const other = await editor.openWindow('blog');
    const api = await window.startAgent({ name: 'api', cwd: 'api' });
    const web = await window.startAgent({ name: 'web', cwd: 'web' });
    // In the same folder as an agent of the first window, so that only the window tells them apart.
    const blog = await other.startAgent({ name: 'blog', cwd: editor.path('shop/api') });
    await assertListed('api', 'blog', 'web');

    await window.openFile('api/orders.txt');
    await askAndReceive(window, api, 'For api');
    await window.openFile('web/basket.txt');
    await askAndReceive(window, web, 'For web');
    await other.openFile(editor.path('shop/web/basket.txt'));
    await askAndReceive(other, blog, 'For the other window');
    await assertNothingTyped(api, web, blog);

    await other.close();
    await assertListed('api', 'web');
    await window.openFile('api/orders.txt');
    await askAndReceive(window, api, 'Still there?');
    assert.equal(blog.unread(), '');
  });

  it('shows five agents, two of them alike in name and folder, as rows that can be told apart', async () => {
    const twins = [
      await window.startAgent({ name: 'twin', cwd: 'api' }),
      await window.startAgent({ name: 'twin', cwd: 'api' }),
    ];
    for (const cwd of ['web', 'docs', 'tools']) await window.startAgent({ name: 'agent', cwd });
    assert.equal(new Set((await editor.sessions()).map(({ id }) => id)).size, 5);

    await window.openFile('api/orders.txt');
    const asked = window.ask('Which twin?');
    const rows = (await window.quickInput.rows()).filter(({ label }) => !label.includes('new session'));
    assert.equal(new Set(rows.map((row) => [row.label, row.description, row.detail].join())).size, 5);
    await window.quickInput.pick(`twin (PID ${twins[1].pid})`);
    assert.equal(await asked, 'typed');
    await receive(twins[1], 'Which twin?');
    await assertNothingTyped(...twins);
  });

  it('never credits a terminal with the bridge of a daemon that was started from it', async () => {
    const starter = await window.startAgent({ name: 'starter', bridge: false, listed: false });
    const daemon = editor.prepareAgent({ reads: false });
    await starter.spawn(daemon.argv, { env: daemon.env, detached: true });
    await assertUnlinked(await daemon.started());
    await assertListed();
    await daemon.exit();
  });

  it('makes no second target of a headless agent that an agent runs', async () => {
    const outer = await window.startAgent({ name: 'outer', programName: 'claude' });
    const before = await editor.sessionsWithoutStatus();
    const inner = editor.prepareAgent({ programName: 'claude', args: ['-p', 'hello'], reads: false });
    await outer.spawn(inner.argv, { env: inner.env });
    await assertUnlinked(await inner.started());
    assert.deepEqual(await editor.sessionsWithoutStatus(), before);
    await window.openFile('tabs.txt', [1, 1]);
    assert.equal(await attachmentOf(outer, await askAndReceive(window, outer, 'Outer?')), '\tindented');
    await inner.exit();
  });

  it('works with a running bridge after an update has removed the files that it started from', async () => {
    const agent = await window.startAgent({ name: 'older' });
    for (const name of ['dist', 'media', 'LICENSE', '.vscodeignore']) {
      cpSync(path.join(projectRoot, name), editor.path('update', name), { recursive: true });
    }
    editor.writeFiles({ 'update/package.json': JSON.stringify({ ...manifest, version: '99.0.0' }) });
    const packagePath = editor.path('update.vsix');
    const leniency = { allowMissingRepository: true, allowUnusedFilesPattern: true };
    await createVSIX({ cwd: editor.path('update'), packagePath, dependencies: false, ...leniency });
    await editor.install(packagePath);
    rmSync(editor.path('update'), { recursive: true });
    await window.reload();
    const extensions = extensionsFolder(editor.profile);
    const old = readdirSync(extensions).find((name) => name.includes(`shell-${manifest.version}`));
    if (old) rmSync(path.join(extensions, old), { recursive: true });

    const version = await window.evaluate(
      (vscode) => vscode.extensions.getExtension('socratic-shell.socratic-shell')!.packageJSON.version,
    );
    assert.equal(version, '99.0.0');
    await editor.waitForSession(agent.terminal);
    await window.openFile('tabs.txt', [1, 1]);
    assert.equal(await attachmentOf(agent, await askAndReceive(window, agent, 'Updated?')), '\tindented');
  });
});
