import * as vscode from 'vscode';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { isFolder } from '../../../bridge/common/base/files';
import { inert } from '../../../bridge/common/base/text';
import { openProcessTable } from '../../../bridge/common/platform/system';
import type { Resumable, ResumableStore } from '../../../bridge/common/store/resumable';
import type { Router } from '../../routing/router';
import type { Session } from '../../sessions/session';
import { reporting } from '../../ui/editor';
import { focusCommand } from '../../ui/row';
import type { Placement } from '../start/agent-terminal.ui';
import type { AgentTools } from '../start/agent-tools';
import { pickFolder } from '../start/folder-picker.ui';
import { startAgent } from '../start/start-agent.ui';
import { handOnBelongings } from './belongings';
import type { Keeper } from './keeper';
import { wayBack, wayToLaunch, type Way } from './way-back';
import { droppedOptionsNotice, nameOfEnded, pickerNotice, whyNoWayBack } from './wording';

export interface ResumeParts {
  readonly tools: AgentTools;
  readonly store: ResumableStore;
  readonly keeper: Keeper;
  readonly router: Pick<Router<Session>, 'renumber'>;
}

export type Launchable = Extract<Way, { args: unknown }>;

/** Starts sessions that have ended again. */
export class Resumer {
  /** A double click on a row asks twice. */
  private readonly underWay = new Map<string, Promise<'resumed' | 'failed'>>();

  constructor(private readonly parts: ResumeParts) {}

  isResuming(id: string): boolean {
    return this.underWay.has(id);
  }

  /** It asks nothing. What stands in the way is told in a notification, with the way on as its button. */
  resume(id: string, placement: Placement = {}): Promise<'resumed' | 'failed'> {
    const { keeper } = this.parts;
    const run =
      this.underWay.get(id) ??
      this.whileClaimed(id, (ended, agent) => this.resumeClaimed(ended, agent, placement)).finally(() => {
        this.underWay.delete(id);
        keeper.announce();
      });
    this.underWay.set(id, run);
    keeper.announce();
    return run;
  }

  /** The new run takes over the name, the queued asks and the remembered choices, and the old record goes. */
  async launch(
    ended: Resumable,
    agent: AgentDefinition,
    way: Launchable,
    placement: Placement,
  ): Promise<void> {
    const { tools, store, keeper, router } = this.parts;
    const { id, name, account, program, startFolder: folder } = ended;
    const started = await startAgent(tools, {
      ...placement,
      agent,
      folder,
      name,
      account,
      program,
      args: way.args,
      isPlain: way.isInDaemon,
    });
    const session = await started.session;
    const follower = keeper.followerOf(session);
    if (!follower) throw new Error(`${agent.name} exited as soon as it had started. Its terminal shows why.`);
    follower.inherit(
      way.kind === 'conversation' ? ended : { options: ended.options, hasWorked: way.kind === 'picker' },
    );
    if (ended.isRenamed) session.rename(name);
    if (ended.task !== undefined) session.inheritTask(ended.task);
    handOnBelongings(store.folderOf(id), session, tools.history);
    router.renumber(id, session.id);
    if (way.kind === 'conversation') tools.sessions.announceResume(id, session);
    await keeper.forget(ended);
    tools.log.info(`Session ${id} is back as ${String(session)}: ${way.kind}.`);
    const notices = [
      ...started.notices,
      way.kind === 'picker' ? pickerNotice(ended, agent) : [],
      droppedOptionsNotice(ended, agent),
    ];
    if (notices.flat().length > 0)
      void vscode.window.showInformationMessage(inert(notices.flat().join(' '), 900));
  }

  private async whileClaimed<T>(
    id: string,
    work: (ended: Resumable, agent: AgentDefinition) => Promise<T>,
  ): Promise<T> {
    const { store, tools } = this.parts;
    const ended = store.all().find((session) => session.id === id);
    if (!ended)
      throw new Error(
        `No ended session has the id ${JSON.stringify(id)}. It may have been resumed already. "socratic-shell sessions --ended" lists them.`,
      );
    const agent = tools.catalog.current.find((each) => each.id === ended.agent);
    if (!agent)
      throw new Error(`“${nameOfEnded(ended)}” cannot be resumed: ${ended.agent} is no known agent.`);
    const claim = store.claim(id);
    if (!claim) throw new Error(`“${nameOfEnded(ended, agent)}” is already being resumed.`);
    return work(ended, agent).finally(() => claim.dispose());
  }

  private async resumeClaimed(
    ended: Resumable,
    agent: AgentDefinition,
    placement: Placement,
    isSure = false,
  ) {
    const { tools, store } = this.parts;
    const parts = { store, context: tools.context };
    const found = await wayBack(ended, agent, parts, openProcessTable());
    const way = found.kind === 'mayBeRunning' && isSure ? await wayToLaunch(ended, agent, parts) : found;
    if (!('args' in way)) {
      void reporting(() => this.offerWayOn(ended, agent, way))(undefined, undefined);
      return 'failed';
    }
    await this.launch(ended, agent, way, placement);
    return 'resumed';
  }

  private async offerWayOn(
    ended: Resumable,
    agent: AgentDefinition,
    way: Exclude<Way, Launchable>,
  ): Promise<void> {
    const message = inert(whyNoWayBack(ended, agent, way), 600);
    if (way.kind === 'running') {
      const { sessionId } = way;
      const buttons = sessionId === undefined ? [] : ['Show Terminal'];
      if ((await vscode.window.showWarningMessage(message, ...buttons)) && sessionId !== undefined)
        await vscode.commands.executeCommand(focusCommand(sessionId).command, sessionId);
      return;
    }
    if (way.kind === 'mayBeRunning') {
      if (await vscode.window.showWarningMessage(message, 'Resume Anyway'))
        await this.whileClaimed(ended.id, () => this.resumeClaimed(ended, agent, {}, true));
      return;
    }
    const chosen = await vscode.window.showWarningMessage(message, 'Start Afresh', 'Forget It');
    if (chosen === 'Forget It') await this.parts.keeper.forget(ended);
    if (chosen !== 'Start Afresh') return;
    const hasFolder = isFolder(ended.startFolder);
    const startFolder = hasFolder
      ? ended.startFolder
      : await pickFolder(this.parts.tools, `Start ${inert(agent.name)}`);
    if (startFolder === undefined) return;
    // An option may name a path from the folder that has gone.
    const options = hasFolder ? ended.options : [];
    await this.whileClaimed(ended.id, () =>
      this.launch({ ...ended, startFolder, options }, agent, { kind: 'fresh', args: options }, {}),
    );
  }
}
