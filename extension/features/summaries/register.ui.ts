import * as vscode from 'vscode';
import type { Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { systemClock } from '../../../bridge/common/base/time';
import type { Session, SessionSnapshot } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { onSettingChange, registerCommands } from '../../ui/editor';
import type { Row } from '../../ui/row';
import type { SessionsView } from '../../ui/sessions-view';
import { setUpSummaries } from './set-up.ui';
import { settledHashOf, storeOutcome, Summaries } from './summaries';
import { KEY_SECRET, summarySettings, timeLimitMs, writerFor } from './writers.ui';

function problemRow(session: SessionSnapshot, problem: string): Row {
  return {
    id: `${session.id}/summary-problem`,
    label: 'No summary from the model',
    description: inert(problem),
    tooltip: `${inert(problem)}\nIt is tried again later. Click to set up summaries.`,
    iconPath: new vscode.ThemeIcon('warning'),
    command: { command: 'socraticShell.setUpSummaries', title: 'Set Up Summaries' },
  };
}

export interface SummariesParts {
  readonly context: vscode.ExtensionContext;
  readonly sessions: Sessions;
  readonly view: SessionsView;
  readonly log: Log;
}

/** Runs the summarising model while the settings name one. */
export function registerSummaries({ context, sessions, view, log }: SummariesParts): Disposable {
  let summaries: Summaries | undefined;
  let running: Disposable | undefined;

  function forgetOutcome(session: Session): Disposable {
    if (settledHashOf(session) !== undefined) storeOutcome(session, {}, log);
    return new Disposables();
  }

  function restart(): void {
    running?.dispose();
    const settings = summarySettings();
    summaries =
      settings.provider === 'none'
        ? undefined
        : new Summaries({
            ...{ sessions, log, clock: systemClock },
            writer: writerFor(settings, context, 'background'),
            timeLimitMs: timeLimitMs(),
            isFocused: () => vscode.window.state.focused,
          });
    running = summaries ?? sessions.follow(forgetOutcome);
    view.redraw();
  }

  view.addRows((session) => {
    const problem = summaries?.problemOf(session.id);
    return problem === undefined ? [] : [problemRow(session, problem)];
  });
  restart();

  return new Disposables(
    { dispose: () => running?.dispose() },
    vscode.window.onDidChangeWindowState(() => summaries?.noteFocus()),
    onSettingChange('summaries', restart),
    context.secrets.onDidChange(({ key }) => {
      if (key === KEY_SECRET) restart();
    }),
    registerCommands({ setUpSummaries: () => setUpSummaries(context) }),
  );
}
