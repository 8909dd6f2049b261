import * as vscode from 'vscode';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import { coalesced } from '../../../bridge/common/base/time';
import type { Session } from '../../sessions/session';
import type { Row } from '../../ui/rows';
import type { SessionsView } from '../../ui/sessions-view';
import type { Core } from '../../window/window';
import { settledHashOf, storeOutcome, type Summaries } from './summaries';
import { KEY_SECRET, SECTION, summarySettings, timeLimitMs } from './writers.ui';

function problemRow(session: Session, problem: string): Row {
  return {
    id: `${session.id}/summary-problem`,
    label: 'No summary from the model',
    description: inert(problem),
    tooltip: `${inert(problem)}\nIt is tried again later. Click to set up summaries.`,
    iconPath: new vscode.ThemeIcon('warning'),
    command: { command: 'socraticShell.setUpSummaries', title: 'Set Up Summaries' },
  };
}

/** Runs the summarising model while the settings name one. Until then, none of its code is loaded. */
export function registerSummaries(
  context: vscode.ExtensionContext,
  { sessions, board }: Core,
  view: SessionsView,
  log: Log,
): vscode.Disposable {
  let summaries: Summaries | undefined;
  let disposed = false;

  function stop(): void {
    summaries?.dispose();
    summaries = undefined;
  }

  function forgetIfOff(session: Session): void {
    if (summarySettings().provider === 'none' && settledHashOf(session) !== undefined)
      storeOutcome(board.monitorOf(session), {}, log);
  }

  const start = coalesced(async () => {
    if (summarySettings().provider === 'none') return;
    const [{ Summaries }, { writerFor }] = await Promise.all([import('./summaries'), import('./writers.ui')]);
    const settings = summarySettings();
    if (disposed || settings.provider === 'none') return;
    summaries ??= new Summaries({
      sessions,
      board,
      log,
      writer: writerFor(settings, context, 'background'),
      timeLimitMs: timeLimitMs(),
      isFocused: () => vscode.window.state.focused,
    });
  });

  function restart(): void {
    stop();
    sessions.all().forEach(forgetIfOff);
    view.redraw();
    start().catch((error: unknown) => log.error(`Summaries stay local. ${messageOf(error)}`));
  }

  view.addRows((session) => {
    const problem = summaries?.problemOf(session);
    return problem === undefined ? [] : [problemRow(session, problem)];
  });
  restart();

  return vscode.Disposable.from(
    new vscode.Disposable(() => {
      disposed = true;
      stop();
    }),
    sessions.onAdd(forgetIfOff),
    vscode.window.onDidChangeWindowState(() => summaries?.noteFocus()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(SECTION)) restart();
    }),
    context.secrets.onDidChange(({ key }) => {
      if (key === KEY_SECRET) restart();
    }),
    vscode.commands.registerCommand('socraticShell.setUpSummaries', async () =>
      (await import('./set-up.ui')).setUpSummaries(context),
    ),
  );
}
