import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { branchOf } from '../routing/folders';
import type { Session } from '../sessions/session';
import { durationLabel } from '../status/verdict';
import type { Core } from '../window/window';
import { folderLabel, sessionLabel } from './labels';
import { iconOf } from './rows';

export const NEW_SESSION = Symbol('new session');

interface Row extends vscode.QuickPickItem {
  readonly target: Session | typeof NEW_SESSION;
}

export interface PickerOptions {
  /** The folder that the ask comes from, which sets the order. */
  readonly folder?: string;
  readonly title: string;
  readonly placeholder: string;
  readonly offerNewSession: boolean;
}

function rowOf(core: Core, session: Session, all: readonly Session[]): Row {
  const { state, since, unread, summary } = core.board.of(session);
  const branch = branchOf(session.folder);
  return {
    target: session,
    label: `$(${iconOf(state, unread).id}) ${sessionLabel(session, all)}`,
    description: [
      inert(session.agentName),
      `${state} ${durationLabel(Date.now() - since)}`,
      inert(summary ?? ''),
    ]
      .filter(Boolean)
      .join(' · '),
    detail: `$(folder) ${folderLabel(session.folder)}${branch === undefined ? '' : `  $(git-branch) ${inert(branch)}`}`,
  };
}

/**
 * Lets the user choose a session. Rows stay where they are while it is open: one that moved under the
 * user's Enter would send the ask to another agent. An agent that has exited meanwhile fails at delivery.
 */
export async function pickSession(core: Core, options: PickerOptions): Promise<Row['target'] | undefined> {
  const ranked = core.router.preview(options.folder).ranked();
  const rows = ranked.map((session) => rowOf(core, session, ranked));
  if (options.offerNewSession) rows.push({ target: NEW_SESSION, label: '$(add) Start a new session…' });
  const picked = await vscode.window.showQuickPick(rows, {
    title: options.title,
    placeHolder: options.placeholder,
    matchOnDescription: true,
    matchOnDetail: true,
    ignoreFocusOut: true,
  });
  return picked?.target;
}
