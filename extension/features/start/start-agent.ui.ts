import path from 'node:path';
import { underAccount, type Account } from '../../../bridge/common/agents/account';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { isFolder } from '../../../bridge/common/base/files';
import { howToInstall } from '../../../bridge/common/setup/doctor';
import { planLaunch, writeLaunchFiles } from '../../../bridge/common/setup/launch';
import { locate, type Installation } from '../../../bridge/common/setup/locate';
import { Attachments, type Attachment } from '../../../bridge/common/store/attachments';
import { newStamp, type Ask } from '../../asks/ask';
import type { Session } from '../../sessions/session';
import type { AgentTools } from './agent-tools';
import { openAgentTerminal, type Placement } from './agent-terminal.ui';
import { awaitArrival, promptSeen } from './arrival';
import { openingPrompt, removeOldStarts, startsFolder, takesPrompt } from './launch';

export interface StartRequest extends Placement {
  readonly agent: AgentDefinition;
  readonly folder: string;
  /** The agent submits it by itself, so it must start with fixed words, as a composed ask does. */
  readonly prompt?: string;
  /** What the prompt mentions. They are stored as soon as there is a session. */
  readonly attachments?: readonly Attachment[];
  /** The terminal's. By default it is the agent's. */
  readonly name?: string;
  readonly program?: string;
  readonly args?: readonly string[];
  /** It is not connected for this launch. */
  readonly isPlain?: boolean;
  /** Without it, the agent gets the account of the user's shell. */
  readonly account?: Account;
}

export interface StartedAgent {
  readonly shellPid: number;
  /** Resolves once the agent has a screen up, which may be a login. Rejects with a sentence for the user. */
  readonly session: Promise<Session>;
  /** True once a hook has seen the opening prompt. False if there is none, or the agent goes first. */
  readonly promptSeen: Promise<boolean>;
  /** Whether this launch has a bridge. */
  readonly connected: boolean;
  readonly notices: readonly string[];
}

/** `program` is the file of an earlier run, which serves if the agent is in none of the usual places. */
export async function installationOf(
  { context }: AgentTools,
  agent: AgentDefinition,
  program?: string,
): Promise<Installation> {
  const installation =
    (await locate(agent, context)) ?? (program && (await locate({ ...agent, command: program }, context)));
  if (!installation) throw new Error(`${agent.name} is not installed. ${howToInstall(agent)}`);
  return installation;
}

/** The request that starts the agent with the ask as its opening prompt, or why there can be none. */
export async function prepareOpening(
  tools: AgentTools,
  { agent, folder }: StartRequest,
  ask: Ask,
): Promise<StartRequest | { readonly obstacle: string }> {
  const installation = await installationOf(tools, agent);
  const { connected } = await planLaunch(agent, installation, tools.context, { allowTools: false });
  const copies = new Attachments(path.join(startsFolder(tools.context.dataFolder), ask.id));
  const opening = openingPrompt(ask, { agent, program: installation.path, folder, connected, copies });
  if ('obstacle' in opening) return opening;
  if (!connected) copies.add(opening.attachments);
  return { agent, folder, prompt: opening.text, attachments: opening.attachments };
}

/** An agent remembers that its hooks are trusted, so one word about that is enough. */
const toldOfHooks = new Set<string>();

function newsAmong(notices: readonly string[], { id, connection }: AgentDefinition): string[] {
  const aboutHooks = connection?.notices?.hooks;
  const news = notices.filter((notice) => notice !== aboutHooks || !toldOfHooks.has(id));
  if (aboutHooks !== undefined && notices.includes(aboutHooks)) toldOfHooks.add(id);
  return news;
}

export async function startAgent(tools: AgentTools, request: StartRequest): Promise<StartedAgent> {
  const { agent, folder, prompt, args, isPlain, account, name = agent.name, attachments = [] } = request;
  const { sessions, log } = tools;
  const context = underAccount(tools.context, agent, account);
  const installation = await installationOf(tools, agent, request.program);
  if (!isFolder(folder)) throw new Error(`${folder} is not a folder.`);
  if (prompt !== undefined && !takesPrompt(agent, installation.path))
    throw new Error(`${agent.name} takes no opening prompt.`);
  const plan = await planLaunch(agent, installation, context, { prompt, args, isPlain, allowTools: false });
  writeLaunchFiles(plan);
  removeOldStarts(context.dataFolder);

  const script = path.join(startsFolder(context.dataFolder), `${newStamp()}.launch`);
  const environment = { ...account, ...plan.environment };
  const unset = account && agent.accountVariables;
  const launch = { ...plan, environment, unset, folder, extraPath: installation.extraPath };
  const earlier = new Set(sessions.all().map(({ id }) => id));
  const opened = await openAgentTerminal(name, launch, script, request);
  const shellPid = await opened.terminal.processId;
  if (shellPid === undefined) {
    opened.dispose();
    throw new Error(`${agent.name} did not start. The editor could not open a terminal.`);
  }
  const how = opened.terminal.shellIntegration
    ? 'through shell integration'
    : "as the terminal's own process";
  log.info(`Started ${agent.id} in shell ${shellPid}, ${how}.`);
  const session = awaitArrival(sessions, {
    agentName: agent.name,
    shellPid,
    earlier,
    whyGone: () => opened.whyGone,
    onSeen(seen) {
      new Attachments(seen.storage).add(attachments);
      if (plan.bringsBridge) seen.noteLaunchBridge();
    },
  });
  const stopWatching = (): void => opened.dispose();
  session.then(stopWatching, stopWatching);
  const seen = session.then(
    (arrived) => prompt !== undefined && promptSeen(arrived, prompt),
    () => false,
  );
  const notices = newsAmong(plan.notices, agent);
  return { shellPid, session, promptSeen: seen, connected: plan.connected, notices };
}
