// What only the editor can show of sessions and delivery. Their logic is tested in test/integration.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { askFromShell } from '../../bridge/common/protocol/agent-messages';
import { queryWindow } from '../../bridge/common/protocol/window-queries';
import {
  askAndReceive,
  assertIncludes,
  assertNothingTyped,
  attachmentOf,
  receive,
  receivePaste,
  type StartedAgent,
} from '../support/assertions';
import { TOKENS } from '../support/made-up-secrets';
import { QuestionEditor } from '../support/question-editor';
import { SessionsView } from '../support/sessions-view';
import { clickInDialog } from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { useTmux } from '../support/tmux';
import { hooksOf } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const USER_PATIENCE_MS = 60_000;

describe("agents in the editor's terminals", () => {
  const { editor, window } = useSharedEditor({
    files: {
      'shop/.git/HEAD': 'ref: refs/heads/trunk\n',
      'shop/api/orders.txt': '\torders\n',
      'shop/web/basket.txt': 'basket\n',
    },
  });
  const view = new SessionsView(window);

  it('says that no agent runs, copies the ask, and keeps its question for the next box', async () => {
    await window.openFile('web/basket.txt');
    assert.equal(await window.ask('Anyone there?'), 'failed');
    const { buttons } = await window.notifications.waitFor(/No agent is running.*Your question is kept/);
    assert.deepEqual(buttons, ['Start Session…', 'Send Again', 'Copy']);
    await window.notifications.click('Nothing was sent', 'Copy');
    await eventually(async () => assert.match(await window.clipboard(), /basket[^]*Anyone there\?/));

    const asked = window.executeCommand('socraticShell.ask');
    await window.quickInput.inputBox();
    assert.equal(await window.quickInput.value(), 'Anyone there?');
    await window.quickInput.cancel();
    await asked;
  });

  describe('with one agent in web, and two alike in api', () => {
    let web: StartedAgent;
    let twins: StartedAgent[];
    const labelOf = (twin: StartedAgent) => (twin === twins[0] ? 'twin' : 'twin (2)');

    before(async () => {
      const startTwin = () => window.startAgent({ name: 'twin', cwd: 'api' });
      twins = [await startTwin(), await startTwin()];
      web = await window.startAgent({ name: 'web', cwd: 'web' });
    });
    beforeEach(() => window.openFile('web/basket.txt'));
    after(() => window.reset());

    it('tells twins apart in the picker, pre-selects the active one, and forgets a pick on command', async () => {
      await twins[1].terminal.focus();
      await window.openFile('api/orders.txt');
      const asked = window.ask('Which twin?');
      const rows = await window.quickInput.rows();
      assert.deepEqual(
        rows.map(({ label }) => label),
        [labelOf(twins[1]), labelOf(twins[0]), 'web', 'Start a new session…'],
      );
      assert.ok(rows[0].active);
      assert.match(rows[0].detail, /shop\/api\s+trunk/);
      assert.match((await window.quickInput.placeholder())!, /remembered for shop\/api/);
      await window.quickInput.pick(labelOf(twins[0]));
      assert.equal(await asked, 'submitted');
      await receive(twins[0], 'Which twin?');
      assert.ok(await window.textEditorHasFocus());

      await window.runFromPalette('Forget Remembered Choices');
      await window.notifications.waitFor('Forgot 1 remembered choice');
    });

    it("sends an ask that reached nobody elsewhere from its notification's button", async () => {
      const gone = await window.startAgent({ name: 'gone', cwd: 'gone' });
      const asked = window.executeCommand('socraticShell.askChoosingSession');
      await window.quickInput.pick('gone');
      await window.quickInput.inputBox();
      await gone.exit();
      await eventually(async () => assert.match(await window.quickInput.prompt(), /“gone” has gone/));
      await window.quickInput.answer('Elsewhere?');
      assert.equal(await asked, 'failed');
      await window.notifications.click(/Nothing was sent.*has exited/, 'Send Elsewhere');
      await window.quickInput.pick(labelOf(twins[1]));
      await receive(twins[1], 'Elsewhere?');
    });

    it('sends unsaved edits as they are on screen, and the text of an untitled buffer', async () => {
      await window.evaluate(({ window, Position }) =>
        window.activeTextEditor!.edit((edit) => edit.insert(new Position(0, 0), 'edited ')),
      );
      assertIncludes(await askAndReceive(window, web, 'Unsaved?'), 'edited basket');
      assert.equal(readFileSync(editor.path('shop/web/basket.txt'), 'utf8'), 'basket\n');
      await window.executeCommand('workbench.action.revertAndCloseActiveEditor');

      await window.evaluate(async ({ window, workspace }) => {
        await window.showTextDocument(await workspace.openTextDocument({ content: 'never saved' }));
      });
      await window.select([1, 1]);
      const asked = window.ask('Untitled?');
      await window.quickInput.pick('web');
      assert.equal(await asked, 'submitted');
      assertIncludes(await receive(web, 'Untitled?'), 'never saved');
      await window.executeCommand('workbench.action.revertAndCloseActiveEditor');
    });

    it("leaves the keyboard where it is when a shell's pipe ends late, also if it needs a pick", async () => {
      const askLate = (folder: string, question: string) => {
        const ask = { question, folder: editor.path('shop', folder), files: [], late: true };
        return queryWindow(window.endpoint()!, askFromShell, ask, USER_PATIENCE_MS);
      };
      await window.executeCommand('socraticShell.forgetChoices');
      await askLate('web', 'Routed?');
      await receivePaste(web, 'Routed?');
      assert.ok(await window.textEditorHasFocus());
      await window.notifications.waitFor('An ask from a shell is in the box of “web”');
      await web.press('\r');

      await window.notifications.clear();
      await window.openFile('web/basket.txt');
      const asked = askLate('api', 'Undecided?');
      await window.page.locator('.statusbar-item[id="status.notifications"] .codicon-bell-dot').waitFor();
      assert.ok(await window.textEditorHasFocus());
      assert.equal(await window.quickInput.isOpen(), false);
      await window.notifications.click('is ready, and needs you', 'Continue');
      await window.quickInput.pick(labelOf(twins[0]));
      assert.equal((await asked).outcome, 'typed');
      await receivePaste(twins[0], 'Undecided?');
    });

    it('follows a terminal that is moved to the editor area', async () => {
      await web.terminal.focus();
      await window.executeCommand('workbench.action.terminal.moveToEditor');
      await window.page.locator('.editor-instance .xterm').waitFor();
      await window.openFile('web/basket.txt');
      await askAndReceive(window, web, 'Moved?');
    });
  });

  describe('after a reload with queued asks, a half-written question and an unread message [slow]', () => {
    let api: StartedAgent;
    let web: StartedAgent;
    let earlierMessage: string;
    let firstOutcome: string;
    const lines = new QuestionEditor(window);

    before(async () => {
      api = await window.startAgent({ name: 'api', cwd: 'api', hooks: true });
      web = await window.startAgent({ name: 'web', cwd: 'web' });
      await window.openFile('api/orders.txt');
      earlierMessage = await askAndReceive(window, api, 'Before?');
      await api.callTool('send_message', { to: 'web', text: 'The schema changed.' });
      await window.openFile('api/orders.txt');
      const asked = window.executeCommand('socraticShell.ask');
      await window.quickInput.inputBox();
      await window.quickInput.type('Keep?');
      await window.press('Alt+Enter');
      assert.equal(await asked, 'held');
      await api.openDialog('rm x');
      for (const question of ['Drop?', 'Last?']) assert.equal(await window.ask(question), 'held');
      await window.openFile('web/basket.txt');
      await window.runFromPalette('Ask Socratic Shell');
      await window.quickInput.inputBox();
      await window.quickInput.type('Half');
      await window.press('Shift+Enter');
      await lines.waitForText('Half\n');
      await window.page.keyboard.type('written');
      await lines.waitForText('Half\nwritten');
      await window.reload();
      const files = [editor.path('shop/web/basket.txt')];
      firstOutcome = await window.executeCommand('socraticShell.askAboutFiles', {
        files,
        question: 'At once?',
      });
      await view.show();
    });
    after(() => window.reset());

    it('has an ask that is made at once wait for its session', async () => {
      assert.match(firstOutcome, /^(submitted|held)$/);
      await receive(web, 'At once?');
    });

    it('offers the question that was being written, with its code', async () => {
      await lines.element.waitFor({ state: 'hidden' });
      await window.notifications.click(/while you were writing a question.*Half written/, 'Continue');
      await lines.waitForText('Half\nwritten');
      await lines.send();
      assertIncludes(await receive(web, 'Half\nwritten'), 'basket.txt:1');
    });

    it('has the attachments back, and shows the message until it is read', async () => {
      await view.waitFor(/^web .*(\n {2}.*)*\n {2}1 unread message \| from api$/m);
      await eventually(async () => assert.equal(await attachmentOf(api, earlierMessage), '\torders'));
      assert.match((await web.callTool('read_inbox')).text, /The schema changed\./);
      await eventually(async () => assert.doesNotMatch(await view.text(), /unread message/));
    });

    it('lets a queued ask be cancelled, and edited with a check for secrets, and then sends it', async () => {
      await view.waitFor(/Queued: answer the agent first\n {2}Keep\?.*\n {2}Drop\?.*\n {2}Last\?/);
      await view.runAction('Drop?', 'Cancel');
      await view.waitFor(/ {2}Keep\?.*\n {2}Last\?/);
      await view.runAction('Keep?', 'Edit');
      await window.quickInput.answer(`Is ${TOKENS.github} valid?`);
      await clickInDialog(window, 'Send Without Secrets');
      await view.waitFor(/ {2}Is \[redacted\].? valid.*\n {2}Last\?/);
      await api.press('\r');
      await api.endTurn();
      assertIncludes(await receive(api, 'Is [redacted]'), 'orders.txt');
      await view.waitFor(/Queued: goes when the turn ends\n {2}Last\?/);
    });

    it('drops the queued copy of a recent ask that is sent again, and offers one whose agent exits', async () => {
      const recent = window.executeCommand('socraticShell.showRecentAsks');
      await window.quickInput.pick('Last?');
      await window.quickInput.pick('Edit and Send');
      await window.quickInput.answer('Second try?');
      await recent;
      await view.waitFor(/^(?![^]*Last\?)[^]*Second try/);
      await assertNothingTyped(api);

      await api.exit();
      const { buttons } = await window.notifications.waitFor('exited while the ask was queued');
      assert.ok(buttons.includes('Copy'));
    });

    it('asks no terminal to relaunch, and has the command on PATH in old and new ones', async () => {
      const tabs = window.page.locator('.tabs-list .monaco-list-row');
      const warnings = tabs.locator('[class*="monaco-decoration-iconBadge"]');
      await web.exit();
      for (const terminal of [web.terminal, await window.createTerminal({ name: 'added' })]) {
        await terminal.run('clear; command -v socratic-shell');
        await terminal.waitForText(/^\/.*\/bin\/socratic-shell$/m);
      }
      assert.deepEqual([await tabs.count(), await warnings.count()], [3, 0]);

      // A real change does raise the warning, so the count above could have failed.
      await window.evaluate((_vscode, _argument, { context }) =>
        context.environmentVariableCollection.replace('CHANGED', '1'),
      );
      try {
        await warnings.first().waitFor();
      } finally {
        await window.evaluate((_vscode, _argument, { context }) =>
          context.environmentVariableCollection.clear(),
        );
      }
    });
  });

  describe('under tmux', () => {
    const tmux = useTmux();
    after(() => window.reset());

    async function startInPane(command: string, ...args: string[]) {
      const pane = tmux().addPane(command, ...args, '-c', window.folder);
      const agent = editor.prepareAgent({ programName: 'claude', bridge: false });
      tmux().run('send-keys', '-t', pane.id, agent.commandLine, 'Enter');
      return Object.assign(await agent.started(), { pane });
    }

    it('marks a turn unread only in the pane out of sight, and says that a successor starts outside', async () => {
      const front = await startInPane('new-session', '-s', 'work');
      const back = await startInPane('split-window', '-h');
      await (await window.createTerminal({ name: 'mux' })).run(tmux().commandLine('attach'));
      await view.show();
      await view.waitFor(/^(?=[^]*work:0\.0)(?=[^]*work:0\.1)/);
      const { id } = await waitFor('the front pane', async () =>
        (await window.sessions()).find(({ terminal }) => terminal === 'mux work:0.0'),
      );
      await window.executeCommand('socraticShell.focusSession', id);
      await window.waitForFocusIn('mux');
      for (const hooks of [front, back].map(hooksOf)) {
        await hooks.prompt('Go');
        await hooks.stop();
      }
      const text = await view.waitFor(/work:0\.1 \| idle \S+m, unread/);
      assert.match(text, /work:0\.0 \| idle \S+m ·/);
      assert.doesNotMatch(text, /Screen not watched/);
      tmux().run('select-pane', '-t', back.pane.id);
      await view.waitFor(/work:0\.1 \| idle \S+m ·/);

      const ending = window.executeCommand('socraticShell.replaceAgent', { sessionId: id });
      await window.quickInput.rows();
      assert.match((await window.quickInput.placeholder())!, /takes over, outside tmux\?/);
      await window.quickInput.cancel();
      assert.equal(await ending, 'cancelled');
    });

    it('sends to a detached pane, and opens a terminal on it only for an ask that needs the user', async () => {
      await window.reset();
      const agent = await startInPane('new-session', '-s', 'left');
      const isListedAs = (name: string) =>
        waitFor(name, async () => (await window.sessions()).some(({ terminal }) => terminal === name));
      const terminal = await window.createTerminal({ name: 'mux' });
      await terminal.run(tmux().commandLine('attach'));
      await isListedAs('mux left:0.0');
      await terminal.close();
      await isListedAs('left:0.0 (detached)');
      await window.openFile('web/basket.txt');
      await askAndReceive(window, agent, 'Detached?');
      assert.equal(await window.evaluate((vscode) => vscode.window.terminals.length), 0);
      assert.equal(await window.ask(''), 'typed');
      await isListedAs('tmux left:0.0');
    });
  });
});
