import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { sessionsFolder } from '../../bridge/common/store/folders';
import {
  askAndReceive,
  assertIncludes,
  assertNothingTyped,
  attachmentOf,
  receive,
  type StartedAgent,
} from '../support/assertions';
import { Repository } from '../support/git';
import { KEY_LINE, PRIVATE_KEY, TOKENS } from '../support/made-up-secrets';
import { reportProblems } from '../support/problems';
import { clickInDialog, dialogText } from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { clickRowButton } from '../support/tree-rows';
import { eventually, waitFor } from '../support/wait';

const EXACT = {
  'crlf.txt': 'one\r\ntwo\r\n',
  'bom.txt': '\ufeffmarked\n',
  'tabs.txt': 'name\tvalue\n\tindented\t\n',
  'astral.txt': '𝒳 😀 👩‍👩‍👧\n'.repeat(3),
  'line.txt': '0123😀89'.repeat(50_000),
};

const codeCell = (source: string, outputs: object[] = []) => ({
  cell_type: 'code',
  metadata: {},
  execution_count: 1,
  source: [source],
  outputs,
});
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 2,
  metadata: { language_info: { name: 'python' } },
  cells: [
    codeCell('rate = 0'),
    codeCell('print("dividing")\n1 / rate', [
      { output_type: 'stream', name: 'stdout', text: ['dividing\n'] },
      {
        output_type: 'error',
        ename: 'ZeroDivisionError',
        evalue: 'division by zero',
        traceback: ['\x1b[31mZeroDivisionError\x1b[0m: division by zero'],
      },
    ]),
  ],
};

describe('what can be asked about', () => {
  let agent: StartedAgent;
  const settings = {
    'explorer.compactFolders': false,
    'socraticShell.savedPrompts': ['Saved\nfirst', 'Saved second'],
  };
  const workspaceSettings = { 'socraticShell.secretFiles': ['!.env', 'plans.txt'] };
  const files = {
    'shop/api/orders.py': 'first = 1\nsecond = 2\nthird = 3\n',
    'shop/api/stock.py': 'stock = 5\n',
    'shop/web/basket.txt': 'basket\n',
    'shop/price.txt': 'committed price\n',
    'shop/rates.ipynb': JSON.stringify(NOTEBOOK),
    'shop/.env': 'MOTTO=swordfish\n',
    'shop/deploy.txt': `user = me\nlogin = ${TOKENS.github}\n${PRIVATE_KEY}\n`,
    'shop/plans.txt': 'the plans\n',
    ...Object.fromEntries(Object.entries(EXACT).map(([name, text]) => [`exact/${name}`, text])),
  };
  const { editor, window } = useSharedEditor({ files, settings, workspaceSettings }, async () => {
    agent = await window.startAgent({ name: 'agent' });
  });

  const run = (command: string, argument?: object) =>
    window.executeCommand(`socraticShell.${command}`, argument);
  const assertBox = (value: string) =>
    eventually(async () => assert.equal(await window.quickInput.value(), value));
  const sidebarRow = (label: string) =>
    window.page.locator('.part.sidebar .monaco-list-row', {
      has: window.page.locator('.label-name').getByText(label, { exact: true }),
    });
  /** A menu ignores the mouse button for its first moments, but not the keyboard. */
  async function chooseInMenu(name: string) {
    await window.page.getByRole('menuitem', { name }).hover();
    await window.press('Enter');
  }
  /** All that the extension has stored. */
  function stored() {
    const folders = readdirSync(editor.profile.folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => /globalStorage\/socratic-shell[^/]*$/.test(name))
      .map((name) => path.join(editor.profile.folder, name));
    return [...folders, sessionsFolder(path.join(editor.home, '.socratic-shell'))]
      .flatMap((folder) =>
        statSync(folder, { throwIfNoEntry: false })
          ? readdirSync(folder, { recursive: true, withFileTypes: true })
          : [],
      )
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
      .join('\n');
  }

  beforeEach(async () => {
    await window.executeCommand('workbench.action.closeQuickOpen');
    await window.executeCommand('workbench.action.closeAllEditors');
  });

  it("sends several cursors' selections in the file's order, or each cursor's line once", async () => {
    const select = (...ranges: [number, number, number, number][]) =>
      window.evaluate((vscode, all) => {
        vscode.window.activeTextEditor!.selections = all.map((range) => new vscode.Selection(...range));
      }, ranges);
    await window.openFile('api/orders.py');
    await select([2, 0, 2, 5], [1, 1, 1, 1], [0, 0, 0, 5]);
    assert.equal(
      await askAndReceive(window, agent, 'Both?'),
      'From the editor >>> about api/orders.py:1:\n```python\nfirst\n```\nAnd about api/orders.py:3:\n```python\nthird\n```\nBoth? ',
    );
    await select([1, 0, 1, 0], [1, 4, 1, 4], [2, 0, 2, 0]);
    const message = await askAndReceive(window, agent, 'Lines?');
    assert.deepEqual(message.match(/\w+ = \d/g), ['second = 2', 'third = 3']);
  });

  it('sends a problem from its light bulb, with message, code and line', async () => {
    await window.openFile('api/orders.py', [2]);
    await reportProblems(window, {
      'api/orders.py': [{ line: 2, message: '"second" is unused', code: 'W612' }],
    });
    const action = window.page.locator('.action-widget .monaco-list-row', {
      hasText: 'Ask Socratic Shell about',
    });
    // The editor learns of the problem a moment after the extension host.
    await window.page.locator('.squiggly-error').waitFor();
    await window.press('ControlOrMeta+.');
    await action.waitFor();
    await window.press('Enter');
    await window.quickInput.inputBox();
    assert.equal(await window.quickInput.title(), 'Ask about “"second" is unused”');
    await window.quickInput.accept();
    assert.equal(
      await receive(agent, 'What causes'),
      'From the editor >>> about api/orders.py:2:\n```python\nsecond = 2\n```\n' +
        'And about the error reported there (testlint W612):\n```\n"second" is unused\n```\n' +
        'What causes this, and what is the fix? ',
    );
    assert.equal(await run('askAboutProblem', { question: 'At the cursor?' }), 'submitted');
    assertIncludes(await receive(agent, 'At the cursor?'), 'W612');
    await window.select([1]);
    assert.equal(await run('askAboutProblem', { question: 'None?' }), 'failed');
    await window.notifications.waitFor('no problem on the cursor’s line');
  });

  it('names the files and folders that are selected in the Explorer', async () => {
    await window.executeCommand('workbench.view.explorer');
    // The Explorer selects the open file a moment later, which would undo a selection made before then.
    await window.openFile('price.txt');
    await eventually(async () =>
      assert.equal(await sidebarRow('price.txt').getAttribute('aria-selected'), 'true'),
    );
    await sidebarRow('web').click({ modifiers: ['ControlOrMeta'] });
    await sidebarRow('web').click({ button: 'right' });
    await chooseInMenu('Ask Socratic Shell');
    await window.quickInput.answer('These?');
    const message = await receive(agent, 'These?');
    assert.deepEqual(message.match(/about .*/g)?.sort(), ['about price.txt.', 'about web (folder).']);
  });

  it('sends the text of a named file that has unsaved edits, and refuses one that is missing', async () => {
    await window.openFile('api/stock.py');
    await window.page.keyboard.type('x');
    await waitFor('the edit', () =>
      window.evaluate((vscode) => vscode.window.activeTextEditor?.document.isDirty),
    );
    const ask = (file: string) =>
      run('askAboutFiles', { files: [editor.path('shop', file)], question: 'Edited?' });
    assert.equal(await ask('api/stock.py'), 'submitted');
    assertIncludes(await receive(agent, 'Edited?'), 'api/stock.py:1 (unsaved):\n```python\nxstock = 5\n```');
    await window.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await assert.rejects(ask('gone.py'), /gone\.py is not on disk/);
  });

  it('says which revision each side of a diff is', async () => {
    const commit = Repository.create(window.folder).commit('Start');
    editor.writeFiles({ 'shop/price.txt': 'changed price\n' });
    await window.configure('git.enabled', true);
    await waitFor('the Git extension', () =>
      window.evaluate(
        async (vscode) => (await vscode.extensions.getExtension('vscode.git')!.activate()).enabled,
      ),
    );
    async function openDiff(ref: string) {
      await window.evaluate(
        async (vscode, { file, ref }) => {
          const git = vscode.extensions.getExtension('vscode.git')!.exports.getAPI(1);
          const uri = vscode.Uri.file(file);
          await (await git.openRepository(vscode.workspace.workspaceFolders![0].uri)).status();
          if (ref === 'change') await vscode.commands.executeCommand('git.openChange', uri);
          else await vscode.commands.executeCommand('vscode.diff', git.toGitUri(uri, ref), uri);
        },
        { file: editor.path('shop/price.txt'), ref },
      );
      await window.page.locator('.editor.original .view-line', { hasText: 'committed' }).waitFor();
    }
    async function askOnSide(side: 'Primary' | 'Secondary') {
      await window.executeCommand(`workbench.action.compareEditor.focus${side}Side`);
      await eventually(async () => {
        const scheme = await window.evaluate((vscode) => vscode.window.activeTextEditor?.document.uri.scheme);
        assert.equal(scheme, side === 'Primary' ? 'file' : 'git');
      });
      return askAndReceive(window, agent, 'This side?');
    }
    await openDiff('change');
    assertIncludes(
      await askOnSide('Secondary'),
      'price.txt:1 (original side of a diff, as in the git index):\n```\ncommitted price\n```',
    );
    assertIncludes(
      await askOnSide('Primary'),
      'price.txt:1 (modified side of a diff, working tree):\n```\nchanged price\n```',
    );
    await window.executeCommand('workbench.action.closeAllEditors');
    await openDiff(commit);
    assertIncludes(await askOnSide('Secondary'), `at git revision ${commit}):\n\`\`\`\ncommitted price`);
    await window.configure('git.enabled', false);
  });

  it('sends a notebook cell with its output, or what is selected in it', async () => {
    await window.evaluate(async (vscode, file) => {
      const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(file));
      await vscode.window.showNotebookDocument(notebook, { selections: [new vscode.NotebookRange(1, 2)] });
    }, editor.path('shop/rates.ipynb'));
    const whole =
      'From the editor >>> about rates.ipynb (cell 2):\n```python\nprint("dividing")\n1 / rate\n```\n' +
      'And about rates.ipynb (output of cell 2):\n```\ndividing\nZeroDivisionError: division by zero\n```\nThis cell? ';
    await window.page
      .locator('.cell-title-toolbar [aria-label^="Ask Socratic Shell"]:visible')
      .last()
      .click();
    await window.quickInput.answer('This cell?');
    assert.equal(await receive(agent, 'This cell?'), whole);
    assert.equal(await askAndReceive(window, agent, 'This cell?'), whole);

    await window.page.locator('.notebookOverlay .view-line', { hasText: /^rate/ }).click();
    await waitFor('the first cell', () =>
      window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() === 'rate = 0'),
    );
    await window.evaluate((vscode) => {
      vscode.window.activeTextEditor!.selection = new vscode.Selection(0, 0, 0, 4);
    });
    assertIncludes(
      await askAndReceive(window, agent, 'This word?'),
      'rates.ipynb (cell 1, its lines 1-1):\n```python\nrate\n```',
    );
  });

  it("sends a terminal's last failed command with its output as plain text", async () => {
    const terminal = await window.createTerminal({ name: 'build', cwd: 'api' });
    await waitFor('shell integration', () =>
      window.evaluate((vscode) => Boolean(vscode.window.activeTerminal?.shellIntegration)),
    );
    assert.equal(await run('askAboutFailedCommand', { question: 'Yet?' }), 'failed');
    await window.notifications.waitFor('No command has failed');
    await window.notifications.clear();

    const command = String.raw`sh -c 'printf "10%%\r\033[31m2 tests failed\033[0m\n" >&2; exit 3'`;
    await terminal.run(command);
    await terminal.waitForText(/^2 tests failed\n\$$/m);
    await terminal.run('echo fine');
    await terminal.waitForText(/^fine\n\$$/m);
    await window.page.locator('.terminal-wrapper.active .xterm-screen').click({ button: 'right' });
    await chooseInMenu('Ask About the Last Failed Command');
    await window.quickInput.inputBox();
    await window.quickInput.accept();
    const expected =
      `From the editor >>> about a failed command (exit code 3, in ${editor.path('shop/api')}):\n` +
      `\`\`\`console\n$ ${command}\n2 tests failed\n\`\`\`\nWhy does this fail? `;
    assert.equal(await receive(agent, 'Why does'), expected);
    await agent.terminal.focus();
    assert.equal(await run('askAboutFailedCommand', { question: 'Why does this fail?' }), 'submitted');
    assert.equal(await receive(agent, 'Why does'), expected);

    await terminal.close();
  });

  it('gets a quick failure’s output and a selection with the clipboard refused, and leaves an image there [slow]', async () => {
    const terminal = await window.createTerminal({ name: 'quick', cwd: 'api' });
    await waitFor('shell integration', () =>
      window.evaluate((vscode) => vscode.window.activeTerminal?.shellIntegration !== undefined),
    );
    await window.evaluate((vscode, _none, state) => {
      state.ends = 0;
      state.disposables.push(vscode.window.onDidEndTerminalShellExecution(() => state.ends++));
    });
    let commands = 0;
    async function runToEnd(command: string) {
      await terminal.run(command);
      commands++;
      await waitFor(`${command} to end`, () =>
        window.evaluate((_vscode, count, state) => state.ends >= count, commands),
      );
    }
    await window.page.evaluate(`(async () => {
      const canvas = new OffscreenCanvas(1, 1);
      canvas.getContext('2d');
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
      navigator.clipboard.readText = () => Promise.reject(new DOMException('Denied', 'NotAllowedError'));
    })()`);
    try {
      for (const [command, output] of [
        ['gti push', 'bash: gti: command not found'],
        ['cd made-up', 'bash: cd: made-up: No such file or directory'],
      ]) {
        await runToEnd(command);
        await runToEnd('ls');
        assert.equal(await run('askAboutFailedCommand', { question: 'Quick?' }), 'submitted');
        assertIncludes(await receive(agent, 'Quick?'), `$ ${command}\n${output}\n\`\`\``);
      }

      await window.executeCommand('workbench.action.terminal.selectAll');
      assert.equal(await run('askAboutTerminalSelection', { question: 'Selected?' }), 'submitted');
      assertIncludes(await receive(agent, 'Selected?'), 'bash: gti: command not found');
      await window.executeCommand('workbench.action.terminal.clearSelection');
      assert.equal(await run('askAboutTerminalSelection', { question: 'Selected?' }), 'failed');
      await window.notifications.waitFor('Select text in a terminal');

      await runToEnd('false');
      const asked = run('askAboutFailedCommand');
      await window.quickInput.inputBox();
      assert.equal(
        await window.quickInput.title(),
        'Ask about “false” (no output was captured) in terminal quick',
      );
      await window.quickInput.cancel();
      await asked;
      const types = await window.page.evaluate('navigator.clipboard.read().then(([item]) => item.types)');
      assert.deepEqual(types, ['image/png']);
    } finally {
      await window.page.evaluate('delete navigator.clipboard.readText');
      await window.notifications.clear();
      await terminal.close();
    }
  });

  for (const [name, text] of Object.entries(EXACT)) {
    it(`gives ${name} back exactly from get_attachment`, async () => {
      await window.openFile(`../exact/${name}`);
      await window.executeCommand('editor.action.selectAll');
      await waitFor('the selection', () =>
        window.evaluate((vscode) => !vscode.window.activeTextEditor!.selection.isEmpty),
      );
      const attachment = await attachmentOf(agent, await askAndReceive(window, agent, 'Exact?'));
      assert.ok(attachment === text, `Got ${JSON.stringify(attachment.slice(0, 100))}`);
    });
  }

  it('recalls recent questions with Up, saved prompts with Down, and both from a list', async () => {
    await window.openFile('api/orders.py');
    for (const question of ['Older?', 'Newer?']) await askAndReceive(window, agent, question);
    const asked = run('ask');
    await window.quickInput.inputBox();
    await window.quickInput.type('Half typed');
    const steps = [
      ['Up', 'Newer?'],
      ['Up', 'Older?'],
      ['Down', 'Newer?'],
      ['Down', 'Half typed'],
      ['Down', 'Saved⏎first'],
    ];
    for (const [key, value] of steps) {
      await window.press(`Arrow${key}`);
      await assertBox(value);
    }
    await window.quickInput.clickButton(/Saved Prompts and Recent Questions/);
    const labels = (await window.quickInput.rows()).map(({ label }) => label);
    assert.deepEqual(labels.slice(0, 4), ['Saved first', 'Saved second', 'Newer?', 'Older?']);
    await window.quickInput.pick('Saved second');
    await window.quickInput.inputBox();
    await window.quickInput.accept();
    assert.equal(await asked, 'submitted');
    assertIncludes(await receive(agent, 'Saved second'), 'first = 1');
  });

  describe('secrets', () => {
    async function askAndDecide(button: string, ask = () => window.ask('A secret?')) {
      const asked = ask();
      const text = await dialogText(window);
      await clickInDialog(window, button);
      return { text, outcome: await asked };
    }

    it('sends and stores nothing of a secret file when declined, whatever the workspace excepts', async () => {
      await window.openFile('.env');
      const { text, outcome } = await askAndDecide('Cancel', () => window.ask('Declined?'));
      assert.match(text, /Send a secret to Claude Code\?\s+\.env is listed as a file with secrets/);
      assert.match(text, /no code is left, so only your question/);
      assert.equal(outcome, 'cancelled');
      await assertNothingTyped(agent);
      assertIncludes(stored(), 'Declined?');
      assert.doesNotMatch(stored(), /swordfish/);
    });

    it('asks about a file that the workspace adds, and sends it once confirmed', async () => {
      await window.openFile('plans.txt');
      assert.equal((await askAndDecide('Send Anyway')).outcome, 'submitted');
      assertIncludes(await receive(agent, 'A secret?'), 'the plans');
    });

    it('redacts a token in code or question when Enter answers the dialog', async () => {
      await window.openFile('deploy.txt', [1, 2]);
      const asked = window.ask(`Is ${TOKENS.npm} right?`);
      assert.match(await dialogText(window), /deploy\.txt:1-2 holds a token\.\s+The question holds a token/);
      await window.press('Enter');
      assert.equal(await asked, 'submitted');
      assertIncludes(await receive(agent, 'Is [redacted] right?'), 'user = me\nlogin = [redacted]\n');
    });

    it('asks about a token that is piped in from a shell', async () => {
      const { id } = await editor.waitForSession(agent.terminal);
      const ended = agent.run(editor.launcher, ['ask', '--to', id, 'Piped?'], {
        input: `key ${TOKENS.slack}`,
      });
      assert.match(await dialogText(window), /piped input holds a token/);
      await clickInDialog(window, 'Cancel');
      assert.notEqual((await ended).code, 0);
      await assertNothingTyped(agent);
    });

    it('knows a line from the middle of a key, and a problem that quotes a secret file', async () => {
      await window.openFile('deploy.txt', [4]);
      assert.match((await askAndDecide('Send Without Secrets')).text, /part of a private key/);
      assert.equal(await receive(agent, 'A secret?'), 'From the editor >>>\nA secret? ');

      await window.openFile('.env');
      await reportProblems(window, { '.env': [{ message: 'Unknown word "swordfish"' }] });
      await askAndDecide('Send Without Secrets', () => run('askAboutProblem', { question: 'Typo?' }));
      assert.equal(await receive(agent, 'Typo?'), 'From the editor >>>\nTypo? ');
      assert.doesNotMatch(stored(), new RegExp(`swordfish|${KEY_LINE.slice(0, 20)}`));
    });
  });

  describe('the collection', () => {
    const rows = () =>
      window.page
        .locator('.pane', { hasText: 'Collected' })
        .locator('.monaco-list-row .label-name')
        .allInnerTexts();
    const assertRows = (...labels: string[]) =>
      eventually(async () => assert.deepEqual(await rows(), labels));

    it('lists what is added, lets any be removed, and sends the rest with one question', async () => {
      await window.openFile('api/orders.py', [1, 2]);
      await window.runFromContextMenu('Collect for Socratic Shell');
      await assertRows('orders.py:1-2');
      assert.ok(await window.textEditorHasFocus());
      await run('collect');
      await window.openFile('api/stock.py');
      await window.press('ControlOrMeta+K');
      await window.press('A');
      await assertRows('orders.py:1-2', 'stock.py:1');
      await window.openFile('web/basket.txt');
      await run('collect');
      await run('collectFiles', { files: [editor.path('shop/web')] });
      await assertRows('orders.py:1-2', 'stock.py:1', 'basket.txt:1', 'web');
      await clickRowButton(window, sidebarRow('stock.py:1'), 'Remove');
      await assertRows('orders.py:1-2', 'basket.txt:1', 'web');

      const cancelled = run('askAboutCollected');
      await window.quickInput.inputBox();
      await window.quickInput.cancel();
      assert.equal(await cancelled, 'cancelled');
      await window.page.getByRole('button', { name: 'Ask About the Collected' }).dispatchEvent('click');
      await window.quickInput.answer('Together?');
      assert.equal(
        await receive(agent, 'Together?'),
        'From the editor >>> about api/orders.py:1-2:\n```python\nfirst = 1\nsecond = 2\n```\n' +
          'And about web/basket.txt:1:\n```\nbasket\n```\nAnd about web (folder).\nTogether? ',
      );
      await assertRows();
    });
  });

  describe('with no agent left', () => {
    before(() => window.reset());

    it('asks before a secret becomes the opening prompt of a new session', async () => {
      await window.openFile('.env');
      assert.equal(await window.ask('With no agent?'), 'failed');
      await window.notifications.click('Nothing was sent', 'Start Session');
      assert.match(await dialogText(window), /Send a secret to a new session/);
      await clickInDialog(window, 'Cancel');
      await eventually(() => assert.match(stored(), /With no agent\?[^\n]*not confirmed/));
      assert.doesNotMatch(stored(), /swordfish/);
    });
  });
});
