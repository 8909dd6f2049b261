import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { receive } from '../assertions';
import type { FakeAgent, FakeAgentOptions } from '../fake-agent/fake-agent';
import { eventually, waitFor } from '../wait';
import type { HeadlessEditor } from './editor';
import { programs } from './programs';
import { HeadlessTerminal, PATIENCE_MS, type TerminalOptions } from './terminal';
import type { AskRequest, SessionRow, WindowMethods } from './window-program';

/** The window's process ended before it answered. */
export class WindowEnded extends Error {}

/** Something that the window has put before the user. It stays open until it is answered. */
export interface Dialog {
  readonly kind: string;
  /** The folder that the ask comes from. */
  readonly folder?: string;
  /** Of `askQuestion`, whose answer is `{ action, question }`. */
  readonly draft?: string;
  readonly target?: SessionRow;
  /** Of `pickSession`, whose answer is a session's id. */
  readonly rows?: SessionRow[];
  readonly scope?: 'once' | { folder?: string };
  /** Of `offerRecovery`, whose answer is one of `offered`. */
  readonly reason?: string;
  readonly offered?: string[];
  /** With no answer, it is cancelled. */
  answer(answer?: unknown): void;
}

/** `cwd` is from the window's folder, and is made if need be. */
type Placed<Options> = Options & { cwd?: string };
type InTerminal = Pick<HeadlessTerminal, 'shellPid'>;

/** `id` is that of its session, unless it was started with `listed: false`. */
export type SeatedAgent = FakeAgent & { terminal: HeadlessTerminal; id: string };

/** A known agent that starts in a fraction of the time, for a test that needs no tool and no attachment. */
export const WITHOUT_BRIDGE = { programName: 'claude', bridge: false };

/**
 * One window, whose extension host is a child process that runs the real logic. Its terminals outlive a reload.
 *
 * Events: `write` (shell PID, text), `focus` and `stalled` (shell PID), `raised`, `late`, `dialog`, `recorded` and
 * `stranded` (an ask with its outcome), `notice`, `copied`, `spawn` (program), `log` (level, message) and `crashed` (stderr).
 */
export class HeadlessWindow extends EventEmitter {
  readonly terminals = new Map<number, HeadlessTerminal>();
  /** These three go on through reloads. */
  readonly log: string[] = [];
  readonly writes: string[] = [];
  readonly focused: HeadlessTerminal[] = [];
  /** Those that are open, and that `nextDialog` has not given out. */
  readonly dialogs: Dialog[] = [];
  /** Settles once the current process has ended and all its events are in. */
  ended: Promise<unknown> = Promise.resolve();
  private readonly settings = {};
  private child?: ChildProcess;
  private stopping = false;
  private lastId = 0;
  private readonly heldBack = new Map<HeadlessTerminal, unknown[][]>();
  private readonly pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();

  constructor(
    readonly editor: HeadlessEditor,
    readonly folder: string,
    readonly storage: string,
    /** A command line that runs the extension host, as in a container. */
    public wrapper: string[] = [],
  ) {
    super();
    this.setMaxListeners(0);
    this.on('log', (_, message) => this.log.push(message));
    this.on('focus', (shellPid) => this.focused.push(this.terminals.get(shellPid)!));
    this.on('write', (shellPid, text) => {
      this.writes.push(text);
      this.terminals.get(shellPid)?.type(text);
    });
    this.on('openTerminal', (name, [shellPath, ...shellArgs]) =>
      this.createTerminal({ name, shellPath, shellArgs }).then((terminal) => terminal.focus()),
    );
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

  get socket() {
    return path.join(this.editor.socketFolder, `vscode-${this.pid}.sock`);
  }

  async start() {
    const [program, ...args] = [...this.wrapper, process.execPath, '--expose-gc', (await programs()).window];
    const child = spawn(program, [...args, this.folder], {
      cwd: this.storage,
      env: this.editor.windowEnvironment,
      stdio: ['pipe', 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    let stderr = '';
    child.stderr!.on('data', (chunk) => (stderr += chunk));
    for (const input of [child.stdin!, child.stdio[4]!]) input.on('error', () => input.destroy());
    createInterface({ input: child.stdio[3] as Readable }).on('line', (line) => {
      const [event, ...args] = JSON.parse(line);
      if (event === 'dialog') this.open(child, args[0], args[1]);
      else this.emit(event, ...args);
    });
    this.child = child;
    this.stopping = false;
    this.ended = once(child, 'close').then(() => {
      this.child = undefined;
      this.dialogs.length = 0;
      if (!this.stopping) this.emit('crashed', stderr);
      for (const { reject } of this.pending.values()) reject(new WindowEnded(`The window ended. ${stderr}`));
      this.pending.clear();
    });
    this.send('configure', this.settings);
    for (const terminal of this.terminals.values()) this.announce(terminal);
    await this.call('activate');
  }

  /** Either lands between two turns of the window's event loop. `kill` is a SIGKILL, so nothing is disposed. */
  async stop(how: 'close' | 'kill' = 'close') {
    this.stopping = true;
    this.send(how);
    await this.ended;
  }

  async reload() {
    await this.stop();
    await this.start();
  }

  /** Closes its terminals too. */
  async close() {
    this.stopping = true;
    this.child?.kill('SIGKILL');
    for (const terminal of this.terminals.values()) terminal.close();
    await this.ended;
  }

  /** Ends its terminals and their sessions, and forgets what it has seen, so that the next test can use it. */
  async reset() {
    for (const dialog of [...this.dialogs]) dialog.answer();
    for (const terminal of this.terminals.values()) terminal.close();
    await waitFor('the terminals to close', () => this.terminals.size === 0);
    await waitFor('the sessions to end', async () => (await this.sessions()).length === 0);
    await this.call('forgetChoices');
    for (const seen of [this.log, this.writes, this.focused]) seen.length = 0;
  }

  /** `attached: false` is an extension host whose remote link has dropped. */
  configure(changes: { pressEnter?: boolean; attached?: boolean; agents?: object[] }) {
    this.send('configure', Object.assign(this.settings, changes));
  }

  async createTerminal({ cwd = '.', env, ...options }: Placed<TerminalOptions> = {}) {
    const folder = path.resolve(this.folder, cwd);
    mkdirSync(folder, { recursive: true });
    const terminal = new HeadlessTerminal(folder, {
      ...options,
      env: { ...this.editor.environment, ...env },
    });
    this.editor.terminals.push(terminal);
    this.attach(await terminal.opened());
    return terminal;
  }

  /** As in the editor, a window gets the output only of commands that start while it has the terminal. */
  attach(terminal: HeadlessTerminal) {
    const { shellPid } = terminal;
    this.terminals.set(shellPid, terminal);
    this.announce(terminal);
    terminal.on('focus', () => this.send('configure', { activeShellPid: shellPid }));
    terminal.on('exit', () => this.detach(terminal));
    for (const event of ['start', 'output', 'end'] as const) {
      terminal.on(event, (text?: string) => {
        const late = this.heldBack.get(terminal);
        if (late) late.push([event, shellPid, text]);
        else if (this.terminals.has(shellPid)) this.send(event, shellPid, text);
      });
    }
  }

  /** The window loses a terminal, whose processes go on. */
  detach({ shellPid }: InTerminal) {
    if (this.terminals.delete(shellPid)) this.send('removeTerminal', shellPid);
  }

  /** Starts a fake agent, in a new terminal unless given one. Waits for its session unless `listed` is false. */
  async startAgent(
    options: Placed<FakeAgentOptions & Pick<TerminalOptions, 'name'>> & {
      terminal?: HeadlessTerminal;
      listed?: boolean;
    } = {},
  ): Promise<SeatedAgent> {
    const { name, cwd, terminal: given, listed = true, ...agentOptions } = options;
    const terminal = given ?? (await this.createTerminal({ name, cwd }));
    const agent = this.editor.prepareAgent(agentOptions);
    terminal.run(agent.commandLine);
    await agent.started(PATIENCE_MS);
    const isIts = (row: SessionRow) => row.pid === agent.pid && (row.bridges > 0 || !agent.bridgePid);
    const find = async () => (await this.sessions()).find(isIts)?.id;
    const id = listed ? await waitFor('a new agent to be a session', find) : '';
    return Object.assign(agent, { terminal, id });
  }

  /** Starts a fake agent as the process of a new terminal, with no shell. */
  async startAgentWithoutShell(options?: FakeAgentOptions): Promise<SeatedAgent> {
    const agent = this.editor.prepareAgent(options);
    const [shellPath, ...shellArgs] = agent.argv;
    const terminal = await this.createTerminal({ shellPath, shellArgs, env: agent.env });
    await agent.started(PATIENCE_MS);
    const { id } = await this.waitForSession(terminal, { bridges: agent.bridgePid ? 1 : 0 });
    return Object.assign(agent, { terminal, id });
  }

  /** Runs one of the window program's methods. Values travel as JSON. */
  call<Name extends keyof WindowMethods>(name: Name, ...args: Parameters<WindowMethods[Name]>) {
    return new Promise<Awaited<ReturnType<WindowMethods[Name]>>>((resolve, reject) => {
      if (!this.child) throw new WindowEnded('The window is not running.');
      this.pending.set(++this.lastId, { resolve, reject });
      this.send('call', this.lastId, name, args);
    });
  }

  /** Resolves with the outcome, so await it only after answering its dialogs. `file` is asked about whole. */
  ask(question?: string, { file, ...request }: AskRequest & { file?: string } = {}) {
    if (file === undefined) return this.call('ask', { question, ...request });
    const source = path.resolve(this.folder, file);
    const text = readFileSync(source, 'utf8').replace(/\n$/, '');
    const excerpts = [{ source, text, lines: { from: 1, to: text.split('\n').length }, onDisk: true }];
    return this.call('ask', { question, excerpts, folder: path.dirname(source), ...request });
  }

  /** Asks, and gives the message, which must have been submitted to this agent with no picker. */
  async askAndReceive(agent: FakeAgent, question: string, file?: string) {
    const { outcome, reason } = await this.ask(question, { file });
    assert.equal(outcome, 'submitted', reason);
    return receive(agent, question);
  }

  sessions() {
    return this.call('sessions');
  }

  /** Waits until the terminal has a session whose fields equal or match these. */
  waitForSession({ shellPid }: InTerminal, fields: object = {}) {
    return eventually(async () => {
      const row = (await this.sessions()).find((session) => session.shellPid === shellPid);
      assert.ok(row, `The terminal of process ${shellPid} has no session.`);
      for (const [name, wanted] of Object.entries(fields)) {
        if (wanted instanceof RegExp) assert.match(row[name] ?? '', wanted);
        else assert.deepEqual(row[name], wanted);
      }
      return row;
    });
  }

  waitForLog(pattern: RegExp) {
    return waitFor(`${pattern} in the log`, () => this.log.find((line) => pattern.test(line)));
  }

  /** Waits for a dialog of this kind to be open. */
  async nextDialog(kind: string) {
    const dialog = await waitFor(`the dialog ${kind}`, () => this.dialogs.find((open) => open.kind === kind));
    this.forget(dialog);
    return dialog;
  }

  /** Answers the next picker with this agent's session. */
  async pick({ id }: { id: string }) {
    (await this.nextDialog('pickSession')).answer(id);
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

  /**
   * Halts the whole window just after its next write to this terminal, for as long as `action` takes.
   * Gives the function that calls this off, or else waits for the action.
   */
  afterNextWrite({ shellPid }: InTerminal, action: () => Promise<unknown>) {
    let acted: Promise<unknown> | undefined;
    const onStall = (stalledAt: number) => {
      if (stalledAt !== shellPid) return;
      const resume = this.child?.stdio[4] as Writable | undefined;
      acted = action().finally(() => resume?.write('.'));
    };
    this.on('stalled', onStall);
    this.send('stall', shellPid, true);
    return async () => {
      this.send('stall', shellPid, false);
      this.off('stalled', onStall);
      await acted;
    };
  }

  private announce(terminal: HeadlessTerminal) {
    terminal.forgetCommand();
    // A late start would give the new window a command whose output never comes.
    this.heldBack.get(terminal)?.splice(0);
    // The editor writes a drive's letter in lower case.
    const folder = terminal.folder.replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
    this.send(
      'addTerminal',
      terminal.shellPid,
      terminal.name,
      ...(terminal.hasShellIntegration ? [folder] : []),
    );
  }

  /** Halts the whole window wherever it is, for as long as `action` takes. If it ends first, there is no action. */
  async whileHalted(action: () => Promise<unknown>) {
    const { child } = this;
    if (!child) return;
    const id = ++this.lastId;
    const isHalted = await new Promise<boolean>((resolve) => {
      const settle = (halted: boolean) => {
        this.off('halted', onHalt);
        child.off('close', onEnd);
        resolve(halted);
      };
      const [onHalt, onEnd] = [(halted: number) => halted === id && settle(true), () => settle(false)];
      this.on('halted', onHalt);
      child.setMaxListeners(0).on('close', onEnd);
      this.send('halt', id);
    });
    if (isHalted) await action().finally(() => (child.stdio[4] as Writable).write('.'));
  }

  private open(child: ChildProcess, id: number, content: Omit<Dialog, 'answer'>) {
    const dialog = {
      ...content,
      answer: (answer?: unknown) => {
        this.forget(dialog);
        if (this.child === child) this.send('answerDialog', id, answer);
      },
    };
    this.dialogs.push(dialog);
    this.emit('dialog', dialog);
  }

  private forget(dialog: Dialog) {
    if (this.dialogs.includes(dialog)) this.dialogs.splice(this.dialogs.indexOf(dialog), 1);
  }

  private send(...message: unknown[]) {
    this.child?.stdin!.write(`${JSON.stringify(message)}\n`);
  }
}
