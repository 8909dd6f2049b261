import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { assertIncludes, receive } from '../support/assertions';
import { useHeadlessEditor } from '../support/integration/editor';
import type { HeadlessWindow, SeatedAgent } from '../support/integration/window';
import { waitFor } from '../support/wait';

const MAKEFILE = 'all:\n\tcc main.c';

describe('submitting and holding', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  let agent: SeatedAgent;
  const held = async () => (await window.sessions())[0].held;
  const heldQuestions = async () => (await held()).map(({ question }) => question);
  const submission = (question: string) =>
    waitFor(question, () => agent.submitted.find(({ prompt }) => prompt.includes(question)));

  async function startTurn(options = {}) {
    agent = await window.startAgent({ programName: 'claude', hooks: true, bridge: false, ...options });
    await window.waitForSession(agent.terminal, { isWatched: true });
    await agent.press('Work\r');
  }

  async function endTurn() {
    await agent.endTurn();
    await agent.terminal.flush();
    await window.call('screenOf', agent.id);
  }

  before(async () => {
    editor.writeFiles({ 'project/code.txt': 'some code\n', 'project/Makefile': MAKEFILE });
    window = await editor.openWindow('project');
  });
  beforeEach(() => {
    window.configure({ pressEnter: true });
    return window.reset();
  });

  it('adds the attachment of a submitted ask to its turn', async () => {
    await startTurn({ bridge: true });
    await endTurn();
    assert.equal((await window.ask('Why a tab?', { file: 'Makefile' })).outcome, 'submitted');
    const { added } = await submission('Why a tab?');
    assertIncludes(JSON.parse(added).hookSpecificOutput.additionalContext, MAKEFILE);
  });

  it('leaves Enter to the user while the agent works, and when the setting is off', async () => {
    await startTurn();
    const meanwhile = await window.ask('Meanwhile?');
    assert.deepEqual([meanwhile.outcome, window.focused], ['typed', [agent.terminal]]);
    assert.match(meanwhile.reason!, /it is working/);
    await receive(agent, 'Meanwhile?');
    await agent.press('\r');
    await endTurn();

    window.configure({ pressEnter: false });
    const byHand = await window.ask('By hand?');
    assert.equal(byHand.outcome, 'typed');
    assert.match(byHand.reason!, /pressEnter is off/);
    await receive(agent, 'By hand?');
    assert.equal(window.writes.length, 2);
  });

  it('holds asks behind a dialog, and sends one after each turn, in order, without moving the focus', async () => {
    await startTurn();
    await agent.openDialog();
    assert.equal((await window.ask('First?')).outcome, 'held');
    assert.equal((await window.ask('Second?', { whenDone: true })).outcome, 'held');
    assert.deepEqual([await heldQuestions(), window.writes], [['First?', 'Second?'], []]);

    await endTurn();
    assert.equal((await submission('First?')).added, '');
    await window.waitForSession(agent.terminal, { status: 'working' });
    assert.deepEqual([await heldQuestions(), window.writes.length], [['Second?'], 2]);
    await endTurn();
    await submission('Second?');
    assert.deepEqual([await heldQuestions(), window.focused], [[], []]);
  });

  it('drops the row of a held ask whose file has gone', async () => {
    await startTurn();
    await window.ask('Gone?', { whenDone: true });
    const [{ id }] = await held();
    rmSync(path.join(editor.home, '.socratic-shell/sessions-v1', agent.id, 'held', `${id}.json`));
    await window.call('cancelHeld', agent.id, id);
    assert.deepEqual(await held(), []);
  });

  it('keeps held asks through a reload, to be cancelled, pasted once or given back', async () => {
    await startTurn();
    await agent.openDialog();
    for (const question of ['Keep?', 'Drop?', 'Last?'])
      assert.equal((await window.ask(question, { file: 'code.txt' })).outcome, 'held');
    await window.reload();
    await agent.endTurn();
    await window.waitForSession(agent.terminal, { status: 'idle' });
    assert.deepEqual(await heldQuestions(), ['Keep?', 'Drop?', 'Last?']);

    const [keep, drop] = await held();
    await window.call('cancelHeld', agent.id, drop.id);
    await Promise.all([keep, keep].map(({ id }) => window.call('sendNow', agent.id, id)));
    assertIncludes(await receive(agent, 'Keep?'), 'some code');
    assert.deepEqual([await heldQuestions(), window.writes.length], [['Last?'], 1]);

    const stranded = once(window, 'stranded');
    await agent.exit();
    const [{ question, reason }] = await stranded;
    assert.equal(question, 'Last?');
    assert.match(reason, /exited while the ask was held/);
  });
});
