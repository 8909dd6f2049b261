import * as vscode from 'vscode';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import { openProcessTable } from '../../../bridge/common/platform/system-table';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { examine, formatReport } from '../../../bridge/common/setup/doctor';
import { AgentProber } from '../../../bridge/common/setup/probe';
import type { Ask } from '../../asks/ask';
import type { FlowResult } from '../../window/ask-flow';
import type { Core } from '../../window/window';
import { connect, disconnect, Documents } from './connect.ui';
import { pickAgent } from './pickers.ui';
import { startSession } from './start-session.ui';
import { defaultAgentId, setDefaultAgent, type AgentTools, type CatalogSetting } from './tools';

export async function showDoctor({ context, catalog, prober }: AgentTools): Promise<void> {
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
export async function showAgents(tools: AgentTools): Promise<void> {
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

/** The commands that set agents up and start them. Their code is loaded on first use. */
export class AgentCommands implements vscode.Disposable {
  private loading?: Promise<AgentTools>;
  private readonly subscriptions = vscode.Disposable.from(
    this.register('showAgents', async (tools) => (await import('./register.ui')).showAgents(tools)),
    this.register('connect', async (tools, id) => (await import('./connect.ui')).connect(tools, id)),
    this.register('disconnect', async (tools, id) => (await import('./connect.ui')).disconnect(tools, id)),
    this.register('startSession', async (tools, id) =>
      (await import('./start-session.ui')).startSession(tools, id),
    ),
    this.register('doctor', async (tools) => (await import('./register.ui')).showDoctor(tools)),
  );

  constructor(
    private readonly core: Core,
    private readonly catalog: CatalogSetting,
    private readonly log: Log,
  ) {}

  /** Lets the user pick an agent and a folder, and starts it with the ask as its opening prompt. */
  async startWithAsk(ask: Ask): Promise<FlowResult> {
    return (await import('./start-session.ui')).startWithAsk(await this.tools(), ask);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  tools(): Promise<AgentTools> {
    const { core, catalog, log } = this;
    return (this.loading ??= import('./tools').then(({ agentTools }) => agentTools({ core, catalog, log })));
  }

  private register(
    name: string,
    run: (tools: AgentTools, agentId?: string) => Promise<unknown>,
  ): vscode.Disposable {
    return vscode.commands.registerCommand(`socraticShell.${name}`, async (argument: unknown) => {
      try {
        // A menu or a view passes an object of its own, which means "no argument".
        return await run(await this.tools(), typeof argument === 'string' ? argument : undefined);
      } catch (error) {
        void vscode.window.showErrorMessage(inert(messageOf(error), 600));
        return 'failed';
      }
    });
  }
}
