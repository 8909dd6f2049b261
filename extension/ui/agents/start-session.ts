import path from 'node:path';
import * as vscode from 'vscode';
import { planLaunch } from '../../../bridge/agents/setup/launch';
import { Attachments } from '../../../bridge/protocol/attachments';
import { startsFolder } from '../../agents/launch-script';
import { openingPrompt } from '../../agents/opening-prompt';
import type { Ask, AskResult } from '../../asks/ask';
import { inert } from '../../inert-text';
import { pickAgent } from './agent-picker';
import { pickFolder } from './folder-picker';
import { defaultAgentId } from './settings';
import { installationOf, startAgent, type StartRequest } from './start-agent';
import { agentNamed, type AgentTools } from './tools';

async function choose(tools: AgentTools, id?: string, near?: string) {
  const agents = tools.catalog.current;
  const preferred = defaultAgentId();
  const unknown = preferred !== '' && !agents.some((agent) => agent.id === preferred);
  const aside = unknown
    ? ` (socraticShell.defaultAgent is "${inert(preferred, 40)}", which is no known agent)`
    : '';
  const agent =
    id === undefined
      ? await pickAgent(tools, { title: 'Start Session', placeholder: `Which agent?${aside}`, agents })
      : agentNamed(agents, id);
  if (!agent) return undefined;
  const installation = await installationOf(tools, agent);
  const folder = await pickFolder(`Start ${inert(agent.name)}`, near);
  return folder === undefined ? undefined : { agent, installation, folder };
}

async function startAndTell(tools: AgentTools, request: StartRequest): Promise<void> {
  const { agent } = request;
  const { notices, connected, session } = await startAgent(tools, request);
  if (notices.length > 0) void vscode.window.showInformationMessage(inert(notices.join(' '), 600));
  await session;
  if (connected || !agent.connection) return;
  const message = `${agent.name} cannot be connected for one launch. Asks reach it, but it has no status or tools.`;
  void vscode.window.showInformationMessage(message, 'Connect…').then((chosen) => {
    if (chosen) void vscode.commands.executeCommand('socraticShell.connect', agent.id);
  });
}

export async function startSession(tools: AgentTools, id?: string): Promise<'started' | 'cancelled'> {
  const choice = await choose(tools, id);
  if (!choice) return 'cancelled';
  await startAndTell(tools, choice);
  return 'started';
}

/** An ask that cannot be the opening prompt is not typed either: the first screen may be a trust dialog. */
export async function startWithAsk(tools: AgentTools, ask: Ask): Promise<AskResult> {
  const choice = await choose(tools, undefined, ask.folder);
  if (!choice) return { outcome: 'cancelled' };
  const { agent, installation, folder } = choice;
  const { connected } = await planLaunch(agent, installation, tools.context, { allowTools: false });
  const copies = new Attachments(path.join(startsFolder(tools.context.dataFolder), ask.id));
  const opening = openingPrompt(ask, { agent, program: installation.path, folder, connected, copies });
  if ('obstacle' in opening) {
    await startAndTell(tools, choice);
    const reason = `${agent.name} has started, but ${opening.obstacle}. Send it again once the input box is there.`;
    return { outcome: 'failed', reason };
  }
  if (!connected) copies.add(opening.attachments);
  await startAndTell(tools, { agent, folder, prompt: opening.text, attachments: opening.attachments });
  // Only a prompt hook can tell that it was submitted.
  const reason = `It is the opening prompt of ${agent.name}, which submits it after any trust or login screen.`;
  return { outcome: 'typed', reason };
}
