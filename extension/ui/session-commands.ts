import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';
import type { Attention } from '../sessions/attention';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { AskFlow } from '../window/ask-flow';
import type { OtherWindows } from '../window/other-windows';
import { subjectInEditor } from './document-excerpts';
import { registerCommands } from './editor';
import type { SessionPicker } from './session-picker';

export interface SessionCommandParts {
  readonly sessions: Sessions;
  readonly otherWindows: OtherWindows;
  readonly picker: SessionPicker;
  readonly flow: AskFlow;
  readonly attention: Attention;
}

export function registerSessionCommands(parts: SessionCommandParts): Disposable {
  const { sessions, otherWindows, picker, flow, attention } = parts;
  let lastVisited: Session | undefined;

  async function visit(session: Session): Promise<void> {
    lastVisited = session;
    await session.seat.focus();
    session.status.setUnread(false);
  }

  async function focus(argument: unknown): Promise<void> {
    const foreign = typeof argument === 'string' && !sessions.get(argument);
    if (foreign && (await otherWindows.focus(argument))) return;
    const session = await picker.sessionFor(argument, 'Show Terminal');
    if (session) await visit(session);
  }

  async function next(): Promise<void> {
    const queue = attention.needingUser();
    const session = queue[(queue.findIndex((other) => other === lastVisited) + 1) % queue.length];
    if (session) await visit(session);
    else vscode.window.setStatusBarMessage('$(check) No session needs you', 3000);
  }

  async function rename(argument: unknown): Promise<void> {
    const session = await picker.sessionFor(argument, 'Rename Session');
    if (!session) return;
    const prompt = 'Leave it empty to call it after its terminal, task or folder.';
    const name = await vscode.window.showInputBox({ title: 'Rename Session', value: session.name, prompt });
    if (name !== undefined && session.isOwned()) session.rename(name);
  }

  async function askHere(argument: unknown): Promise<void> {
    const subject = subjectInEditor() ?? { excerpts: [] };
    const session = await picker.sessionFor(argument, 'Ask');
    if (session) await flow.run(subject, { session, refocus: 'socraticShell.sessions.focus' });
  }

  return registerCommands({
    focusSession: focus,
    nextSession: next,
    renameSession: rename,
    askSession: askHere,
  });
}
