import * as vscode from 'vscode';
import { systemLocations } from '../bridge/common/protocol/socket-folders';
import { dataFolder } from '../bridge/common/store/folders';
import { addLauncherToPath, serveShellAsks, showInboxes } from './features/messages/register.ui';
import { registerReplace } from './features/replace/register.ui';
import { registerChanges } from './features/review/register.ui';
import { registerSources } from './features/sources/register.ui';
import { AgentCommands } from './features/start/register.ui';
import { CatalogSetting } from './features/start/tools';
import { registerSummaries } from './features/summaries/register.ui';
import { serveEditorTools } from './features/tools/register.ui';
import { registerAskCommands } from './ui/ask-commands';
import { openProgramTerminal, raiseWindow, setting, workspaceFolders, workspaceStorage } from './ui/editor';
import { startServing } from './ui/start-up';
import { registerStatus } from './ui/status';
import { Terminals } from './ui/terminals';
import { AskFlow } from './window/ask-flow';
import { createCore } from './window/window';

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel('Socratic Shell', { log: true });
  const terminals = new Terminals();
  const catalog = new CatalogSetting(log);
  const core = createCore({
    windowPid: process.pid,
    locations: systemLocations(),
    dataFolder: dataFolder(),
    workspaceStorage: workspaceStorage(context),
    log,
    catalog: () => catalog.current,
    terminals: () => terminals.all(),
    workspaceFolders,
    enterAllowed: () => setting('pressEnter', true),
    isAttached: () => terminals.isAttached(),
    raiseWindow,
    openTerminal: openProgramTerminal,
  });
  const agents = new AgentCommands(core, catalog, log);
  const flow = new AskFlow(core, (ask) => agents.startWithAsk(ask));
  const status = registerStatus(core, flow, terminals);

  context.subscriptions.push(
    core,
    terminals,
    terminals.onChange(() => core.sessions.refreshSoon()),
    catalog,
    catalog.onChange(() => core.sessions.refreshSoon()),
    agents,
    registerAskCommands(core, flow),
    registerSources(flow, workspaceStorage(context)),
    serveEditorTools(core),
    status,
    registerReplace(core, agents, status.view),
    registerSummaries(context, core, status.view, log),
    registerChanges(core, status.view),
    serveShellAsks(core, flow),
    showInboxes(core.exchange, status.view),
    vscode.commands.registerCommand('socraticShell.showLog', () => log.show()),
    log,
  );
  addLauncherToPath(context);
  await startServing(context, core, log);
}
