import path from 'node:path';
import * as vscode from 'vscode';
import { PRODUCT_VERSION } from '../bridge/common/base/constants';
import { messageOf, type Log } from '../bridge/common/base/errors';
import { inert } from '../bridge/common/base/text';
import { systemLocations } from '../bridge/common/protocol/socket-folders';
import { dataFolder } from '../bridge/common/store/folders';
import { registerAnswers } from './features/answers/register.ui';
import { Threads } from './features/answers/threads';
import { Widgets } from './features/answers/widgets.ui';
import { registerComments } from './features/comments/register.ui';
import { registerMessages } from './features/messages/register.ui';
import { registerReplace } from './features/replace/register.ui';
import { registerResume } from './features/resume/register.ui';
import { registerReview } from './features/review/register.ui';
import { registerSelfTest } from './features/self-test/register.ui';
import { CollectedView } from './features/sources/collected-view.ui';
import { Collection } from './features/sources/collection';
import { registerSources } from './features/sources/register.ui';
import { agentTools } from './features/start/agent-tools';
import { registerStart } from './features/start/register.ui';
import { startWithAsk } from './features/start/start-session.ui';
import { registerSummaries } from './features/summaries/register.ui';
import { registerTools } from './features/tools/register.ui';
import { registerTurns, turnSettings } from './features/turns/register.ui';
import { Turns } from './features/turns/turns';
import { registerAskCommands } from './ui/ask-commands';
import { askDialogs } from './ui/ask-dialogs';
import { CatalogSetting } from './ui/catalog-setting';
import {
  openProgramTerminal,
  raiseWindow,
  registerCommands,
  setting,
  workspaceFolders,
  workspaceStorage,
} from './ui/editor';
import { QuestionInput } from './ui/question-input';
import { secretFiles } from './ui/secret-guard';
import { SessionPicker } from './ui/session-picker';
import { SessionsView } from './ui/sessions-view';
import { registerStatus } from './ui/status';
import { Terminals } from './ui/terminals';
import { AskFlow } from './window/ask-flow';
import { Drafts } from './window/drafts';
import { assembleWindow } from './window/window';

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel('Socratic Shell', { log: true });
  const terminals = new Terminals();
  const catalog = new CatalogSetting(log);
  const workspace = workspaceStorage(context);
  const window = assembleWindow({
    windowPid: process.pid,
    locations: systemLocations(),
    dataFolder: dataFolder(),
    workspaceStorage: workspace,
    log,
    catalog: () => catalog.current,
    terminals: () => terminals.all(),
    workspaceFolders,
    enterAllowed: () => setting('pressEnter', true),
    isAttached: () => terminals.isAttached(),
    raiseWindow,
    openTerminal: openProgramTerminal,
  });
  const { connections, sessions, router, history, otherWindows, returning } = window;
  const picker = new SessionPicker(sessions, router);
  const input = new QuestionInput(history);
  const drafts = new Drafts(path.join(workspace, 'drafts'), secretFiles, log);
  const view = new SessionsView({ sessions, otherWindows, catalog: () => catalog.current });
  const tools = agentTools({ sessions, history, catalog, log });
  const flow = new AskFlow({
    ...{ sessions, router, history, secretFiles, returning, drafts },
    dialogs: askDialogs({ sessions, router, returning, picker, input }),
    startSession: (ask) => startWithAsk(tools, ask),
  });
  const turns = new Turns({ sessions, dataFolder: dataFolder(), workspace, settings: turnSettings, log });
  const collected = new CollectedView(new Collection(path.join(workspace, 'collected'), secretFiles));
  const [threads, widgets] = [new Threads(path.join(workspace, 'threads')), new Widgets()];

  context.subscriptions.push(
    turns,
    collected,
    widgets,
    drafts,
    input,
    window,
    terminals,
    terminals.onChange(() => sessions.refreshSoon()),
    terminals.onCommand((output) => sessions.followCommand(output)),
    catalog,
    catalog.onChange(() => sessions.refreshSoon()),
    window.faults.onWritable(() => catalog.save()),
    window.data.onRemade(() => {
      catalog.save();
      turns.kept.forgetMissing();
    }),
    view,
    registerStatus({ sessions, history, returning, otherWindows, terminals, view, picker, flow }),
    registerAskCommands({ flow, history, router }),
    registerStart(tools),
    registerSelfTest(tools, window.standIns),
    registerSources({ flow, sessions, terminals, collected }),
    registerTools(connections, sessions),
    registerReplace({ tools, router, turns, picker, view }),
    registerResume({ tools, router, workspace, picker, view }),
    registerSummaries({ context, sessions, view, log }),
    registerTurns({ turns, sessions, view, workspace, log }),
    registerAnswers({ threads, widgets, turns, history, flow, sessions, connections }),
    registerComments({ collected, threads, widgets, kept: turns.kept, sessions, history, flow }),
    registerReview({ sessions, picker, view }),
    registerMessages({ context, connections, sessions, router, flow, view }),
    registerCommands({ showLog: () => log.show() }),
    log,
  );
  await startServing(context, window, log);
}

function offerDoctor(problem: string): void {
  void vscode.window.showWarningMessage(inert(problem, 800), 'Run Doctor').then((chosen) => {
    if (chosen) void vscode.commands.executeCommand('socraticShell.doctor');
  });
}

/** Opens the socket and refreshes the launcher. A part that fails says so, and leaves the rest working. */
async function startServing(
  context: vscode.ExtensionContext,
  { connections, listener, faults, data, tidy }: ReturnType<typeof assembleWindow>,
  log: Log,
): Promise<void> {
  const told = new Set<string>();
  function warnOnce(problem: string): void {
    if (told.has(problem) || told.size > 8) return;
    told.add(problem);
    log.error(problem);
    void vscode.window.showWarningMessage(inert(problem, 600), 'Show Log').then((chosen) => {
      if (chosen) void vscode.commands.executeCommand('socraticShell.showLog');
    });
  }
  connections.onWrongVersion(warnOnce);
  faults.onNotice(offerDoctor);
  data.onNotice((notice) => {
    log.warn(notice);
    offerDoctor(notice);
  });

  await listener.ensure().catch((error: unknown) => warnOnce(`Agents cannot connect. ${messageOf(error)}`));
  await data.keep({
    bundleFolder: context.asAbsolutePath('dist'),
    dataFolder: dataFolder(),
    runtime: process.execPath,
    version: PRODUCT_VERSION,
  });
  setImmediate(() => {
    tidy().catch((error: unknown) =>
      log.warn(`What earlier windows left could not be removed. ${messageOf(error)}`),
    );
  });
}
