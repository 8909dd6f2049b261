import * as vscode from 'vscode';
import { underAccount } from '../../../bridge/common/agents/account';
import { Disposables } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { until } from '../../../bridge/common/base/time';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { COST_OF_STOPPING, isHeldByDaemon, stopDaemon } from '../../../bridge/common/setup/daemon';
import { connectionOf } from '../../../bridge/common/setup/probe';
import { targetOf } from '../../../bridge/common/setup/target';
import { HeldAsks } from '../../asks/held-asks';
import type { Session } from '../../sessions/session';
import { endAgent } from '../replace/end-agent';
import { endByForce } from '../replace/replace-agent.ui';
import { tidyTerminal } from '../replace/tidy-terminal';
import { AgentTerminal } from '../start/agent-terminal.ui';
import { installationOf } from '../start/start-agent.ui';
import type { ResumeParts, Resumer } from './resume.ui';
import { isCommandOfShell } from './start-of-run';
import { wayToLaunch } from './way-back';
import { droppedOptionsNotice, whyNoWayBack } from './wording';

const FOR_LAST_OUTPUT = { withinMs: 2000, everyMs: 25 };

/** What the user would lose if the agent ended now. */
async function lossesOf({ tools, keeper }: ResumeParts, session: Session): Promise<string[]> {
  const { status, monitor, outbox } = session;
  // Hooks can tell of a whole turn while the screen still has its prompt in the box.
  await until(async () => {
    await session.catchUp();
    return monitor.screen.isCurrent || monitor.screen.unwatched !== undefined || status.isBusy;
  }, FOR_LAST_OUTPUT);
  const hasDraft =
    ['draft', 'shell'].includes(monitor.sight.kind) || outbox.unsent().some((ask) => 'why' in ask);
  const [agent, record] = [session.definition, keeper.followerOf(session)?.record];
  const place = agent && underAccount(tools.context, agent, record?.account);
  const mayGoOn =
    place && !session.isConnected && (await isHeldByDaemon(agent, place, record?.conversation?.id));
  const fateOfTurn = mayGoOn
    ? 'may go on in its shared background server unless you interrupt it first'
    : 'will be cut short';
  return [
    status.isBusy && `It is in the middle of a turn, which ${fateOfTurn}.`,
    !status.isBusy && status.state === 'unknown' && 'It may be in the middle of a turn.',
    status.verdict.backgroundWork && 'Its background tasks will end.',
    hasDraft && 'The text in its input box will be lost.',
  ].filter((loss) => loss !== false);
}

async function isAgreed(verb: string, { name }: Session, losses: readonly string[]): Promise<boolean> {
  if (losses.length === 0) return true;
  const options = { modal: true, detail: inert(losses.join(' '), 900) };
  return (await vscode.window.showWarningMessage(`${verb} “${inert(name)}”?`, options, verb)) !== undefined;
}

/** Gives false if the agent does not exit when told to, and the user lets it be. */
async function end({ tools, keeper }: ResumeParts, session: Session): Promise<boolean> {
  const { sessions } = tools;
  await sessions.refreshFamilies();
  if (!session.hasEnded && !session.isOwned()) throw new Error(`“${session.name}” has left this window.`);
  const expected = new Disposables(keeper.expectEnd(session), session.outbox.pause());
  try {
    if (!(await endAgent(openProcessTable, session.family, 'SIGTERM'))) {
      const message = `${inert(session.agentName)} did not exit when told to. End it by force?`;
      if (!(await vscode.window.showWarningMessage(message, { modal: true }, 'End It'))) return false;
      await endByForce(tools, session);
    }
    await sessions.refresh();
    await tidyTerminal(session);
    return true;
  } finally {
    expected.dispose();
  }
}

/** Ends the agent, and leaves its terminal. The conversation goes on the list of ended sessions. */
export async function stopSession(parts: ResumeParts, session: Session): Promise<'stopped' | 'cancelled'> {
  if (!(await isAgreed('Stop', session, await lossesOf(parts, session)))) return 'cancelled';
  await parts.keeper.followerOf(session)?.look();
  return (await end(parts, session)) ? 'stopped' : 'cancelled';
}

/** The session's terminal, if the agent is a plain command of its shell. That shell has the user's variables. */
async function terminalToReuse(session: Session): Promise<AgentTerminal | undefined> {
  const { shellPid } = session.seat.terminal;
  if (!(await isCommandOfShell(session, openProcessTable()).catch(() => false))) return undefined;
  for (const terminal of vscode.window.terminals.filter(({ shellIntegration }) => shellIntegration))
    if ((await terminal.processId) === shellPid) return new AgentTerminal(terminal, true);
  return undefined;
}

/** Ends the agent and starts it in the same conversation. All that can be checked is checked while it still runs. */
export async function restartSession(
  parts: ResumeParts,
  resumer: Resumer,
  session: Session,
): Promise<'restarted' | 'cancelled'> {
  const { tools, store, keeper } = parts;
  const [agent, follower] = [session.definition, keeper.followerOf(session)];
  if (!agent || !follower)
    throw new Error(
      `Socratic Shell does not know how to start ${session.agentName}. Add it to socraticShell.agents.`,
    );
  const plan = async () => {
    await follower.look();
    return wayToLaunch(follower.record, agent, { store, context: tools.context });
  };
  const planned = await plan();
  await installationOf(tools, agent, follower.record.program);
  if (planned.kind === 'folderGone') throw new Error(whyNoWayBack(follower.record, agent, planned));
  const target = targetOf(agent, tools.context, follower.record.account);
  // Only with the server gone does the conversation come back connected.
  const stopsDaemon =
    'args' in planned && planned.isInDaemon && (await connectionOf(agent, target.context)).hasDaemon;
  const losses = [
    ...(stopsDaemon ? [`${agent.name}’s shared background server will be stopped. ${COST_OF_STOPPING}`] : []),
    ...(await lossesOf(parts, session)),
    ...('args' in planned ? [] : ['Its conversation cannot be resumed, so it will start afresh.']),
    ...(planned.kind === 'picker'
      ? [`You will choose its conversation from the list in ${agent.name}.`]
      : []),
    ...(session.seat.pane ? ['It comes back in a new terminal, outside tmux.'] : []),
    ...droppedOptionsNotice(follower.record, agent),
  ];
  if (!(await isAgreed('Restart', session, losses))) return 'cancelled';

  if (stopsDaemon) await stopDaemon(target);
  // The dialog may have been open for long.
  const way = await plan();
  const record = { ...follower.record, droppedOptions: [] };
  const keep = store.folderOf(session.id);
  const claim = store.claim(session.id);
  if (!claim) throw new Error(`“${session.name}” is already being restarted.`);
  const vacated = await terminalToReuse(session);
  const held = new HeldAsks(keep);
  for (const queued of new HeldAsks(session.storage).list()) held.put(queued);
  const asks = session.outbox.withdraw();
  const giveBack = (): void => {
    if (session.hasLeft) {
      for (const ask of asks) tools.history.strand(ask, `${agent.name} did not come back from its restart.`);
      return;
    }
    for (const { id } of asks) held.take(id);
    session.outbox.carryOver(asks);
  };
  try {
    if (!(await end(parts, session))) {
      giveBack();
      return 'cancelled';
    }
    await resumer.launch(record, agent, 'args' in way ? way : { kind: 'fresh', args: record.options }, {
      vacated,
    });
    return 'restarted';
  } catch (error) {
    giveBack();
    throw error;
  } finally {
    claim.dispose();
    vacated?.dispose();
  }
}
