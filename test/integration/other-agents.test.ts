import assert from 'node:assert/strict';
import { useHeadlessEditor } from '../support/integration/editor';
import type { HeadlessWindow } from '../support/integration/window';

/** Stands in for an agent's interface: it takes raw keys, and shows them. */
const READER = `process.stdin.setRawMode(true);
console.log('Ready');
process.stdin.on('data', (keys) => console.log('Got', JSON.stringify(String(keys))));`;

describe('agents that are untested, or also in the setting [slow]', () => {
  const editor = useHeadlessEditor();
  let window: HeadlessWindow;

  before(async () => {
    editor.writeFiles({
      'shop/two.txt': 'first\nsecond\n',
      'cursor-agent/versions/1/index.js': READER,
      'kiro-cli/tui.js': READER,
      'bin/agy': READER,
      'bin/aider': READER,
    });
    window = await editor.openWindow('shop');
  });
  beforeEach(async () => {
    await window.reset();
    window.configure({ agents: [] });
  });

  /** A launcher that stays, with its child on the same terminal. */
  const launcher = (name: string, ...args: string[]) =>
    `require('node:child_process').spawnSync(process.execPath, ${JSON.stringify(args)}, { stdio: 'inherit', argv0: '${name}' });`;

  const STARTS: Record<string, () => string> = {
    cursor: () =>
      `(exec -a agent '${process.execPath}' '${editor.path('cursor-agent/versions/1/index.js')}')`,
    antigravity: () => `'${process.execPath}' '${editor.path('bin/agy')}'`,
    kiro() {
      editor.writeFiles({
        'bin/kiro-cli': launcher('kiro-cli-chat', editor.path('bin/chat')),
        'bin/chat': launcher('bun', editor.path('kiro-cli/tui.js')),
      });
      return `'${process.execPath}' '${editor.path('bin/kiro-cli')}'`;
    },
    aider: () => `(exec -a python3 '${process.execPath}' '${editor.path('bin/aider')}')`,
  };

  for (const [agent, commandLine] of Object.entries(STARTS)) {
    it(`${agent} is found, and gets an ask as one line with no Enter`, async () => {
      const terminal = await window.createTerminal();
      terminal.run(commandLine());
      await terminal.waitForText(/Ready/);
      await window.waitForSession(terminal, { agent });
      const { outcome, reason } = await window.ask('Why\nso?', { file: 'two.txt' });
      assert.equal(outcome, 'typed', reason);
      await terminal.waitForText(/Got/);
      assert.deepEqual(window.writes, [
        '\x1b[200~From the editor >>> about two.txt:1-2. Read it there. Why so? \x1b[201~',
      ]);
    });
  }

  it('Kiro CLI takes an ask beside an entry that has only some of its runs', async () => {
    window.configure({ agents: [{ id: 'mine', name: 'Mine', command: 'kiro-cli', args: ['chat'] }] });
    for (const [agent, words] of [
      ['kiro', ''],
      ['mine', 'chat'],
    ]) {
      await window.reset();
      const terminal = await window.createTerminal();
      terminal.run(`${STARTS.kiro()} ${words}`);
      await terminal.waitForText(/Ready/);
      await window.waitForSession(terminal, { agent });
      const { outcome, reason } = await window.ask('Why?');
      assert.equal(outcome, 'typed', reason);
    }
  });

  it("an entry that runs Qwen Code keeps its id, with that agent's bridge and hooks", async () => {
    window.configure({ agents: [{ id: 'mine', name: 'Mine', command: 'qwen' }] });
    const agent = await window.startAgent({
      programName: 'qwen',
      clientName: 'qwen-cli-mcp-client-socratic-shell',
    });
    await agent.hook('qwen', 'PermissionRequest', { tool_name: 'edit' });
    await window.waitForSession(agent.terminal, { agent: 'mine', bridges: 1, status: 'waiting' });
  });
});
