import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Terminal } from '@xterm/headless';
import { KEY_GAP_MS } from './recipes';

const SETTLED_MS = 500;
const [COLUMNS, ROWS] = [140, 50];

/** A command on a bare pseudo-terminal, which util-linux `script` provides. */
export class Pty {
  readonly titles: string[] = [];
  /** The state numbers of OSC 9;4 sequences. */
  readonly progress: number[] = [];
  private readonly terminal = new Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  private readonly child;
  private readonly exited;
  /** True once the command has ended and all its output is on the screen. */
  private ended = false;

  constructor(shellLine: string, folder: string) {
    const line = `stty cols ${COLUMNS} rows ${ROWS}; exec ${shellLine}`;
    this.child = spawn('/usr/bin/script', ['-qfec', line, '/dev/null'], {
      cwd: folder,
      env: { PATH: '/usr/bin:/bin', SHELL: '/bin/sh' },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.exited = once(this.child, 'exit');
    this.child.on('close', () => this.terminal.write('', () => (this.ended = true)));
    this.child.stdout.on('data', (bytes) => this.terminal.write(bytes));
    // Agents ask the terminal about itself, and wait for the answer.
    this.terminal.onData((answer) => this.child.stdin.write(answer));
    this.child.stdin.on('error', () => this.child.stdin.destroy());
    this.terminal.onTitleChange((title) => this.titles.push(title));
    this.terminal.parser.registerOscHandler(9, (text) => {
      if (text.startsWith('4;')) this.progress.push(Number(text.split(';')[1]));
      return true;
    });
  }

  get screen() {
    const buffer = this.terminal.buffer.active;
    const lines = Array.from({ length: ROWS }, (_, row) => buffer.getLine(buffer.baseY + row));
    return lines.map((line) => line?.translateToString(true)).join('\n');
  }

  /** The screen as an agent's readers get it, with faint text taken for strong. */
  get view() {
    const lines = this.screen.split('\n').map((line) => line.trimEnd());
    return { lines, strongLines: lines };
  }

  /** The processes on this terminal and their children, parents first. */
  processes() {
    const found = [];
    for (const queue = [this.child.pid!]; queue.length > 0;) {
      const pid = queue.shift()!;
      try {
        const commandLine = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0+$/, '').split('\0');
        if (pid !== this.child.pid) found.push({ pid, commandLine });
        for (const task of readdirSync(`/proc/${pid}/task`)) {
          const children = readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8');
          queue.push(...children.split(' ').filter(Boolean).map(Number));
        }
      } catch (error) {
        if (!isGone(error)) throw error;
      }
    }
    return found;
  }

  async press(keys: readonly string[]) {
    for (const key of keys) {
      this.child.stdin.write(key);
      await delay(KEY_GAP_MS);
    }
  }

  /** Pastes, and presses Enter once the text shows: on a busy machine Gemini CLI takes an early one for text. */
  async submit(text: string) {
    await this.press([`\x1b[200~${text}\x1b[201~`]);
    await this.until(() => this.screen.includes(text.trim().split('\n').at(-1)!));
    await this.settled();
    await this.press(['\r']);
  }

  /** Waits until the words on the screen stop changing. Agents drop keys while they are still drawing. */
  async settled() {
    let [words, since] = ['', Date.now()];
    await this.until(() => {
      const now = this.screen.replace(/\P{L}/gu, '');
      if (now !== words) [words, since] = [now, Date.now()];
      return Date.now() - since > SETTLED_MS;
    });
  }

  /** Waits for a pattern on the screen, or for any condition. A failure shows the screen. */
  async until(condition: RegExp | (() => unknown), timeout = Number(process.env.AGENT_WAIT_MS ?? 60_000)) {
    const holds = condition instanceof RegExp ? () => condition.test(this.screen) : condition;
    for (const deadline = Date.now() + timeout; !holds(); await delay(50)) {
      if (Date.now() > deadline || this.ended)
        throw new Error(
          `Gave up waiting for ${condition}. The screen:\n${this.screen.replace(/\n+/g, '\n')}`,
        );
    }
  }

  /** Ends the command and all that it started, Codex's daemon included. */
  async close() {
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (!isGone(error)) throw error;
      }
    }
    this.child.kill('SIGKILL');
    await this.exited;
  }
}

function isGone(error: unknown) {
  return ['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '');
}
