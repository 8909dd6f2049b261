import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Catalog } from '../../../bridge/common/agents/catalog';
import { messageOf } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { counted, inert } from '../../../bridge/common/base/text';
import { systemClock } from '../../../bridge/common/base/time';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { ResumableStore, type Resumable } from '../../../bridge/common/store/resumable';
import type { Session } from '../../sessions/session';
import { registerCommands, reporting, setting } from '../../ui/editor';
import type { SessionPicker } from '../../ui/session-picker';
import type { SessionsView } from '../../ui/sessions-view';
import { Keeper } from './keeper';
import { Resumer, type ResumeParts } from './resume.ui';
import { endedArgument, endedRows, pickEnded } from './rows.ui';
import { restartSession, stopSession } from './stop.ui';
import { nameOfEnded } from './wording';

/** Lets the editor bring its own terminals back first. */
const OFFER_DELAY_MS = 2000;
const SETTING = 'resume.afterRestart';

const idArgument = z.object({ id: z.string() });

/** Tells the keeper how commands and terminals end. A closing window ends them with no word. */
function watchExits(keeper: Keeper): Disposable {
  const hear = async (terminal: vscode.Terminal, exitCode?: number): Promise<void> => {
    const shellPid = await terminal.processId;
    if (shellPid !== undefined) keeper.hearExit(shellPid, exitCode);
  };
  const { User, Extension, Process } = vscode.TerminalExitReason;
  return new Disposables(
    vscode.window.onDidEndTerminalShellExecution(({ terminal, exitCode }) => {
      if (exitCode !== undefined) void hear(terminal, exitCode);
    }),
    vscode.window.onDidCloseTerminal((terminal) => {
      const { reason, code } = terminal.exitStatus ?? {};
      if (reason === User || reason === Extension) void hear(terminal);
      else if (reason === Process && code !== undefined) void hear(terminal, code);
    }),
  );
}

async function offerToBringBack(keeper: Keeper, resumer: Resumer, catalog: Catalog): Promise<void> {
  const choice = setting(SETTING, 'offer');
  const interrupted = await keeper.interrupted();
  async function bringBack(sessions: readonly Resumable[]): Promise<void> {
    for (const { id } of sessions) {
      await keeper.refresh();
      // The user may have been quicker.
      if (!keeper.ended.some((session) => session.id === id)) continue;
      keeper.dismiss(id);
      await reporting(() => resumer.resume(id, { keepFocus: true }))(undefined, undefined);
    }
  }
  const automatic = interrupted.filter(({ isSure }) => isSure && choice === 'automatic');
  const offered = interrupted.filter((each) => !automatic.includes(each)).map(({ session }) => session);
  await bringBack(automatic.map(({ session }) => session));
  for (const { id } of offered) keeper.dismiss(id);
  if (offered.length === 0 || choice === 'never') return;

  const names = inert(
    offered
      .map((ended) =>
        nameOfEnded(
          ended,
          catalog.find(({ id }) => id === ended.agent),
        ),
      )
      .join(', '),
  );
  const [were, resume] = offered.length === 1 ? ['was', 'Resume'] : ['were', 'Resume All'];
  const message = `${counted(offered.length, 'session')} ${were} running when this workspace was last open: ${names}.`;
  const buttons = choice === 'automatic' ? [resume] : [resume, 'Always Resume'];
  const chosen = await vscode.window.showInformationMessage(message, ...buttons);
  if (chosen === 'Always Resume')
    await vscode.workspace.getConfiguration('socraticShell').update(SETTING, 'automatic', true);
  if (chosen) await bringBack(offered);
}

export interface ResumeFeatureParts extends Pick<ResumeParts, 'tools' | 'router'> {
  readonly workspace: string;
  readonly picker: SessionPicker;
  readonly view: SessionsView;
}

/** Resume, Restart and Stop, the list of ended sessions, and the offer after a restart of the editor. */
export function registerResume({ tools, router, workspace, picker, view }: ResumeFeatureParts): Disposable {
  const { context, sessions, catalog, log } = tools;
  const store = new ResumableStore(context.dataFolder);
  const keeper = new Keeper({ sessions, store, workspace, context, log });
  const parts = { tools, store, keeper, router };
  const resumer = new Resumer(parts);
  view.addGroup(() => endedRows(keeper.ended, catalog.current, (id) => resumer.isResuming(id)));

  async function endedId(argument: unknown, title: string): Promise<string | undefined> {
    const id = endedArgument.safeParse(argument).data?.endedId ?? idArgument.safeParse(argument).data?.id;
    if (id !== undefined) return id;
    if (argument !== undefined && argument !== null)
      throw new Error('The argument must be { id: string }, or be left out.');
    return (await pickEnded(title, await store.ended(openProcessTable()), workspace, catalog.current))?.id;
  }

  async function resume(argument: unknown): Promise<string> {
    const id = await endedId(argument, 'Resume Session');
    return id === undefined ? 'cancelled' : resumer.resume(id);
  }

  async function forget(argument: unknown): Promise<void> {
    const id = await endedId(argument, 'Forget Ended Session');
    const ended = (await store.ended(openProcessTable())).find((session) => session.id === id);
    if (ended) await keeper.forget(ended);
  }

  const onSession = (title: string, act: (session: Session) => Promise<string>) =>
    reporting(async (argument) => {
      const session = await picker.sessionFor(argument, title);
      return session ? act(session) : 'cancelled';
    });

  async function afterStart(): Promise<void> {
    await store.trim(openProcessTable());
    await offerToBringBack(keeper, resumer, tools.catalog.current);
  }

  return new Disposables(
    keeper,
    keeper.onChange(() => view.redraw()),
    view.onTick(() => keeper.refreshSoon()),
    watchExits(keeper),
    registerCommands({
      resumeSession: reporting(resume),
      forgetEndedSession: reporting(forget),
      restartSession: onSession('Restart Session', (session) => restartSession(parts, resumer, session)),
      stopSession: onSession('Stop Session', (session) => stopSession(parts, session)),
    }),
    systemClock.after(0, () => keeper.refreshSoon()),
    systemClock.after(OFFER_DELAY_MS, () => {
      afterStart().catch((error: unknown) => log.warn(`No ended session was offered. ${messageOf(error)}`));
    }),
  );
}
