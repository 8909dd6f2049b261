import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { EditorTerminal } from '../seats/seat';

const PID_RETRY_MS = 250;
const PID_RETRIES = 20;
const ATTACHED_TIMEOUT_MS = 5000;

/** This window's terminals whose process is known. */
export class Terminals implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly focused = new vscode.EventEmitter<void>();
  /** Socratic Shell itself has given a terminal the focus. */
  readonly onFocus = this.focused.event;
  private readonly known = new Map<vscode.Terminal, EditorTerminal>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.focused,
    vscode.window.onDidOpenTerminal((terminal) => void this.track(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => {
      this.known.delete(terminal);
      this.changed.fire();
    }),
    // A relaunch gives the terminal a new shell, and has no event of its own.
    vscode.window.onDidChangeTerminalShellIntegration(({ terminal }) => void this.track(terminal)),
    vscode.window.onDidChangeTerminalState((terminal) => void this.track(terminal)),
    vscode.window.onDidEndTerminalShellExecution(() => this.changed.fire()),
  );

  constructor() {
    for (const terminal of vscode.window.terminals) void this.track(terminal);
  }

  all(): EditorTerminal[] {
    return [...this.known.values()];
  }

  of(terminal: vscode.Terminal): EditorTerminal | undefined {
    return this.known.get(terminal);
  }

  /** Whether a window answers. An extension host outlives a dropped remote connection, and its calls hang. */
  async isAttached(): Promise<boolean> {
    const answered = vscode.commands
      .executeCommand('setContext', 'socraticShell.attached', true)
      .then(() => true);
    return Promise.race([answered, delay(ATTACHED_TIMEOUT_MS, false, { ref: false })]);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async track(terminal: vscode.Terminal, retries = PID_RETRIES): Promise<void> {
    const shellPid = await terminal.processId;
    if (!vscode.window.terminals.includes(terminal)) return;
    // Windows reports 0 until the process has started.
    if (shellPid === 0 && retries > 0) setTimeout(() => void this.track(terminal, retries - 1), PID_RETRY_MS);
    if (shellPid === undefined || shellPid <= 0 || this.known.get(terminal)?.shellPid === shellPid) return;
    this.known.set(terminal, {
      shellPid,
      since: Date.now(),
      get name() {
        return terminal.name;
      },
      get isActive() {
        return vscode.window.activeTerminal === terminal;
      },
      write: (text) => terminal.sendText(text, false),
      focus: () => {
        terminal.show();
        this.focused.fire();
      },
    });
    this.changed.fire();
  }
}
