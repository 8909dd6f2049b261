import assert from 'node:assert/strict';
import { assertIncludes, assertNothingTyped, receive, type StartedAgent } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { clickInDialog, dialogText } from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { waitForStatus } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const files = {
  'shop/api/index.ts': 'const api = 1;\n\n  \n',
  'shop/web/index.ts': 'const web = 2;\n',
  'shop/.env': 'MOTTO=swordfish\n',
  'shop/notes.md': '# Notes\n',
  'shop/logo.png': 'not much of a picture',
  'shop/empty.txt': '',
};

const assertRows = (window: EditorWindow, ...wanted: string[]) =>
  eventually(async () => {
    const rows = window.page.locator('.pane', { hasText: 'Collected' }).locator('.monaco-list-row');
    const texts = await rows.evaluateAll((all) =>
      all.map((row) =>
        ['.label-name', '.label-description'].map((part) => row.querySelector(part)?.textContent).join(' | '),
      ),
    );
    assert.deepEqual(texts, wanted);
  });

describe('the Collected list [slow]', () => {
  let agent: StartedAgent;
  const { window } = useSharedEditor({ files });
  const askAboutAll = (question: string) =>
    window.executeCommand('socraticShell.askAboutCollected', { question });
  async function collect(file: string) {
    await window.openFile(file, [1, 1]);
    await window.executeCommand('socraticShell.collect');
  }

  it('keeps its rows when nothing is sent, and loses them when Send Again delivers them', async () => {
    for (const file of ['api/index.ts', 'web/index.ts']) await collect(file);
    assert.equal(await askAboutAll('Both?'), 'failed');
    await assertRows(window, 'api/index.ts:1 | const api = 1;', 'web/index.ts:1 | const web = 2;');
    agent = await window.startAgent({ name: 'agent', hooks: true });
    await window.notifications.click('Nothing was sent', 'Send Again');
    await receive(agent, 'Both?');
    await assertRows(window);
  });

  it('marks a row while its ask is queued, and loses it when that goes', async () => {
    await waitForStatus(agent, 'working');
    await collect('api/index.ts');
    assert.equal(await askAboutAll('Later?'), 'held');
    await assertRows(window, 'api/index.ts:1 | queued · const api = 1;');
    assert.equal(await askAboutAll('Twice?'), 'failed');
    await window.notifications.waitFor('already queued');
    await agent.endTurn();
    await receive(agent, 'Later?');
    await assertRows(window);
  });
});

describe('with little or nothing to ask about [slow]', () => {
  let agent: StartedAgent;
  let window: EditorWindow;
  // The previews come from built-in extensions that the shared editor does not load.
  const editor = useEditor({ allBuiltIns: true }, async (started) => {
    started.writeFiles(files);
    window = await started.openWindow('shop');
    agent = await window.startAgent({ name: 'agent' });
  });
  async function show(command: string, file?: string) {
    await window.evaluate(
      async (vscode, { command, file }) => {
        await vscode.commands.executeCommand('workbench.action.closeAllEditors');
        await vscode.commands.executeCommand(command, ...(file ? [vscode.Uri.file(file)] : []));
      },
      { command, file: file && editor.path('shop', file) },
    );
    await waitFor('the tab', () =>
      window.evaluate(({ window }) => window.tabGroups.activeTabGroup.activeTab && !window.activeTextEditor),
    );
  }
  async function sent(question: string) {
    assert.equal(await window.ask(question), 'submitted');
    return receive(agent, question);
  }

  it('asks about the file of a Markdown preview or a picture', async () => {
    await show('markdown.showPreview', 'notes.md');
    await waitFor('the preview to read its file', () =>
      window.evaluate(({ workspace }) =>
        workspace.textDocuments.some(({ uri }) => uri.path.endsWith('notes.md')),
      ),
    );
    assert.equal(await sent('Clear?'), 'From the editor >>> about notes.md.\nClear? ');
    await show('vscode.open', 'logo.png');
    assert.equal(await sent('Sharp?'), 'From the editor >>> about logo.png.\nSharp? ');
  });

  it('says on the Welcome page that no code is selected, and sends only a question that is typed', async () => {
    await show('workbench.action.openWalkthrough');
    const asked = window.executeCommand('socraticShell.ask');
    await window.quickInput.inputBox();
    assert.equal(await window.quickInput.title(), 'Ask a question');
    assert.match(await window.quickInput.prompt(), /No code is selected/);
    await window.quickInput.accept();
    assert.equal(await asked, 'failed');
    await window.notifications.waitFor('Nothing to send');
    assert.equal(await sent('In general?'), 'From the editor >>>\nIn general? ');
    await window.executeCommand('workbench.action.closeAllEditors');
    assert.equal(await window.ask(''), 'failed');
  });

  it('names blank lines in a question, and neither sends nor collects them alone', async () => {
    await window.openFile('empty.txt');
    assert.equal(await window.ask(''), 'failed');
    await window.openFile('api/index.ts', [2, 3]);
    assert.equal(await window.ask(''), 'failed');
    await window.executeCommand('socraticShell.collect');
    await window.notifications.waitFor('Nothing to collect');
    assertIncludes(await sent('What goes here?'), 'about api/index.ts:2-3 (blank).\nWhat goes here?');
  });

  it('offers no empty ask in place of a secret', async () => {
    await window.openFile('.env');
    const asked = window.ask('');
    assert.match(await dialogText(window), /no code and no question are left/);
    await clickInDialog(window, 'Send Nothing');
    assert.equal(await asked, 'cancelled');
    await assertNothingTyped(agent);
  });
});
