import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { inert } from '../../bridge/common/base/text';
import type { Attention } from '../sessions/attention';
import type { Session } from '../sessions/session';
import type { AskFlow } from '../window/ask-flow';
import type { Core } from '../window/window';
import { subjectInEditor } from './document-excerpts';
import { subjectLabel } from './labels';
import { confirmSecrets } from './secret-guard';
import { NEW_SESSION, pickSession } from './session-picker';

const rowArgument = z.object({ sessionId: z.string(), askId: z.optional(z.string()) });

/** The session that a command is about: a row of the view, a session's id, or else the user's pick. */
export async function sessionFor(core: Core, argument: unknown, title: string): Promise<Session | undefined> {
  const id = typeof argument === 'string' ? argument : rowArgument.safeParse(argument).data?.sessionId;
  await core.sessions.refresh();
  if (id !== undefined) {
    const session = core.sessions.get(id);
    if (!session) void vscode.window.showWarningMessage('That session is no longer in this window.');
    return session;
  }
  const placeholder =
    core.sessions.all().length > 0 ? 'Which session?' : 'No agent is running in this window';
  const picked = await pickSession(core, { title, placeholder, offerNewSession: false });
  return picked === NEW_SESSION ? undefined : picked;
}

export function registerSessionCommands(core: Core, flow: AskFlow, attention: Attention): vscode.Disposable {
  let lastVisited: Session | undefined;

  async function visit(session: Session): Promise<void> {
    lastVisited = session;
    await session.seat.focus();
    core.board.of(session).setUnread(false);
  }

  async function focus(argument: unknown): Promise<void> {
    const foreign = typeof argument === 'string' && !core.sessions.get(argument);
    if (foreign && (await core.otherWindows.focus(argument))) return;
    const session = await sessionFor(core, argument, 'Show Terminal');
    if (session) await visit(session);
  }

  async function next(): Promise<void> {
    const queue = attention.needingUser();
    const session = queue[(queue.findIndex((other) => other === lastVisited) + 1) % queue.length];
    if (session) await visit(session);
    else vscode.window.setStatusBarMessage('$(check) No session needs you', 3000);
  }

  async function rename(argument: unknown): Promise<void> {
    const session = await sessionFor(core, argument, 'Rename Session');
    if (!session) return;
    const prompt = 'Leave it empty to use the terminal’s name.';
    const name = await vscode.window.showInputBox({ title: 'Rename Session', value: session.name, prompt });
    if (name !== undefined && core.sessions.owns(session)) session.rename(name);
    await core.sessions.refresh();
  }

  async function askHere(argument: unknown): Promise<void> {
    const subject = subjectInEditor() ?? { excerpts: [] };
    const session = await sessionFor(core, argument, 'Ask');
    if (session) await flow.run(subject, { session });
  }

  const onHeld = (action: (session: Session, askId: string) => unknown) => (argument: unknown) => {
    const { sessionId = '', askId } = rowArgument.safeParse(argument).data ?? {};
    const session = core.sessions.get(sessionId);
    return session && askId !== undefined ? action(session, askId) : undefined;
  };

  async function editHeld(session: Session, askId: string): Promise<void> {
    const orphan = await core.asks.edit(session, askId, async (ask) => {
      const question = await vscode.window.showInputBox({
        title: `Held ask about ${subjectLabel(ask.excerpts)}`,
        value: ask.question,
        prompt: 'It is not sent while you edit it.',
        ignoreFocusOut: true,
      });
      if (question === undefined || question === ask.question) return question;
      return (await confirmSecrets({ ...ask, question, excerpts: [] }, session.agentName))?.question;
    });
    if (orphan) await flow.run(orphan, { draft: orphan.question, origin: orphan.origin });
  }

  async function sendNow(session: Session, askId: string): Promise<void> {
    const result = await core.asks.sendNow(session, askId);
    if (result?.outcome !== 'held' && result?.outcome !== 'failed') return;
    void vscode.window.showWarningMessage(`Nothing was sent. ${inert(result.reason ?? '')}`);
  }

  const { registerCommand } = vscode.commands;
  return vscode.Disposable.from(
    registerCommand('socraticShell.focusSession', focus),
    registerCommand('socraticShell.nextSession', next),
    registerCommand('socraticShell.renameSession', rename),
    registerCommand('socraticShell.askSession', askHere),
    registerCommand('socraticShell.editHeldAsk', onHeld(editHeld)),
    registerCommand('socraticShell.sendHeldAskNow', onHeld(sendNow)),
    registerCommand(
      'socraticShell.cancelHeldAsk',
      onHeld((session, askId) => core.asks.cancel(session, askId)),
    ),
  );
}
