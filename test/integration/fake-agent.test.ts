import assert from 'node:assert/strict';
import { once } from 'node:events';
import { useHeadlessEditor } from '../support/integration/editor';
import type { HeadlessWindow } from '../support/integration/window';

const boxOf = (width: number, row: string) =>
  new RegExp(`^─{${width}}\n${row}\n─{${width}}\n.*$(?![^])`, 'm');

describe('the fake agent, on which the other tests rest', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;
  before(async () => (window = await editor.openWindow()));
  const start = () => window.startAgent({ programName: 'claude', hooks: true, bridge: false });

  it('keeps one box below its conversation, through a resize and a suspension', async () => {
    const agent = await start();
    const { terminal } = agent;
    terminal.type('\x1b[200~one\ntwo\nthree\nfour\x1b[201~ and more');
    await agent.print('Earlier');
    const draft = String.raw`❯ \[Pasted text #1 \+3 lines\] and more`;
    await terminal.waitForText(boxOf(100, draft));
    await terminal.resize(60, 20);
    await terminal.waitForText(boxOf(60, draft));
    terminal.type('\x1a');
    await terminal.atPrompt();
    terminal.run('fg');
    await once(agent, 'resumed');
    // The report comes by a socket, and can overtake the repaint.
    await terminal.flush();
    const screen = await terminal.screen();
    assert.match(screen, boxOf(60, draft));
    assert.match(screen, /^Earlier\n─+\n❯/);
  });

  it('takes Enter for a yes in a dialog, and for a command in shell mode', async () => {
    const agent = await start();
    await agent.press('Work\r');
    await agent.openDialog('rm x');
    await agent.terminal.waitForText(/rm x[^]*❯ 1\. Yes/);
    await window.waitForSession(agent.terminal, { status: 'waiting' });
    agent.terminal.run('\x1b[200~lost\x1b[201~');
    assert.deepEqual(await once(agent, 'dialogAnswered'), ['allowed']);
    await agent.endTurn();
    await agent.press('!ls\r');
    assert.deepEqual([agent.submitted.map(({ prompt }) => prompt), agent.ranInShell], [['Work'], ['ls']]);
  });

  it('answers an ask by itself when it is not steered, as in the demo [slow]', async () => {
    const [shellPath, program] = editor.prepareAgent().argv;
    const terminal = await window.createTerminal({ shellPath, shellArgs: [program] });
    const { id } = await window.waitForSession(terminal, { agent: 'claude', sight: 'empty' });
    const { outcome } = await window.ask('Why?', {
      sessionId: id,
      excerpts: [{ source: 'Untitled-1', text: 'a\tb', onDisk: false }],
    });
    assert.equal(outcome, 'submitted');
    await terminal.waitForText(/I am no AI[^]*Why\?[^]*returned:\n *a {4}b/);
  });
});
