import * as vscode from 'vscode';
import { messageOf } from '../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { alertDesktop } from '../../bridge/common/platform/system';
import { TerminalRestoration, type Notice } from '../sessions/attention';
import type { Session, SessionSnapshot } from '../sessions/session';
import { setting } from './editor';
import { folderLabel, sessionLabel } from './labels';
import type { Terminals } from './terminals';

/**
 * Estimates where the user is looking. The editor does not say whether a terminal has the focus, or is
 * even visible, so this follows the last thing that the user did: in a terminal, or in a text editor.
 */
export class Gaze implements Disposable {
  private readonly moved = new Emitter<void>();
  readonly onMove = this.moved.event;
  private onTerminal = false;
  private readonly subscriptions: Disposable;

  constructor(terminals: Terminals) {
    const restoration = new TerminalRestoration();
    if (vscode.window.activeTerminal) restoration.noteActiveTerminal(Date.now());
    this.subscriptions = new Disposables(
      terminals.onFocus(() => this.turnToTerminal()),
      vscode.window.onDidChangeActiveTerminal((terminal) => {
        if (!terminal) return;
        restoration.noteActiveTerminal(Date.now());
        if (restoration.isOver(Date.now()) || terminal.state.isInteractedWith) this.turnToTerminal();
      }),
      terminals.onUse((terminal) => {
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

const WORDS = {
  needsYou: 'needs you',
  failed: 'has failed',
  finished: 'has finished',
  wentQuiet: 'has gone quiet',
};
const toldOfFault = new Set<string>();

export function isWanted(kind: Notice['kind']): boolean {
  return setting(`notifications.${kind === 'wentQuiet' ? 'finished' : kind}`, true);
}

export async function showNotice(notice: Notice, all: readonly SessionSnapshot[]): Promise<void> {
  const { showInformationMessage, showWarningMessage } = vscode.window;
  if (notice.kind === 'allDone') {
    alertIfAway('All agents are done.');
    const chosen = await showInformationMessage('All agents are done.', 'Show Sessions');
    if (chosen) await vscode.commands.executeCommand('socraticShell.sessions.focus');
    return;
  }
  const { kind } = notice;
  const session = notice.session.snapshot();
  const who = `${inert(session.agentName)} in ${folderLabel(session.folder)} (${sessionLabel(session, all)})`;
  const { summary } = session;
  // What the agent said stays in the editor: a system notification can show on a locked screen.
  alertIfAway(`${who} ${WORDS[kind]}.`);
  const text = `${who} ${WORDS[kind]}${summary === undefined ? '.' : `: ${inert(summary)}`}`;
  const show = kind === 'needsYou' || kind === 'failed' ? showWarningMessage : showInformationMessage;
  if (await show(text, 'Show Terminal'))
    await vscode.commands.executeCommand('socraticShell.focusSession', session.id);
}

function alertIfAway(text: string): void {
  if (vscode.window.state.focused) return;
  for (const name of ['sound', 'system'] as const) {
    if (!setting(`notifications.${name}`, false)) continue;
    alertDesktop(name === 'sound' ? name : 'notification', text).catch((error: unknown) => {
      if (toldOfFault.has(name)) return;
      toldOfFault.add(name);
      void vscode.window.showWarningMessage(
        `socraticShell.notifications.${name} has no effect. ${messageOf(error)}`,
      );
    });
  }
}
