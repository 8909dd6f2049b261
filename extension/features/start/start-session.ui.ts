import * as vscode from 'vscode';
import { inert } from '../../../bridge/common/base/text';
import type { Ask } from '../../asks/ask';
import { defaultAgentId } from '../../ui/catalog-setting';
import type { FlowResult } from '../../window/ask-flow';
import { agentNamed, type AgentTools } from './agent-tools';
import { pickFolder } from './folder-picker.ui';
import { pickAgent } from './pickers.ui';
import {
  installationOf,
  prepareOpening,
  startAgent,
  type StartedAgent,
  type StartRequest,
} from './start-agent.ui';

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
  // A missing program is reported before the user is asked for a folder.
  await installationOf(tools, agent);
  const folder = await pickFolder(tools, `Start ${inert(agent.name)}`, near);
  return folder === undefined ? undefined : { agent, folder };
}

async function startAndTell(tools: AgentTools, request: StartRequest): Promise<StartedAgent> {
  const { agent } = request;
  const started = await startAgent(tools, request);
  const { notices, connected, session } = started;
  if (notices.length > 0) void vscode.window.showInformationMessage(inert(notices.join(' '), 600));
  await session;
  if (connected || !agent.connection) return started;
  const message = `${agent.name} cannot be connected for one launch. Asks reach it, but it has no status or tools.`;
  void vscode.window.showInformationMessage(message, 'Connect…').then((chosen) => {
    if (chosen) void vscode.commands.executeCommand('socraticShell.connect', agent.id);
  });
  return started;
}

export async function startSession(tools: AgentTools, id?: string): Promise<'started' | 'cancelled'> {
  const choice = await choose(tools, id);
  if (!choice) return 'cancelled';
  await startAndTell(tools, choice);
  return 'started';
}

/** An ask that cannot be the opening prompt is not typed either: the first screen may be a trust dialog. */
export async function startWithAsk(tools: AgentTools, ask: Ask): Promise<FlowResult> {
  const choice = await choose(tools, undefined, ask.folder);
  if (!choice) return { outcome: 'cancelled' };
  const { agent } = choice;
  const opening = await prepareOpening(tools, choice, ask);
  if ('obstacle' in opening) {
    const { session } = await startAndTell(tools, choice);
    const reason = `${agent.name} has started, but ${opening.obstacle}. Send it again once the input box is there.`;
    return { outcome: 'failed', reason, session: await session };
  }
  // The agent submits it by itself, and the user's next key could answer a trust dialog.
  const started = await startAndTell(tools, { ...opening, keepFocus: true });
  const session = await started.session;
  void started.promptSeen.then((seen) => {
    // This must follow the caller's record of the outcome below.
    if (seen) setImmediate(() => tools.history.conclude(ask, { outcome: 'submitted' }, session));
  });
  const reason = `It is the opening prompt of ${agent.name}, which submits it by itself.`;
  return { outcome: 'typed', reason };
}
