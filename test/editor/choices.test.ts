import assert from 'node:assert/strict';
import { askAndReceive, assertNothingTyped, receive, type StartedAgent } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { eventually } from '../support/wait';

describe('remembered choices', () => {
  let window: EditorWindow;
  let left: StartedAgent;
  let right: StartedAgent;
  const editor = useEditor({}, async () => {
    editor.writeFiles({ 'shop/api/orders.txt': 'orders\n', 'shop/api/deep/rules.txt': 'rules\n' });
    window = await editor.openWindow('shop');
    left = await window.startAgent({ name: 'left', cwd: 'api' });
    right = await window.startAgent({ name: 'right', cwd: 'api' });
  });

  async function askAndPick(agent: StartedAgent, question: string) {
    const asked = window.ask(question);
    await window.quickInput.pick(agent.terminal.name);
    assert.equal(await asked, 'typed');
    await receive(agent, question);
  }

  beforeEach(async () => {
    await window.executeCommand('socraticShell.forgetChoices');
    await window.openFile('api/orders.txt');
  });

  it('opens the picker for a tie, and remembers the pick for the folder and those below', async () => {
    const asked = window.ask('Which one?');
    const labels = (await window.quickInput.rows()).map(({ label }) => label);
    assert.deepEqual(labels.slice(0, 2).sort(), ['left', 'right']);
    assert.match((await window.quickInput.placeholder())!, /remembered for shop\/api/);
    await window.quickInput.pick('left');
    await asked;
    await receive(left, 'Which one?');

    await right.terminal.focus();
    await window.openFile('api/deep/rules.txt');
    await askAndReceive(window, left, 'The same one?');
    await assertNothingTyped(left, right);
  });

  it('pre-selects the active terminal, and sends nothing if the picker is cancelled', async () => {
    for (const { terminal } of [left, right]) {
      await terminal.focus();
      const asked = window.ask('Pre-selected?');
      await eventually(async () =>
        assert.equal((await window.quickInput.rows()).find(({ active }) => active)?.label, terminal.name),
      );
      await window.quickInput.cancel();
      assert.equal(await asked, 'cancelled');
    }
    await assertNothingTyped(left, right);
  });

  it('asks again once the choices are forgotten', async () => {
    await askAndPick(left, 'First?');
    await window.openFile('api/orders.txt');
    await window.runFromPalette('Forget Remembered Choices');
    await window.notifications.waitFor('Forgot 1 remembered choice');
    await askAndPick(right, 'Second?');
    await askAndReceive(window, right, 'Third?');
  });

  it('reopens the picker once for a new session in the folder', async () => {
    await askAndPick(left, 'Of two?');
    const newcomer = await window.startAgent({ name: 'newcomer', cwd: 'api' });
    await askAndPick(left, 'Of three?');
    await askAndReceive(window, left, 'Settled?');
    await assertNothingTyped(newcomer);
    await newcomer.exit();
  });

  it('keeps the pick through a reload', async () => {
    await askAndPick(left, 'Before?');
    await window.reload();
    for (const { terminal } of [left, right]) await editor.waitForSession(terminal);
    await window.openFile('api/orders.txt');
    await askAndReceive(window, left, 'After?');
    await assertNothingTyped(left, right);
  });
});
