import * as vscode from 'vscode';
import { AgentProber } from '../../../bridge/agents/probes/prober';
import { inert } from '../../inert-text';
import { pickAgent } from './agent-picker';
import { connect, disconnect } from './connect';
import { showDoctor } from './doctor';
import { defaultAgentId, setDefaultAgent } from './settings';
import { startSession } from './start-session';
import type { AgentTools } from './tools';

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
