import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { inert } from '../../bridge/common/base/text';
import type { Router } from '../routing/router';
import type { Session, SessionSnapshot } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { NEW_SESSION, type Target } from '../window/interview';
import { durationLabel, folderLabel } from './labels';
import { iconOf } from './rows';

export const rowArgument = z.object({ sessionId: z.string(), askId: z.optional(z.string()) });

interface PickerRow extends vscode.QuickPickItem {
  readonly target: Target;
}

export interface PickerOptions {
  /** The folder that the ask comes from, which sets the order. */
  readonly folder?: string;
  readonly title: string;
  readonly placeholder: string;
  readonly offerNewSession: boolean;
}

function lookOf(session: SessionSnapshot): vscode.QuickPickItem {
  const { state, since, unread, summary = '', question, agentName, folder, branch } = session;
  const agent = inert(agentName) + (session.isUntested ? ' (untested)' : '');
  const facts = [
    `${state} ${durationLabel(Date.now() - since)}`,
    agent,
    inert(question ?? (state === 'waiting' ? '' : summary)),
  ];
  return {
    label: `$(${iconOf(state, unread).id}) ${inert(session.name)}`,
    description: facts.filter(Boolean).join(' · '),
    detail: `$(folder) ${folderLabel(folder)}${branch === undefined ? '' : `  $(git-branch) ${inert(branch)}`}`,
  };
}

/** Lets the user choose a session. */
export class SessionPicker {
  constructor(
    private readonly sessions: Sessions,
    private readonly router: Router<Session>,
  ) {}

  /**
   * Rows stay where they are while it is open: one that moved under the user's Enter would send the ask to
   * another agent. An agent that has exited meanwhile fails at delivery.
   */
  async pick({ folder, title, placeholder, offerNewSession }: PickerOptions): Promise<Target | undefined> {
    const ranked = this.router.preview(folder).ranked();
    const rows = ranked.map((target): PickerRow => ({ target, ...lookOf(target.snapshot()) }));
    if (offerNewSession) rows.push({ target: NEW_SESSION, label: '$(add) Start a new session…' });
    const picked = await vscode.window.showQuickPick(rows, {
      title,
      placeHolder: placeholder,
      matchOnDescription: true,
      matchOnDetail: true,
      ignoreFocusOut: true,
    });
    return picked?.target;
  }

  /** The session that a command is about: a row of the view, a session's id, or else the user's pick. */
  async sessionFor(argument: unknown, title: string): Promise<Session | undefined> {
    const id = typeof argument === 'string' ? argument : rowArgument.safeParse(argument).data?.sessionId;
    await (id !== undefined && this.sessions.get(id)
      ? this.sessions.refreshIfCheap()
      : this.sessions.refresh());
    if (id !== undefined) {
      const session = this.sessions.get(id);
      if (!session) void vscode.window.showWarningMessage('That session is no longer in this window.');
      return session;
    }
    const placeholder =
      this.sessions.all().length > 0 ? 'Which session?' : 'No agent is running in this window';
    const picked = await this.pick({ title, placeholder, offerNewSession: false });
    return picked === NEW_SESSION ? undefined : picked;
  }
}
