import * as vscode from 'vscode';
import type { Trouble } from '../../bridge/common/agents/trouble';
import { messageOf } from '../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { alertDesktop } from '../../bridge/common/platform/system';
import { explain } from '../asks/outbox';
import { BUTTON_TITLES, type Explanation } from '../asks/wording';
import { TerminalRestoration, type Notice } from '../sessions/attention';
import type { Session, SessionSnapshot } from '../sessions/session';
import { setting } from './editor';
import { folderLabel, quotedName } from './labels';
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
      vscode.window.tabGroups.onDidChangeTabs(() => this.moved.fire()),
    );
  }

  isOn(session: Session): boolean {
    // A terminal in the editor area is in sight beside the code too, while it is the front tab of its group.
    const inEditorArea = vscode.window.tabGroups.all.some(
      ({ activeTab, isActive }) =>
        activeTab?.input instanceof vscode.TabInputTerminal &&
        (isActive || activeTab.label === session.seat.terminal.name),
    );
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
  retrying: 'is retrying',
};
const SETTINGS: Partial<Record<Notice['kind'], string>> = { wentQuiet: 'finished', retrying: 'failed' };
const toldOfFault = new Set<string>();

const BUTTON_COMMANDS: Record<NonNullable<Explanation['button']>, string> = {
  send: 'sendPausedAsk',
  pasteAnyway: 'pasteHeldAskAnyway',
  sendAnyway: 'sendHeldAskAnyway',
  copy: 'copyUnsentAsk',
};

export function isWanted(kind: Notice['kind']): boolean {
  return setting(`notifications.${SETTINGS[kind] ?? kind}`, true);
}

function wordsFor(kind: keyof typeof WORDS, trouble: Trouble | undefined): string {
  if (!trouble || (trouble.kind === 'error' && kind === 'failed')) return WORDS[kind];
  const cause = trouble.kind === 'rateLimit' ? 'has hit a rate limit' : 'has hit an API error';
  return kind === 'failed' ? cause : `${cause} and ${WORDS[kind]}`;
}

export async function showNotice(notice: Notice): Promise<void> {
  const { showInformationMessage, showWarningMessage } = vscode.window;
  if (notice.kind === 'allDone') {
    alertIfAway('All agents are done.');
    const chosen = await showInformationMessage('All agents are done.', 'Show Sessions');
    if (chosen) await vscode.commands.executeCommand('socraticShell.sessions.focus');
    return;
  }
  const { kind } = notice;
  const session = notice.session.snapshot();
  const { trouble } = session;
  const words = wordsFor(kind, trouble);
  // The summary of an agent in trouble can be its prompt, which would read as the error.
  const detail = trouble ? trouble.message : kind === 'needsYou' ? session.question : session.summary;
  // What the agent said stays in the editor: a system notification can show on a locked screen.
  alertIfAway(`${publicName(session)} ${words}.`);
  const text = `${quotedName(session)} ${words}${detail === undefined ? '.' : `: ${inert(detail)}`}`;
  // A dialog is all that an ask behind it needs.
  const stuck = kind === 'needsYou' ? undefined : stuckAskOf(session);
  const isWarning = (kind !== 'finished' && kind !== 'wentQuiet') || stuck !== undefined;
  await offerRemedy(
    isWarning ? showWarningMessage : showInformationMessage,
    stuck ? `${text} (${inert(stuck.label)})` : text,
    session,
    stuck,
  );
}

/** Tells of a queued ask that has come to need the user: the one with this id, or else the first. */
export async function showUnsentNotice(live: Session, askId?: string): Promise<void> {
  const session = live.snapshot();
  const stuck = stuckAskOf(session, askId);
  if (!stuck) return;
  const about = (who: string): string => `A queued ask for ${who} is not sent yet.`;
  alertIfAway(about(publicName(session)));
  const text = `${about(quotedName(session))} ${inert(stuck.reason, 600)}`;
  await offerRemedy(vscode.window.showWarningMessage, text, session, stuck);
}

/** For a system notification, which must hold no words of a prompt. */
function publicName(session: SessionSnapshot): string {
  const { isNamedByTask, agentName, folder } = session;
  return isNamedByTask ? `${inert(agentName)} in ${folderLabel(folder)}` : quotedName(session);
}

type StuckAsk = Explanation & { readonly askId: string };

/** Without an id, it is one that is queued: the user has been shown each that is in the box. */
function stuckAskOf({ unsent, agentName }: SessionSnapshot, askId?: string): StuckAsk | undefined {
  return unsent
    .filter((ask) => (askId === undefined ? 'obstacle' in ask : ask.id === askId))
    .map((ask) => ({ askId: ask.id, ...explain(ask, agentName) }))
    .find(({ needsUser }) => needsUser);
}

async function offerRemedy(
  show: (text: string, ...buttons: string[]) => Thenable<string | undefined>,
  text: string,
  { id: sessionId, state, trouble, successor }: SessionSnapshot,
  stuck: StuckAsk | undefined,
): Promise<void> {
  const { button, askId, needsConnect } = stuck ?? {};
  const commands = new Map<string, string>();
  if (button) commands.set(BUTTON_TITLES[button], BUTTON_COMMANDS[button]);
  if (needsConnect) commands.set('Connect…', 'connect');
  if ((trouble || state === 'failed') && successor === undefined)
    commands.set('Replace Agent', 'replaceAgent');
  commands.set('Show Terminal', 'focusSession');
  const command = commands.get((await show(text, ...commands.keys())) ?? '');
  if (command) await vscode.commands.executeCommand(`socraticShell.${command}`, { sessionId, askId });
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
