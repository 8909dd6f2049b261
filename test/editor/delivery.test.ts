// What the user sees of an ask on its way. How it gets there is tested in test/integration.
import assert from 'node:assert/strict';
import {
  assertIncludes,
  assertNothingTyped,
  receive,
  receivePaste,
  type StartedAgent,
} from '../support/assertions';
import { lookAway } from '../support/attention';
import { QuestionEditor } from '../support/question-editor';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { waitForStatus } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const [ENTER, ESCAPE, CTRL_C, CTRL_R] = ['\r', '\x1b', '\x03', '\x12'];

describe('an ask on its way', () => {
  let agent: StartedAgent;
  const settings = { 'socraticShell.savedPrompts': ['Saved\nin two lines'] };
  const { window } = useSharedEditor({ files: { 'shop/code.txt': 'some code\n' }, settings }, async () => {
    await view.show();
    agent = await window.startAgent({ name: 'api', hooks: true });
  });
  const view = new SessionsView(window);
  const lines = new QuestionEditor(window);

  async function openBox(question = '') {
    const outcome = window.executeCommand('socraticShell.ask');
    await window.quickInput.inputBox();
    await window.quickInput.type(question);
    return { outcome };
  }
  async function beginTurn() {
    await agent.press(`Work${ENTER}`);
    await waitForStatus(agent, 'working');
  }
  async function endTurn() {
    await agent.settle();
    await agent.endTurn();
    await waitForStatus(agent, 'idle');
  }
  const boxSays = (pattern: RegExp) =>
    eventually(async () => assert.match(await window.quickInput.prompt(), pattern));
  const assertFocusInCode = () =>
    eventually(async () => {
      assert.ok(await window.textEditorHasFocus());
      const name = await window.evaluate((vscode) => vscode.window.activeTextEditor?.document.fileName);
      assert.match(name!, /code\.txt$/);
    });
  const marksAreGone = () =>
    eventually(async () =>
      assert.doesNotMatch(
        `${await view.text()} ${await view.statusItem.innerText()}`,
        /queued|paused|not sent/i,
      ),
    );

  beforeEach(async () => {
    await window.executeCommand('workbench.action.closeQuickOpen');
    await window.notifications.clear();
    await window.openFile('code.txt');
  });

  it('is foretold by the box as things change, and marked as queued until it goes', async () => {
    const { outcome } = await openBox();
    await boxSays(
      /“api”, Claude Code in shop\. Enter sends your question\. With no question, the code is only pasted\.$/,
    );
    await window.quickInput.type('Why?');
    await boxSays(/Enter sends your question\.$/);
    await agent.press('!');
    await boxSays(/Enter queues your question\. Claude Code is in shell mode/);
    await agent.press(ESCAPE);
    await beginTurn();
    await boxSays(/Enter queues your question\. Claude Code is working/);
    await window.quickInput.accept();
    assert.equal(await outcome, 'held');

    await view.waitFor(
      /^api \| working \S+ · 1 queued · [^]*^ {2}Queued: goes when the turn ends\n {2}Why\? \| code\.txt:1$/m,
    );
    await view.statusItem.getByText('Queued: goes when the turn ends').waitFor();
    await window.page.locator('.statusbar').getByText('Queued for “api”').waitFor();
    assert.equal(await view.isCutOff('Queued:'), false);
    await agent.endTurn();
    await receive(agent, 'Why?');
    await marksAreGone();
    await assertFocusInCode();
    await endTurn();
  });

  it('is marked in the box, in words that fit the side bar, until the user has sent it', async () => {
    await window.configure('socraticShell.pressEnter', false);
    const { outcome } = await openBox('By hand?');
    await boxSays(/Enter only pastes your question\. The setting socraticShell\.pressEnter is off/);
    await window.quickInput.accept();
    assert.equal(await outcome, 'typed');
    await window.configure('socraticShell.pressEnter', undefined);
    await receivePaste(agent, 'By hand?');
    await window.waitForFocusIn('api');

    await view.waitFor(
      /^api \| idle \S+ · 1 not sent · [^]*^ {2}Not sent yet:\n {2}press Enter in the terminal\n {2}By hand\?/m,
    );
    await view.statusItem.getByText('Not sent yet: press Enter in the terminal').waitFor();
    assert.equal(await view.isCutOff('press Enter'), false);
    await view.runAction('By hand?', 'Copy');
    await eventually(async () => assert.match(await window.clipboard(), /some code[^]*By hand\?/));
    const recent = window.executeCommand('socraticShell.showRecentAsks');
    assert.deepEqual(
      (await window.quickInput.rows()).map(({ description }) => description),
      ['not sent yet', 'answered: Done.'],
    );
    await window.quickInput.cancel();
    await recent;

    await agent.press(ENTER);
    await marksAreGone();
    await endTurn();
  });

  it('stays queued when Send Now cannot send it, and says why', async () => {
    await agent.press('!');
    assert.equal(await window.ask('In shell mode?'), 'held');
    await view.runAction('In shell mode?', 'Send Now');
    await window.notifications.waitFor(/was kept in the queue\. Claude Code is in shell mode/);
    await view.runAction('In shell mode?', 'Cancel');
    await marksAreGone();
    await agent.press(ESCAPE);
    assert.equal(agent.unread(), '');
  });

  it('is pasted anyway into a screen that cannot be read, and its mark can be dismissed', async () => {
    await agent.cover('A look that nobody knows');
    assert.equal(await window.ask('Anyway?'), 'held');
    await view.runAction('Queued: waits for the input box', 'Paste Anyway');
    await receivePaste(agent, 'Anyway?');
    await window.waitForFocusIn('api');
    await view.runAction('Anyway?', 'Dismiss');
    await marksAreGone();
    await agent.press(CTRL_C);
    await agent.uncover();
  });

  it('tells once of a queue that pauses while the user is elsewhere, and sends it from there', async () => {
    await beginTurn();
    assert.equal(await window.ask('After the stop?'), 'held');
    await lookAway(window);
    await agent.press(ESCAPE);
    await view.waitFor(/Paused: the turn was stopped/);
    await view.statusItem.getByText('Paused: the turn was stopped').waitFor();
    await agent.press(CTRL_R);
    await agent.press(ESCAPE);
    await view.hover('Paused');
    await view.row('Paused').getByRole('button', { name: 'Send', exact: true }).waitFor();
    assert.deepEqual((await window.notifications.waitFor('is not sent yet')).buttons, [
      'Send',
      'Show Terminal',
    ]);
    assert.equal((await window.notifications.messages()).length, 1);
    await window.notifications.click('is not sent yet', 'Send');
    await receive(agent, 'After the stop?');
    await endTurn();
  });

  it('takes several lines in an editor, which says the same and gives the focus back', async () => {
    await beginTurn();
    await window.openFile('code.txt');
    const { outcome } = await openBox('First line');
    await window.press('Shift+Enter');
    await lines.waitForText('First line\n');
    await window.page.keyboard.type('second line');
    await lines.says(/^Queue \(.+Enter\).*To “api”, Claude Code in shop\..*queues your question/);
    await lines.send();
    assert.equal(await outcome, 'held');
    await assertFocusInCode();

    await view.runAction('First line', 'Edit');
    await lines.waitForText('First line\nsecond line');
    await window.page.keyboard.type(', edited');
    await lines.click('Save');
    await view.waitFor(/First line second line, edited/);
    await agent.endTurn();
    await receive(agent, 'First line\nsecond line, edited');
    await endTurn();
  });

  it('is cancelled with no prompt when its editor is closed, and is among the recent questions', async () => {
    const { outcome } = await openBox('Never');
    await window.quickInput.clickButton(/Write Several Lines/);
    await lines.waitForText('Never');
    await window.page.keyboard.type('\nmind');
    await lines.waitForText('Never\nmind');
    await window.executeCommand('workbench.action.closeActiveEditor');
    assert.equal(await outcome, 'cancelled');
    await assertFocusInCode();

    const again = await openBox();
    await window.press('ArrowUp');
    await waitFor('the recent question', async () => (await window.quickInput.value()) === 'Never⏎mind');
    await window.quickInput.accept();
    assert.equal(await again.outcome, 'submitted');
    assertIncludes(await receive(agent, 'Never\nmind'), 'some code');
    await endTurn();
  });

  it('opens a saved prompt of several lines in the editor', async () => {
    const { outcome } = await openBox();
    await window.quickInput.clickButton(/Saved Prompts/);
    await window.quickInput.pick('Saved in two lines');
    await lines.waitForText('Saved\nin two lines');
    await lines.click('Send');
    assert.equal(await outcome, 'submitted');
    await receive(agent, 'Saved\nin two lines');
    await assertFocusInCode();
    await assertNothingTyped(agent);
  });
});
