import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { systemClock } from '../../../bridge/common/base/time';
import { examineHere, formatReport } from '../../../bridge/common/setup/doctor';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { defaultAgentId, setDefaultAgent } from '../../ui/catalog-setting';
import { registerCommands, reporting } from '../../ui/editor';
import type { AgentTools } from './agent-tools';
import { connect, disconnect, Documents, offerUpdate } from './connect.ui';
import { removeAWorktree } from './folder-picker.ui';
import { pickAgent } from './pickers.ui';
import { startSession } from './start-session.ui';
import { takeAgentsToUpdate } from './update-offer';

/** Keeps the look at agents' settings out of the window's start. */
const UPDATE_OFFER_DELAY_MS = 3000;

async function showDoctor({ catalog, prober }: AgentTools): Promise<void> {
  prober.forget();
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Checking Socratic Shell…' };
  const report = await vscode.window.withProgress(progress, () => examineHere(catalog.loaded, prober));
  const documents = new Documents();
  try {
    await vscode.window.showTextDocument(
      documents.add('/Socratic Shell Doctor', `${formatReport(report)}\n`),
    );
    // Reasons and remedies are at the ends of long lines.
    if (vscode.workspace.getConfiguration('editor', { languageId: 'plaintext' }).get('wordWrap') === 'off')
      await vscode.commands.executeCommand('editor.action.toggleWordWrap');
  } finally {
    documents.dispose();
  }
}

/** The catalog, freshly probed, and what can be done with the agent that the user picks. */
async function showAgents(tools: AgentTools): Promise<void> {
  tools.prober.forget();
  const placeholder = 'Pick an agent to start, connect or disconnect it';
  const agent = await pickAgent(tools, { title: 'Agents', placeholder, agents: tools.catalog.current });
  if (!agent) return;
  const { id } = agent;
  // Without its probe, the agent is not run: the menu needs only what the files say.
  const { installation, connected } = await new AgentProber(tools.context).probe({
    ...agent,
    probe: undefined,
  });
  const canConnect = connected !== 'unsupported';
  const offered = [
    installation && { label: '$(play) Start Session…', run: () => startSession(tools, id) },
    canConnect && { label: '$(plug) Connect…', run: () => connect(tools, id) },
    canConnect &&
      connected !== 'no' && { label: '$(debug-disconnect) Disconnect…', run: () => disconnect(tools, id) },
    id !== defaultAgentId() && { label: '$(star) Make It the Default', run: () => setDefaultAgent(id) },
    { label: '$(pulse) Doctor', run: () => showDoctor(tools) },
  ].filter((action) => typeof action === 'object');
  await (await vscode.window.showQuickPick(offered, { title: inert(agent.name) }))?.run();
}

function offerAnyUpdate(tools: AgentTools): void {
  takeAgentsToUpdate(tools.catalog.current, tools.context).then(
    (updates) => updates.length > 0 && reporting(() => offerUpdate(tools, updates))(undefined, undefined),
    (error: unknown) =>
      tools.log.warn(`Connected agents were not checked for an update. ${messageOf(error)}`),
  );
}

/** The commands that set agents up and start them. */
export function registerStart(tools: AgentTools): Disposable {
  // A menu or a view passes an object of its own, which means "no argument".
  const command = (run: (tools: AgentTools, id?: string) => unknown) =>
    reporting((argument) => run(tools, typeof argument === 'string' ? argument : undefined));
  const commands = registerCommands({
    showAgents: command(showAgents),
    connect: command(connect),
    disconnect: command(disconnect),
    startSession: command(startSession),
    removeWorktree: command(removeAWorktree),
    doctor: command(showDoctor),
  });
  return new Disposables(
    commands,
    systemClock.after(UPDATE_OFFER_DELAY_MS, () => offerAnyUpdate(tools)),
  );
}
