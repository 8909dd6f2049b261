import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { HeadlessTerminal } from './terminal';
import type { WindowContext } from './window-program';

/** The window's process ended before it answered. */
export class WindowEnded extends Error {}

/**
 * One window, whose extension host is a child process that runs the real core. Its terminals outlive a reload.
 * Events: `write` (shell PID, text), `focus`, `stalled`, `concluded` and `stranded` (question, result),
 * `log` (level, message), `crashed` (stderr), and whatever an evaluated function emits.
 */
export class HeadlessWindow extends EventEmitter {
  readonly terminals = new Map<number, HeadlessTerminal>();
  /** Settles once the current process has ended and all its events are in. */
  ended: Promise<unknown> = Promise.resolve();
  private child?: ChildProcess;
  private stopping = false;
  private lastId = 0;
  private readonly heldBack = new Map<HeadlessTerminal, unknown[][]>();
  private readonly pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();

  constructor(
    private readonly program: string,
    readonly storage: string,
    private readonly environment: NodeJS.ProcessEnv,
  ) {
    super();
    this.setMaxListeners(0);
    this.on('write', (shellPid, text) => this.terminals.get(shellPid)!.sendText(text));
    this.on('answer', (id, { value, error }) => {
      if (error === undefined) this.pending.get(id)?.resolve(value as never);
      else this.pending.get(id)?.reject(new Error(error));
      this.pending.delete(id);
    });
  }

  /** Undefined between two extension hosts. */
  get pid() {
    return this.child?.pid;
  }

  async start() {
    const child = spawn(process.execPath, ['--expose-gc', this.program], {
      cwd: this.storage,
      env: this.environment,
      stdio: ['pipe', 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    let stderr = '';
    child.stderr!.on('data', (chunk) => (stderr += chunk));
    for (const input of [child.stdin!, child.stdio[4]!]) input.on('error', () => input.destroy());
    createInterface({ input: child.stdio[3] as Readable }).on('line', (line) => {
      const [event, ...args] = JSON.parse(line);
      this.emit(event, ...args);
    });
    this.child = child;
    this.stopping = false;
    this.ended = once(child, 'close').then(() => {
      this.child = undefined;
      if (!this.stopping) this.emit('crashed', stderr);
      for (const { reject } of this.pending.values()) reject(new WindowEnded(stderr));
      this.pending.clear();
    });
    this.send('terminals', [...this.terminals.keys()]);
    this.send('activate');
    await Promise.race([once(this, 'activated'), this.ended]);
    if (this.child !== child) throw new Error(`The window did not start. ${stderr}`);
  }

  /** Either lands between two turns of the window's event loop. `kill` is a SIGKILL, so nothing is disposed. */
  async stop(how: 'close' | 'kill' = 'close') {
    this.stopping = true;
    this.send(how);
    await this.ended;
  }

  /** As in the editor, a window gets the output only of commands that start while it runs. */
  attach(terminal: HeadlessTerminal) {
    const { shellPid } = terminal;
    this.terminals.set(shellPid, terminal);
    this.send('terminals', [shellPid]);
    for (const event of ['start', 'output', 'end'] as const) {
      terminal.on(event, (text?: string) => {
        const late = this.heldBack.get(terminal);
        if (late) late.push([event, shellPid, text]);
        else this.send(event, shellPid, text);
      });
    }
  }

  /** The editor can be late with a terminal's events. These wait until the result is called. */
  holdBack(terminal: HeadlessTerminal) {
    const late: unknown[][] = [];
    this.heldBack.set(terminal, late);
    return () => {
      this.heldBack.delete(terminal);
      for (const message of late.splice(0)) this.send(...message);
    };
  }

  /** Runs a function in the window. It can use no variable from around it, and values travel as JSON. */
  evaluate<Result, Argument = undefined>(
    task: (context: WindowContext, argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>> {
    return new Promise((resolve, reject) => {
      if (!this.child) throw new WindowEnded('The window is not running.');
      this.pending.set(++this.lastId, { resolve, reject });
      this.send('evaluate', this.lastId, String(task), argument);
    });
  }

  /** Lets a window go on that has stalled at a write. */
  resume() {
    (this.child?.stdio[4] as Writable | undefined)?.write('.');
  }

  destroy() {
    this.stopping = true;
    this.child?.kill('SIGKILL');
  }

  private send(...message: unknown[]) {
    this.child?.stdin!.write(`${JSON.stringify(message)}\n`);
  }
}
