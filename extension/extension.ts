import * as vscode from 'vscode';
import { dataFolder } from '../bridge/protocol/data-folder';
import { systemLocations } from '../bridge/protocol/socket-folders';
import { createCore } from './core';
import { AgentCommands } from './ui/agents/commands';
import { CatalogSetting } from './ui/agents/settings';
import { registerAskCommands } from './ui/ask-commands';
import { AskFlow } from './ui/ask-flow';
import { registerChanges } from './ui/changes/register';
import { registerReplace } from './ui/replace/register';
import { showInboxes } from './ui/shell/inbox-rows';
import { openProgramTerminal } from './ui/shell/program-terminal';
import { serveShellAsks } from './ui/shell/shell-asks';
import { addLauncherToPath } from './ui/shell/terminal-path';
import { setting } from './ui/settings';
import { registerSources } from './ui/sources/register';
import { startServing } from './ui/start-up';
import { registerStatus } from './ui/status/register';
import { registerSummaries } from './ui/summaries/register';
import { Terminals } from './ui/terminals';
import { serveEditorTools } from './ui/tools/register';
import { raiseWindow, workspaceFolders, workspaceStorage } from './ui/workspace';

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
