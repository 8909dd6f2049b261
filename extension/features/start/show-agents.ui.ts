import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/inert-text';
import { AgentProber } from '../../../bridge/common/setup/probe/prober';
import { pickAgent } from './agent-picker.ui';
import { connect, disconnect } from './connect.ui';
import { showDoctor } from './doctor.ui';
import { defaultAgentId, setDefaultAgent } from './settings.ui';
import { startSession } from './start-session.ui';
import type { AgentTools } from './tools.ui';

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
