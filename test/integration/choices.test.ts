import assert from 'node:assert/strict';
import { receive } from '../support/assertions';
import { useHeadlessEditor } from '../support/integration/editor';
import { WITHOUT_BRIDGE, type HeadlessWindow, type SeatedAgent } from '../support/integration/window';

const ORDERS = 'api/orders.txt';

describe('remembered choices [slow]', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  let left: SeatedAgent;
  let right: SeatedAgent;
  const start = () => window.startAgent({ ...WITHOUT_BRIDGE, cwd: 'api' });

  async function askAndPick(agent: SeatedAgent, question: string) {
    const asked = window.ask(question, { file: ORDERS });
    const picker = await window.nextDialog('pickSession');
    picker.answer(agent.id);
    assert.equal((await asked).outcome, 'submitted');
    await receive(agent, question);
    return picker;
  }

  before(async () => {
    editor.writeFiles({ [`shop/${ORDERS}`]: 'orders\n', 'shop/api/deep/rules.txt': 'rules\n' });
    window = await editor.openWindow('shop');
    [left, right] = await Promise.all([start(), start()]);
  });
  beforeEach(() => window.call('forgetChoices'));

  it('opens the picker for a tie, and remembers the pick for the folder and those below', async () => {
    const { rows, scope } = await askAndPick(left, 'Which one?');
    assert.deepEqual(rows!.map(({ id }) => id).sort(), [left.id, right.id].sort());
    assert.deepEqual(scope, { folder: `${editor.path('shop/api')}/` });
    right.terminal.focus();
    await window.askAndReceive(left, 'The same one?', 'api/deep/rules.txt');
  });

  it('pre-selects the active terminal, and sends nothing if the picker is cancelled', async () => {
    const writes = [...window.writes];
    for (const { terminal, id } of [left, right]) {
      terminal.focus();
      const asked = window.ask('Pre-selected?', { file: ORDERS });
      const picker = await window.nextDialog('pickSession');
      assert.equal(picker.rows![0].id, id);
      picker.answer();
      assert.equal((await asked).outcome, 'cancelled');
    }
    assert.deepEqual(window.writes, writes);
  });

  it('asks again once the choices are forgotten', async () => {
    await askAndPick(left, 'First?');
    assert.equal(await window.call('forgetChoices'), 1);
    await askAndPick(right, 'Second?');
    await window.askAndReceive(right, 'Third?', ORDERS);
  });

  it('reopens the picker once for a new session in the folder', async () => {
    await askAndPick(left, 'Of two?');
    const newcomer = await start();
    await askAndPick(left, 'Of three?');
    await window.askAndReceive(left, 'Settled?', ORDERS);
    await newcomer.exit();
  });

  it('keeps the pick through a reload', async () => {
    await askAndPick(left, 'Before?');
    await window.reload();
    assert.equal((await window.sessions()).length, 2);
    await window.askAndReceive(left, 'After?', ORDERS);
  });
});
