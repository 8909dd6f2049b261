import * as vscode from 'vscode';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { examine, formatReport } from '../../../bridge/common/setup/doctor';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { defaultAgentId, setDefaultAgent } from '../../ui/catalog-setting';
import { registerReporting } from '../../ui/editor';
import type { AgentTools } from './agent-tools';
import { connect, disconnect, Documents } from './connect.ui';
import { pickAgent } from './pickers.ui';
import { startSession } from './start-session.ui';

async function showDoctor({ context, catalog, prober }: AgentTools): Promise<void> {
  prober.forget();
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Checking Socratic Shell…' };
  const report = await vscode.window.withProgress(progress, () =>
    examine({
      pid: process.pid,
      table: openProcessTable(),
      locations: systemLocations(),
      launcher: context.launcher,
      agents: catalog.loaded,
      prober,
    }),
  );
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
  const actions = [
    {
      label: '$(play) Start Session…',
      offered: installation !== undefined,
      run: () => startSession(tools, id),
    },
    { label: '$(plug) Connect…', offered: connected !== 'unsupported', run: () => connect(tools, id) },
    {
      label: '$(debug-disconnect) Disconnect…',
      offered: connected !== 'unsupported' && connected !== 'no',
      run: () => disconnect(tools, id),
    },
    {
      label: '$(star) Make It the Default',
      offered: id !== defaultAgentId(),
      run: () => setDefaultAgent(id),
    },
    { label: '$(pulse) Doctor', offered: true, run: () => showDoctor(tools) },
  ];
  const offered = actions.filter((action) => action.offered);
  await (await vscode.window.showQuickPick(offered, { title: inert(agent.name) }))?.run();
}

/** The commands that set agents up and start them. */
export function registerStart(tools: AgentTools): Disposable {
  const commands = { showAgents, connect, disconnect, startSession, doctor: showDoctor };
  return new Disposables(
    ...Object.entries(commands).map(([name, run]) =>
      // A menu or a view passes an object of its own, which means "no argument".
      registerReporting(name, (argument) => run(tools, typeof argument === 'string' ? argument : undefined)),
    ),
  );
}
