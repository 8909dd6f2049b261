import * as vscode from 'vscode';
import { messageOf } from '../../bridge/common/base/errors';
import { inert } from '../../bridge/common/base/inert-text';
import { alertDesktop } from '../../bridge/common/platform/desktop-alert';
import type { Notice } from '../sessions/attention';
import type { Core } from '../window/core';
import { folderLabel, sessionLabel } from './labels';
import { setting } from './settings';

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

export async function showNotice(core: Core, notice: Notice): Promise<void> {
  const { showInformationMessage, showWarningMessage } = vscode.window;
  if (notice.kind === 'allDone') {
    alertIfAway('All agents are done.');
    const chosen = await showInformationMessage('All agents are done.', 'Show Sessions');
    if (chosen) await vscode.commands.executeCommand('socraticShell.sessions.focus');
    return;
  }
  const { kind, session } = notice;
  const who = `${inert(session.agentName)} in ${folderLabel(session.folder)} (${sessionLabel(session, core.sessions.all())})`;
  const { summary } = core.board.of(session);
  // What the agent said stays in the editor: a system notification can show on a locked screen.
  alertIfAway(`${who} ${WORDS[kind]}.`);
  const text = `${who} ${WORDS[kind]}${summary === undefined ? '.' : `: ${inert(summary)}`}`;
  const show = kind === 'needsYou' || kind === 'failed' ? showWarningMessage : showInformationMessage;
  if (await show(text, 'Show Terminal'))
    await vscode.commands.executeCommand('socraticShell.focusSession', session.id);
}

function alertIfAway(text: string): void {
  if (vscode.window.state.focused) return;
  for (const [name, kind] of [
    ['sound', 'sound'],
    ['system', 'notification'],
  ] as const) {
    if (!setting(`notifications.${name}`, false)) continue;
    alertDesktop(kind, text).catch((error: unknown) => {
      if (toldOfFault.has(name)) return;
      toldOfFault.add(name);
      void vscode.window.showWarningMessage(
        `socraticShell.notifications.${name} has no effect. ${messageOf(error)}`,
      );
    });
  }
}
