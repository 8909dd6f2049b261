import * as vscode from 'vscode';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { systemClock, withDeadline } from '../../bridge/common/base/time';
import { platform } from '../../bridge/common/platform/system';
import { CommandOutput, openAtOnce } from '../seats/command-output';
import type { EditorTerminal } from '../seats/seat';
import { setContext } from './editor';

const PID_RETRY_MS = 250;
const PID_RETRIES = 20;
const ATTACHED_TIMEOUT_MS = 5000;

export interface Command {
  readonly execution: vscode.TerminalShellExecution;
  readonly output: CommandOutput;
}

/** This window's terminals whose process is known. */
export class Terminals implements Disposable {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly focused = new Emitter<void>();
  /** Socratic Shell itself has given a terminal the focus. */
  readonly onFocus = this.focused.event;
  private readonly started = new Emitter<CommandOutput>();
  /** A shell has started a command. */
  readonly onCommand = this.started.event;
  private readonly used = new Emitter<vscode.Terminal>();
  /** A command has started in this terminal, other than one that only brings an agent's output back. */
  readonly onUse = this.used.event;
  private readonly marked = new Set<{ readonly terminal: vscode.Terminal }>();
  private readonly lastCommands = new Map<vscode.Terminal, Command>();
  private readonly known = new Map<vscode.Terminal, EditorTerminal>();
  private readonly subscriptions = new Disposables(
    vscode.window.onDidOpenTerminal((terminal) => void this.track(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => {
      this.known.delete(terminal);
      this.lastCommands.delete(terminal);
      this.changed.fire();
    }),
    // A relaunch gives the terminal a new shell, and has no event of its own.
    vscode.window.onDidChangeTerminalShellIntegration(({ terminal }) => void this.track(terminal)),
    vscode.window.onDidChangeTerminalState((terminal) => void this.track(terminal)),
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      // Output before this call is never given, so it cannot wait for the terminal's PID.
      const stream = openAtOnce(() => execution.read());
      const output = new CommandOutput(stream, execution.commandLine.value);
      this.lastCommands.set(terminal, { execution, output });
      this.started.fire(output);
      if (![...this.marked].some((mark) => mark.terminal === terminal)) this.used.fire(terminal);
    }),
    vscode.window.onDidEndTerminalShellExecution(() => this.changed.fire()),
  );

  constructor() {
    for (const terminal of vscode.window.terminals) void this.track(terminal);
  }

  all(): EditorTerminal[] {
    return [...this.known.values()];
  }

  lastCommandIn(terminal: vscode.Terminal): Command | undefined {
    return this.lastCommands.get(terminal);
  }

  /** Whether a window answers. An extension host outlives a dropped remote connection, and its calls hang. */
  async isAttached(): Promise<boolean> {
    const answered = setContext('attached', true).then(() => true);
    return withDeadline(answered, ATTACHED_TIMEOUT_MS, () => false);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async track(terminal: vscode.Terminal, retries = PID_RETRIES): Promise<void> {
    const shellPid = await terminal.processId;
    if (!vscode.window.terminals.includes(terminal)) return;
    // Windows reports 0 until the process has started.
    if (shellPid === 0 && retries > 0)
      systemClock.after(PID_RETRY_MS, () => void this.track(terminal, retries - 1));
    if (shellPid === undefined || shellPid <= 0 || this.known.get(terminal)?.shellPid === shellPid) return;
    const { lastCommands } = this;
    const { readConsole } = platform;
    this.known.set(terminal, {
      shellPid,
      since: Date.now(),
      get name() {
        return terminal.name;
      },
      get isActive() {
        return vscode.window.activeTerminal === terminal;
      },
      get folder() {
        return terminal.shellIntegration?.cwd?.fsPath;
      },
      get output() {
        return lastCommands.get(terminal)?.output;
      },
      expectMarks: () => {
        const mark = { terminal };
        this.marked.add(mark);
        return { dispose: () => this.marked.delete(mark) };
      },
      readConsole: readConsole && (() => readConsole(shellPid)),
      write: (text) => terminal.sendText(text, false),
      focus: () => {
        terminal.show();
        this.focused.fire();
      },
    });
    this.changed.fire();
  }
}
