import { EventEmitter, once } from 'node:events';
import type { MessageConnection } from 'vscode-jsonrpc/node';
import { ControlServer } from '../control-channel';
import { shellQuote } from '../fake-agent/fake-agent';
import { waitFor } from '../wait';
import { PATIENCE_MS, signal, type HeadlessTerminal } from './terminal';

const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];
const RULE = '─'.repeat(40);

/**
 * A process that a window takes for Claude Code, on the real bridge and the launcher's hooks. It does nothing
 * by itself: it tells of what it reads (`input`, and the same parsed as `paste` and `key`), and is told what
 * to draw and which hooks to run.
 */
export class StandInAgent extends EventEmitter<{ input: [string]; paste: [string]; key: [string] }> {
  pid = 0;
  bridgePid = 0;
  private connection!: MessageConnection;
  private unparsed = '';
  private frame = 0;

  private constructor(
    readonly terminal: HeadlessTerminal,
    private readonly control: ControlServer,
  ) {
    super();
  }

  static async start(terminal: HeadlessTerminal, argv: string[], socket: string) {
    const agent = new StandInAgent(terminal, new ControlServer(socket));
    await terminal.run(argv.map(shellQuote).join(' '));
    agent.connection = await waitFor('an agent to start', () => agent.control.peers[0], PATIENCE_MS);
    agent.connection.onNotification('input', ({ text }) => agent.read(text));
    Object.assign(agent, await agent.connection.sendRequest('identify', {}));
    await agent.draw('Welcome');
    await agent.hook('SessionStart', { source: 'startup' });
    return agent;
  }

  /** Runs one of Claude Code's hooks to its end, and gives its output. */
  hook(event: string, payload: object = {}): Promise<string> {
    return this.connection.sendRequest('hook', { event, payload });
  }

  async print(output: string) {
    await this.connection.sendRequest('print', { output });
  }

  /** Paints the screen, with an input box unless `box` is null. Resolves once the terminal has passed it on. */
  async draw(text: string, box: string | null = '') {
    const rows = box === null ? [text] : [text, RULE, `❯ ${box}`, RULE];
    // A terminal ignores this sequence.
    const receipt = `\x1b]777;frame;${++this.frame}\x07`;
    let seen = '';
    const shown = new Promise<void>((resolve) => {
      const look = (output: string) => {
        seen = seen.slice(-receipt.length) + output;
        if (!seen.includes(receipt)) return;
        this.terminal.off('output', look);
        resolve();
      };
      this.terminal.on('output', look);
    });
    await this.print(`\x1b[?2004h\x1b[H\x1b[2J${rows.join('\r\n')}${receipt}`);
    await shown;
  }

  /** Resolves once the shell has the terminal back. */
  async suspend() {
    signal(-this.pid, 'SIGTSTP');
    await once(this.terminal, 'end');
  }

  async resume() {
    await this.terminal.run('fg');
    await this.connection.sendRequest('takeTerminal');
  }

  /** Kills the agent alone, and resolves once the shell has the terminal back. The bridge must end by itself. */
  async kill() {
    signal(this.pid, 'SIGKILL');
    await once(this.terminal, 'end');
    this.control.close();
  }

  private read(text: string) {
    this.emit('input', text);
    this.unparsed += text;
    while (!PASTE_START.startsWith(this.unparsed)) {
      if (this.unparsed.startsWith(PASTE_START)) {
        const end = this.unparsed.indexOf(PASTE_END);
        if (end < 0) return;
        this.emit('paste', this.unparsed.slice(PASTE_START.length, end).replaceAll('\r', '\n'));
        this.unparsed = this.unparsed.slice(end + PASTE_END.length);
      } else {
        this.emit('key', this.unparsed[0]);
        this.unparsed = this.unparsed.slice(1);
      }
    }
  }
}
