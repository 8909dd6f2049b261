import * as vscode from 'vscode';
import { TerminalRestoration } from '../seats/terminal-restoration';
import type { Session } from '../sessions/session';
import type { Terminals } from './terminals';

/**
 * Estimates where the user is looking. The editor does not say whether a terminal has the focus, or is
 * even visible, so this follows the last thing that the user did: in a terminal, or in a text editor.
 */
export class Gaze implements vscode.Disposable {
  private readonly moved = new vscode.EventEmitter<void>();
  readonly onMove = this.moved.event;
  private onTerminal = false;
  private readonly subscriptions: vscode.Disposable;

  constructor(terminals: Terminals) {
    const restoration = new TerminalRestoration();
    if (vscode.window.activeTerminal) restoration.noteActiveTerminal(Date.now());
    this.subscriptions = vscode.Disposable.from(
      this.moved,
      terminals.onFocus(() => this.turnToTerminal()),
      vscode.window.onDidChangeActiveTerminal((terminal) => {
        if (!terminal) return;
        restoration.noteActiveTerminal(Date.now());
        if (restoration.isOver(Date.now()) || terminal.state.isInteractedWith) this.turnToTerminal();
      }),
      vscode.window.onDidStartTerminalShellExecution(({ terminal }) => {
        if (terminal === vscode.window.activeTerminal) this.turnToTerminal();
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor) this.onTerminal = false;
      }),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        // An agent's edit to the file moves the selection too, but with no kind.
        if (kind !== undefined) this.onTerminal = false;
      }),
      vscode.window.onDidChangeWindowState(() => this.moved.fire()),
    );
  }

  isOn(session: Session): boolean {
    const inEditorArea =
      vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputTerminal;
    return vscode.window.state.focused && session.seat.isInFront() && (this.onTerminal || inEditorArea);
  }

  /** The user has just typed into this session, such as a prompt. */
  noteTyping({ seat }: Session): void {
    if (seat.isInFront()) this.turnToTerminal();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private turnToTerminal(): void {
    this.onTerminal = true;
    this.moved.fire();
  }
}
