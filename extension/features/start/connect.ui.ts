import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { PRE_ALLOWED_TOOLS } from '../../../bridge/common/agents/connection';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { inert, listOf } from '../../../bridge/common/base/text';
import { ReadOnlyError } from '../../../bridge/common/setup/connect/files';
import type { SetupPlan } from '../../../bridge/common/setup/connect/plan';
import { GAINS, lacksExperimentalMode, wantedFiles } from '../../../bridge/common/setup/context';
import { locate } from '../../../bridge/common/setup/locate';
import { connectionOf } from '../../../bridge/common/setup/probe';
import { targetOf, type Target } from '../../../bridge/common/setup/target';
import type { Session } from '../../sessions/session';
import { tellOfFailure, tellOutcomes, type Outcome } from './after-connect.ui';
import { agentNamed, type AgentTools } from './agent-tools';
import { Documents } from './documents.ui';
import { pickAgent } from './pickers.ui';
import { lacksSettings, spendOffer, targetsToConnect, withTargets } from './unconnected';
import type { Update } from './update-offer';

const planning = () => import('../../../bridge/common/setup/connect/plan');

const SHOW_DIFF = 'Show Diff';

interface Planned {
  readonly target: Target;
  readonly plan: SetupPlan;
}

const namesOf = (targets: readonly Target[]): string => inert(listOf(targets.map(({ name }) => name)));

/** Shows what the plans will change, and gives whether the user agrees. `verb` is the button. */
async function askConsent(verb: string, planned: readonly Planned[]): Promise<boolean> {
  const { describePlan, describePlans } = await planning();
  const title = `${verb} ${namesOf(planned.map(({ target }) => target))}`;
  const named = planned.map(({ target, plan }) => ({ name: target.name, plan }));
  const [only] = named.length === 1 ? named : [];
  const dialog = { modal: true, detail: only ? describePlan(only.plan) : describePlans(named, homedir()) };
  const chosen = await vscode.window.showInformationMessage(`${title}?`, dialog, verb, SHOW_DIFF);
  if (chosen !== SHOW_DIFF) return chosen === verb;

  const documents = new Documents();
  try {
    const changes = planned.flatMap(({ plan }) => plan.changes);
    const files = changes.map(({ path, preview }) => [
      vscode.Uri.file(path),
      documents.add(path, preview.before),
      documents.add(path, preview.after),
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

type Verb = 'Connect' | 'Disconnect' | 'Update';
type Ending = 'changed' | 'unchanged' | 'cancelled' | 'failed';

async function chooseAgent(tools: AgentTools, verb: Verb, id?: string): Promise<AgentDefinition | undefined> {
  const agents = tools.catalog.current.filter(({ connection }) => connection);
  if (id !== undefined) return agentNamed(agents, id);
  const placeholder = 'Which agent? You see the changes before they are made.';
  return pickAgent(tools, { title: `${verb} an Agent`, placeholder, agents });
}

/** Undefined when the user cancels. */
async function askToAllowTools(targets: readonly Target[]): Promise<boolean | undefined> {
  const asking = targets.filter(
    ({ agent, context }) => wantedFiles(agent, context, new Set(['tools'])).length > 0,
  );
  const [first] = asking;
  if (!first) return false;
  const [who, whose] = asking.length === 1 ? [first.agent.name, `${first.agent.name}'s`] : ['they', 'Their'];
  const detail = PRE_ALLOWED_TOOLS.join(', ');
  const rows = [
    { label: 'Ask me each time', detail: `${whose} permissions stay as they are.`, allow: false },
    { label: 'Allow them', description: 'all but send_message', detail, allow: true },
  ];
  const picked = await vscode.window.showQuickPick(rows, {
    title: `Connect ${namesOf(targets)}`,
    placeHolder: `May ${who} use Socratic Shell's tools without a dialog?`,
    ignoreFocusOut: true,
  });
  return picked?.allow;
}

/** Undefined when the user cancels. */
async function askForExperimentalMode(verb: Verb, { agent, context }: Target): Promise<boolean | undefined> {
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

const isNeeded = ({ plan }: Planned): boolean => plan.changes.length > 0;

async function apply({ log, context }: AgentTools, verb: Verb, { target, plan }: Planned): Promise<Outcome> {
  await (await planning()).applyPlan(plan, context);
  const paths = plan.changes.map(({ path }) => path);
  if (paths.length > 0) log.info(`${verb} of ${target.agent.id} has changed ${paths.join(', ')}`);
  return { target, isChanged: paths.length > 0, notices: plan.reminders };
}

async function carryOut(
  tools: AgentTools,
  verb: 'Connect' | 'Update',
  target: Target,
  makePlan: () => Promise<SetupPlan>,
): Promise<Ending> {
  let planned: Planned;
  try {
    planned = { target, plan: await makePlan() };
  } catch (error) {
    if (!(error instanceof ReadOnlyError)) throw error;
    await tellOfFailure(target, error);
    return 'failed';
  }
  if (verb === 'Update' && !isNeeded(planned)) return 'unchanged';
  if (isNeeded(planned) && !(await askConsent(verb, [planned]))) return 'cancelled';
  const outcome = await apply(tools, verb, planned);
  await tellOutcomes(tools, verb === 'Update' ? 'up to date' : 'connected', [outcome]);
  return outcome.isChanged ? 'changed' : 'unchanged';
}

async function connectTarget(tools: AgentTools, target: Target): Promise<Ending> {
  const allowTools = await askToAllowTools([target]);
  if (allowTools === undefined) return 'cancelled';
  const experimental = await askForExperimentalMode('Connect', target);
  if (experimental === undefined) return 'cancelled';
  const { planConnect } = await planning();
  const choices = { allowTools, experimental };
  return carryOut(tools, 'Connect', target, () => planConnect(target.agent, target.context, choices));
}

export async function connect(tools: AgentTools, id?: string): Promise<Ending> {
  const agent = await chooseAgent(tools, 'Connect', id);
  return agent ? connectTarget(tools, targetOf(agent, tools.context)) : 'cancelled';
}

/** Connects the settings that the session reads. If they are in place, it goes straight to what else is in the way. */
export async function connectSession(tools: AgentTools, session: Session): Promise<Ending> {
  const [running] = await withTargets([session], tools.context);
  if (!running) return connect(tools);
  const { target } = running;
  // What an earlier release wrote may not load in the agent's present version.
  const { outdated = [], channelGap } = await connectionOf(target.agent, target.context);
  if (outdated.length > 0 || channelGap === 'update' || (await lacksSettings(target)))
    return connectTarget(tools, target);
  // An agent may start no bridge for a reason that a restart does not mend.
  const notices = [target.agent.connection?.notices?.bridge ?? []].flat();
  await tellOutcomes(tools, 'connected', [{ target, isChanged: false, notices }]);
  return 'unchanged';
}

/** One consent covers all. An agent whose settings cannot be changed is named, and keeps no other from being connected. */
async function connectTogether(tools: AgentTools, targets: readonly Target[]): Promise<Ending> {
  const [only] = targets.length === 1 ? targets : [];
  if (only) return connectTarget(tools, only);
  const allowTools = await askToAllowTools(targets);
  if (allowTools === undefined) return 'cancelled';
  const { planConnect } = await planning();
  const planned: Planned[] = [];
  const failures: [Target, unknown][] = [];
  for (const target of targets) {
    await planConnect(target.agent, target.context, { allowTools }).then(
      (plan) => planned.push({ target, plan }),
      (error: unknown) => failures.push([target, error]),
    );
  }
  if (planned.length > 0 && !(await askConsent('Connect', planned))) return 'cancelled';
  const outcomes: Outcome[] = [];
  for (const each of planned) {
    await apply(tools, 'Connect', each).then(
      (outcome) => outcomes.push(outcome),
      (error: unknown) => failures.push([each.target, error]),
    );
  }
  for (const [target, error] of failures) await tellOfFailure(target, error);
  await tellOutcomes(tools, 'connected', outcomes);
  return failures.length > 0 ? 'failed' : 'changed';
}

export async function connectAll(tools: AgentTools): Promise<Ending> {
  const { catalog, sessions, context } = tools;
  const targets = await targetsToConnect(catalog.current, sessions.all(), context);
  if (targets.length > 0) return connectTogether(tools, targets);
  const outcomes: Outcome[] = [];
  for (const agent of catalog.current.filter(({ connection }) => connection))
    if (await locate(agent, context)) outcomes.push({ target: targetOf(agent, context), isChanged: false });
  if (outcomes.length === 0)
    throw new Error('No agent that can be connected is installed. Show Agents says how to get one.');
  await tellOutcomes(tools, 'connected', outcomes);
  return 'unchanged';
}

/** The one notification that an unconnected session brings. It takes no focus. */
export async function offerToConnect(
  tools: AgentTools,
  session: Session,
  targets: readonly Target[],
): Promise<void> {
  const others = targets.length > 1 ? `Connect ${namesOf(targets)}` : 'Connect it';
  const offer = `${session.agentName} is not connected. ${others} for exact status, answers beside your code and editor tools?`;
  const button = targets.length > 1 ? 'Connect All…' : 'Connect…';
  // The notification may have waited for hours, so what is left to connect is found anew.
  if ((await vscode.window.showInformationMessage(offer, button, 'No Thanks')) === button)
    await connectAll(tools);
}

/** One notification, for all the agents that an earlier release connected. */
export async function offerUpdate(tools: AgentTools, updates: readonly Update[]): Promise<void> {
  const gains = new Set<string>(updates.flatMap(({ parts }) => parts.map((part) => GAINS[part])));
  for (const { agent, forVersion } of updates)
    if (forVersion) gains.add(`support for ${agent.name} ${forVersion}`);
  const offer = `An update to the settings of ${listOf(updates.map(({ agent }) => agent.name))} brings ${listOf([...gains])}.`;
  if (!(await vscode.window.showInformationMessage(offer, 'Update…'))) return;
  const { planUpdate } = await planning();
  for (const { agent, parts } of updates) {
    const target = targetOf(agent, tools.context);
    const experimental = parts.includes('channel') && (await askForExperimentalMode('Update', target));
    if (experimental === undefined) continue;
    await carryOut(tools, 'Update', target, () => planUpdate(agent, tools.context, { experimental }));
  }
}

/** Covers the folder of every account that was connected. */
export async function disconnect(tools: AgentTools, id?: string): Promise<Ending> {
  const agent = await chooseAgent(tools, 'Disconnect', id);
  if (!agent) return 'cancelled';
  const plan = await (await planning()).planDisconnect(agent, tools.context);
  const planned = { target: targetOf(agent, tools.context), plan };
  if (isNeeded(planned) && !(await askConsent('Disconnect', [planned]))) return 'cancelled';
  const { isChanged } = await apply(tools, 'Disconnect', planned);
  // Whoever disconnects an agent wants no offer to connect it.
  if (isChanged) spendOffer(tools.context.dataFolder);
  void vscode.window.showInformationMessage(
    isChanged
      ? `${agent.name} is disconnected. ${plan.notices.join(' ')}`
      : `${agent.name} is already disconnected.`,
  );
  return isChanged ? 'changed' : 'unchanged';
}
