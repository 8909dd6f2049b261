import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { codeOf } from '../../../bridge/common/base/errors';
import { waitFor } from '../wait';

/** A busy machine with a hundred processes to start is slow, and not wrong. */
export const PATIENCE_MS = 180_000;
/* eslint-disable no-control-regex */
const MARK = /\x1b\]633;(C|D;\d+)\x07/;
const UNFINISHED_MARK = /\x1b(\][\dCD;]*)?$/;
/* eslint-enable no-control-regex */

export function signal(pid: number, name: NodeJS.Signals) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/**
 * An interactive bash on a pseudo-terminal, which util-linux `script` provides. It marks its commands as
 * shell integration does, for the events `start`, `output` and `end`.
 */
export class HeadlessTerminal extends EventEmitter<{ start: []; output: [string]; end: [] }> {
  shellPid = 0;
  isRunningCommand = false;
  /** How many lines the shell has taken. */
  commandCount = 0;
  private readonly child;
  private unread = '';

  constructor(
    readonly folder: string,
    environment: NodeJS.ProcessEnv,
  ) {
    super();
    const shell = 'stty cols 100 rows 30; exec bash --norc --noprofile -i';
    this.child = spawn('/usr/bin/script', ['-qfec', shell, '/dev/null'], {
      cwd: folder,
      env: {
        ...environment,
        SHELL: '/bin/sh',
        TERM: 'xterm-256color',
        HISTFILE: '',
        PS0: '\\e]633;C\\a',
        PROMPT_COMMAND: 'printf "\\e]633;D;$$\\a"',
      },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.child.stdin.on('error', () => this.child.stdin.destroy());
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => this.read(text));
  }

  /** As the editor's sendText does, this turns line feeds into carriage returns. */
  sendText(text: string) {
    this.child.stdin.write(text.replace(/\r?\n/g, '\r'));
  }

  async atPrompt() {
    await waitFor("the shell's prompt", () => this.shellPid > 0 && !this.isRunningCommand, PATIENCE_MS);
  }

  /** Types a command at the prompt, and resolves once the shell has started it. */
  async run(line: string) {
    const before = this.commandCount;
    this.sendText(`${line}\n`);
    await waitFor(`the shell to start ${line}`, () => this.commandCount > before, PATIENCE_MS);
  }

  /** Hangs up, as closing a terminal does. */
  destroy() {
    this.child.kill('SIGKILL');
  }

  private read(text: string) {
    const all = this.unread + text;
    this.unread = UNFINISHED_MARK.exec(all.slice(-32))?.[0] ?? '';
    for (const [index, part] of all
      .slice(0, all.length - this.unread.length)
      .split(MARK)
      .entries()) {
      if (index % 2 === 1) this.follow(part);
      else if (part !== '' && this.isRunningCommand) this.emit('output', part);
    }
  }

  private follow(mark: string) {
    if (this.isRunningCommand) this.emit('end');
    this.isRunningCommand = mark === 'C';
    if (this.isRunningCommand) {
      this.commandCount++;
      this.emit('start');
    } else {
      this.shellPid = Number(mark.slice(2));
    }
  }
}
