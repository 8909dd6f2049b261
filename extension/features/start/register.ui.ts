import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { systemClock } from '../../../bridge/common/base/time';
import { textAt } from '../../../bridge/common/base/values';
import { receiptPath } from '../../../bridge/common/setup/connect/receipt';
import { examineHere } from '../../../bridge/common/setup/doctor';
import { formatReport } from '../../../bridge/common/setup/doctor-report';
import { AgentProber, connectionOf } from '../../../bridge/common/setup/probe';
import { isSameTarget, targetOf } from '../../../bridge/common/setup/target';
import type { Session } from '../../sessions/session';
import { defaultAgentId, setDefaultAgent } from '../../ui/catalog-setting';
import { registerCommands, reporting, setContext } from '../../ui/editor';
import { offerToStopDaemon } from './after-connect.ui';
import type { AgentTools } from './agent-tools';
import { connect, connectAll, connectSession, disconnect, offerToConnect, offerUpdate } from './connect.ui';
import { showReadOnlyText } from './documents.ui';
import { removeAWorktree } from './folder-picker.ui';
import { pickAgent } from './pickers.ui';
import { startSession } from './start-session.ui';
import { takeOffer, withTargets } from './unconnected';
import { takeAgentsToUpdate } from './update-offer';

export const DOCTOR_DOCUMENT = '/Socratic Shell Doctor';

/** Keeps the look at agents' settings out of the window's start. */
const UPDATE_OFFER_DELAY_MS = 3000;
/** A new session's bridge may come from settings that Connect does not know, such as a project's. */
const CONNECT_OFFER_DELAY_MS = 3000;

async function offerToStopDaemons(tools: AgentTools): Promise<void> {
  const { catalog, sessions, context } = tools;
  const targets = [
    ...catalog.current.map((agent) => targetOf(agent, context)),
    ...(await withTargets(sessions.all(), context)).map(({ target }) => target),
  ].filter((target, index, all) => all.findIndex((other) => isSameTarget(other, target)) === index);
  for (const target of targets.filter(({ agent }) => agent.daemon))
    if ((await connectionOf(target.agent, target.context)).hasDaemon)
      offerToStopDaemon(tools, { target, isChanged: false });
}

async function showDoctor(tools: AgentTools): Promise<void> {
  const { catalog, prober } = tools;
  prober.forget();
  const progress = { location: vscode.ProgressLocation.Notification, title: 'Checking Socratic Shell…' };
  const report = await vscode.window.withProgress(progress, () => examineHere(catalog.loaded, prober));
  await showReadOnlyText(DOCTOR_DOCUMENT, formatReport(report));
  await offerToStopDaemons(tools);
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
  // A receipt may be that of a second account's folder.
  const canDisconnect = connected !== 'no' || existsSync(receiptPath(tools.context.dataFolder, id));
  const offered = [
    installation && { label: '$(play) Start Session…', run: () => startSession(tools, id) },
    canConnect && { label: '$(plug) Connect…', run: () => connect(tools, id) },
    canConnect &&
      canDisconnect && { label: '$(debug-disconnect) Disconnect…', run: () => disconnect(tools, id) },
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

function offerOnceToConnect(tools: AgentTools, session: Session): void {
  takeOffer(session, tools.catalog.current, tools.context).then(
    (targets) =>
      targets.length > 0 && reporting(() => offerToConnect(tools, session, targets))(undefined, undefined),
    (error: unknown) =>
      tools.log.warn(`No offer to connect ${String(session)} was made. ${messageOf(error)}`),
  );
}

/** The view's own menu passes the row that has the focus, so only a row with a Connect button counts. */
function connectArgument(tools: AgentTools, argument: unknown): unknown {
  const session = tools.sessions.get(textAt(argument, 'sessionId') ?? '');
  if (session?.canBeConnected) return connectSession(tools, session);
  return connect(tools, typeof argument === 'string' ? argument : undefined);
}

/** The commands that set agents up and start them. */
export function registerStart(tools: AgentTools): Disposable {
  // A menu or a view passes an object of its own, which means "no argument".
  const command = (run: (tools: AgentTools, id?: string) => unknown) =>
    reporting((argument) => run(tools, typeof argument === 'string' ? argument : undefined));
  const commands = registerCommands({
    showAgents: command(showAgents),
    connect: reporting((argument) => connectArgument(tools, argument)),
    connectAll: command(connectAll),
    disconnect: command(disconnect),
    startSession: command(startSession),
    removeWorktree: command(removeAWorktree),
    doctor: command(showDoctor),
  });
  return new Disposables(
    commands,
    systemClock.after(UPDATE_OFFER_DELAY_MS, () => offerAnyUpdate(tools)),
    tools.sessions.follow((session) => {
      void setContext('hasHadSession', true);
      return systemClock.after(CONNECT_OFFER_DELAY_MS, () => offerOnceToConnect(tools, session));
    }),
  );
}
