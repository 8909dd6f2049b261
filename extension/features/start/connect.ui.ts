import * as vscode from 'vscode';
import { PRE_ALLOWED_TOOLS } from '../../../bridge/common/agents/connection';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import type { Disposable } from '../../../bridge/common/base/events';
import type { SetupPlan } from '../../../bridge/common/setup/connect/plan';
import { GAINS, lacksExperimentalMode, wantedFiles } from '../../../bridge/common/setup/context';
import { agentNamed, type AgentTools } from './agent-tools';
import { pickAgent } from './pickers.ui';
import type { Update } from './update-offer';

const planning = () => import('../../../bridge/common/setup/connect/plan');

let opened = 0;

/** Read-only documents that are in memory only: a diff of an agent's settings can hold the user's keys. */
export class Documents implements Disposable {
  private readonly scheme = `socratic-shell-${++opened}`;
  private readonly texts = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(this.scheme, {
    provideTextDocumentContent: ({ query }) => this.texts.get(query),
  });

  add(file: string, text: string): vscode.Uri {
    const query = String(this.texts.size);
    this.texts.set(query, text);
    return vscode.Uri.file(file).with({ scheme: this.scheme, query });
  }

  dispose(): void {
    this.provider.dispose();
  }
}

const SHOW_DIFF = 'Show Diff';

/** Shows what the plan will change, and gives whether the user agrees. `verb` is the button. */
export async function askConsent(plan: SetupPlan, verb: string, agentName: string): Promise<boolean> {
  const title = `${verb} ${agentName}`;
  const dialog = { modal: true, detail: (await planning()).describePlan(plan) };
  const chosen = await vscode.window.showInformationMessage(`${title}?`, dialog, verb, SHOW_DIFF);
  if (chosen !== SHOW_DIFF) return chosen === verb;

  const documents = new Documents();
  try {
    const files = plan.changes.map(({ path, before = '', after = '' }) => [
      vscode.Uri.file(path),
      documents.add(path, before),
      documents.add(path, after),
    ]);
    await vscode.commands.executeCommand('vscode.changes', title, files);
    // A dialog would keep the user from scrolling through the diff, and a notification hides itself.
    const question = { placeHolder: `${title} with these changes?`, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick([verb, 'Cancel'], question)) === verb;
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(tabs.filter(({ label }) => label.startsWith(`${title} (`)));
    documents.dispose();
  }
}

const STATES = { Connect: 'connected', Disconnect: 'disconnected', Update: 'up to date' };
type Verb = keyof typeof STATES;
type Ending = 'changed' | 'unchanged' | 'cancelled';

async function chooseAgent(tools: AgentTools, verb: Verb, id?: string): Promise<AgentDefinition | undefined> {
  const agents = tools.catalog.current.filter(({ connection }) => connection);
  if (id !== undefined) return agentNamed(agents, id);
  const placeholder = 'Which agent? You see the changes before they are made.';
  return pickAgent(tools, { title: `${verb} an Agent`, placeholder, agents });
}

/** Undefined when the user cancels. */
async function askToAllowTools(
  { context }: AgentTools,
  agent: AgentDefinition,
): Promise<boolean | undefined> {
  if (wantedFiles(agent, context, new Set(['tools'])).length === 0) return false;
  const detail = PRE_ALLOWED_TOOLS.join(', ');
  const rows = [
    { label: 'Ask me each time', detail: `${agent.name}'s permissions stay as they are.`, allow: false },
    { label: 'Allow them', description: 'all but send_message', detail, allow: true },
  ];
  const picked = await vscode.window.showQuickPick(rows, {
    title: `Connect ${agent.name}`,
    placeHolder: `May ${agent.name} use Socratic Shell's tools without a dialog?`,
    ignoreFocusOut: true,
  });
  return picked?.allow;
}

/** Undefined when the user cancels. */
async function askForExperimentalMode(
  { context }: AgentTools,
  verb: Verb,
  agent: AgentDefinition,
): Promise<boolean | undefined> {
  if (!(await lacksExperimentalMode(agent, context))) return false;
  const rows = [
    {
      label: 'Leave it off',
      detail: 'Asks are typed, and wait while you have text in the input box.',
      on: false,
    },
    {
      label: 'Switch it on',
      description: 'for all its sessions, until you disconnect it',
      detail: 'Asks need no keystrokes. Its other experimental features come on too.',
      on: true,
    },
  ];
  const picked = await vscode.window.showQuickPick(rows, {
    title: `${verb} ${agent.name}`,
    placeHolder: `Switch on ${agent.name}'s experimental mode?`,
    ignoreFocusOut: true,
  });
  return picked?.on;
}

async function carryOut(
  { log }: AgentTools,
  verb: Verb,
  agent: AgentDefinition,
  plan: SetupPlan,
): Promise<Ending> {
  const state = STATES[verb];
  const needed = plan.changes.length > 0;
  if (needed && !(await askConsent(plan, verb, agent.name))) return 'cancelled';
  await (await planning()).applyPlan(plan);
  if (needed) log.info(`${agent.id} is ${state}: ${plan.changes.map(({ path }) => path).join(', ')}`);
  void vscode.window.showInformationMessage(
    needed ? `${agent.name} is ${state}. ${plan.notices.join(' ')}` : `${agent.name} is already ${state}.`,
  );
  return needed ? 'changed' : 'unchanged';
}

export async function connect(tools: AgentTools, id?: string): Promise<Ending> {
  const agent = await chooseAgent(tools, 'Connect', id);
  const allowTools = agent && (await askToAllowTools(tools, agent));
  if (!agent || allowTools === undefined) return 'cancelled';
  const experimental = await askForExperimentalMode(tools, 'Connect', agent);
  if (experimental === undefined) return 'cancelled';
  const { planConnect } = await planning();
  return carryOut(
    tools,
    'Connect',
    agent,
    await planConnect(agent, tools.context, { allowTools, experimental }),
  );
}

/** One notification, for all the agents that an earlier release connected. */
export async function offerUpdate(tools: AgentTools, updates: readonly Update[]): Promise<void> {
  const listOf = (items: Iterable<string>): string => new Intl.ListFormat('en').format(items);
  const gains = new Set(updates.flatMap(({ parts }) => parts.map((part) => GAINS[part])));
  const offer = `An update to the settings of ${listOf(updates.map(({ agent }) => agent.name))} brings ${listOf(gains)}.`;
  if (!(await vscode.window.showInformationMessage(offer, 'Update…'))) return;
  const { planUpdate } = await planning();
  for (const { agent, parts } of updates) {
    const experimental = parts.includes('channel') && (await askForExperimentalMode(tools, 'Update', agent));
    if (experimental === undefined) continue;
    const plan = await planUpdate(agent, tools.context, { experimental });
    if (plan.changes.length > 0) await carryOut(tools, 'Update', agent, plan);
  }
}

export async function disconnect(tools: AgentTools, id?: string): Promise<Ending> {
  const agent = await chooseAgent(tools, 'Disconnect', id);
  const { planDisconnect } = await planning();
  return agent
    ? carryOut(tools, 'Disconnect', agent, await planDisconnect(agent, tools.context))
    : 'cancelled';
}
