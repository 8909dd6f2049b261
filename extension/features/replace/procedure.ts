import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { isBusy } from '../../../bridge/common/base/constants';
import { sleep, type Clock } from '../../../bridge/common/base/time';
import type { ProcessTable } from '../../../bridge/common/platform/processes';
import { howToInstall } from '../../../bridge/common/setup/doctor';
import type { AgentStatus } from '../../../bridge/common/setup/probe';
import { Inbox, MAX_UNREAD_MESSAGES } from '../../../bridge/common/store/inbox';
import { newStamp, type Ask } from '../../asks/ask';
import type { AskHistory } from '../../asks/history';
import type { Router } from '../../routing/router';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { takesPrompt } from '../start/launch';
import { endAgent, stillRunning } from './end-agent';
import { draftHandOver, handOverAsk } from './hand-over';
import type { Replacement } from './replacements';
import { gatherWork, type WorkSources } from './work';

/** An agent with a bad key or no quota takes its prompt, and fails within moments. */
const PROBATION_MS = 2000;

export interface Newcomer {
  readonly session: Session;
  /** True once its prompt hook has seen the hand-over. */
  readonly promptSeen: Promise<boolean>;
}

/** What the procedure needs from the editor and the machine. A step gives undefined when the user cancels. */
export interface ReplacementSteps extends WorkSources {
  readonly chooseAgent: () => Promise<AgentDefinition | undefined>;
  readonly probe: (agent: AgentDefinition) => Promise<AgentStatus>;
  readonly editHandOver: (draft: string) => Promise<string | undefined>;
  /** `isSure` is false when the old agent's state does not show whether it is in a turn. */
  readonly mayInterrupt: (agent: AgentDefinition, isSure: boolean) => Promise<boolean>;
  readonly holdsSecret: (ask: Ask) => boolean;
  readonly start: (agent: AgentDefinition, folder: string, handOver: Ask) => Promise<Newcomer>;
  readonly openTable: () => ProcessTable;
  readonly clock?: Clock;
  readonly exitPatienceMs?: number;
}

export interface Parts {
  readonly sessions: Pick<Sessions, 'refresh' | 'refreshFamilies'>;
  readonly router: Router<Session>;
  readonly history: AskHistory;
}

/** `survived`: the new agent has taken over, and the old one has not ended. */
export type Ending = 'replaced' | 'survived' | 'cancelled';

/** Only what is sure counts against an agent: a probe that cannot tell blocks nothing. */
function whyUnfit({ agent, installation, signedIn }: AgentStatus): string | undefined {
  if (!installation) return `${agent.name} is not installed. ${howToInstall(agent)}`;
  if (signedIn === 'no') return `${agent.name} is not signed in. Start it, and sign in there first.`;
  if (takesPrompt(agent, installation.path)) return undefined;
  return `${agent.name} takes no opening prompt, so it cannot be given a hand-over.`;
}

/** The old agent's inbox is deleted when it ends. */
function copyUnreadMail(from: Session, to: Session): void {
  const inbox = new Inbox(to.storage);
  for (const mail of new Inbox(from.storage).peek())
    if (inbox.count < MAX_UNREAD_MESSAGES) inbox.add(newStamp(), mail);
  to.rereadMail();
}

/** One replacement from start to end. Until `takeOver`, nothing is done to the old agent. */
export class Procedure {
  private readonly old: Session;
  private mayInterrupt = false;

  constructor(
    private readonly parts: Parts,
    private readonly replacement: Replacement,
    private readonly steps: ReplacementSteps,
  ) {
    this.old = replacement.old;
  }

  /** Throws a sentence for the user when it fails. */
  async run(): Promise<Ending> {
    // An ask that the old agent got from here on would end with it.
    const pause = this.old.outbox.pause();
    try {
      const successor = await this.prepareSuccessor();
      return successor ? await this.takeOver(successor) : 'cancelled';
    } finally {
      pause.dispose();
    }
  }

  private async prepareSuccessor(): Promise<Session | undefined> {
    const { old, replacement, steps } = this;
    if (old.folder === '') throw new Error(`The folder of ${old.agentName} is not known.`);
    const agent = await replacement.unlessCancelled(steps.chooseAgent());
    if (!agent) return undefined;

    replacement.enter('checking', agent.name);
    const standing = await replacement.unlessCancelled(steps.probe(agent));
    if (!standing) return undefined;
    const obstacle = whyUnfit(standing);
    if (obstacle !== undefined) throw new Error(obstacle);

    const work = gatherWork(old, this.parts.history.list(), steps);
    const draft = await replacement.unlessCancelled(work.then(draftHandOver));
    if (draft === undefined) return undefined;
    replacement.enter('editing');
    const text = await replacement.unlessCancelled(steps.editHandOver(draft));
    if (text === undefined) return undefined;

    replacement.enter('starting');
    if (!(await this.isFreeToGo(agent))) return undefined;
    const handOver = handOverAsk(text, old.agentName);
    const newcomer = await replacement.unlessCancelled(steps.start(agent, old.folder, handOver));
    if (!newcomer) return undefined;

    replacement.enter('waiting');
    const ready = (await this.becomesReady(newcomer)) && (await this.isFreeToGo(agent));
    return ready ? newcomer.session : undefined;
  }

  /** Asks once, and only if the old agent may be in the middle of a turn that is getting anywhere. */
  private async isFreeToGo(agent: AgentDefinition): Promise<boolean> {
    if (!this.mayInterrupt && this.old.isOwned()) {
      await this.old.catchUp();
      const { isInTurn, state, verdict } = this.old.status;
      const isSure = isInTurn || isBusy(state);
      if (!verdict.trouble && (isSure || state === 'quiet' || state === 'unknown')) {
        if (!(await this.replacement.unlessCancelled(this.steps.mayInterrupt(agent, isSure)))) return false;
        this.mayInterrupt = true;
      }
    }
    return !this.replacement.isCancelled;
  }

  /** There is no time limit, since the user may be signing in. False when the user cancels. */
  private async becomesReady({ session, promptSeen }: Newcomer): Promise<boolean> {
    const { sessions } = this.parts;
    const { replacement } = this;
    const hook = { hasSeen: false };
    void promptSeen.then((seen) => (hook.hasSeen = seen));
    let wasSound = false;
    while (!replacement.isCancelled) {
      this.assertPresent(session);
      if (replacement.isApproved) return true;
      const { state, verdict } = session.status;
      // One that retries may be at the same limit as the old one.
      const failed = state === 'failed' || verdict.trouble !== undefined;
      // An agent can run its opening prompt behind its trust screen. A hook tells of the turn's own dialogs.
      const { kind } = session.monitor.sight;
      const isAskedByTurn = session.status.evidence.hook?.state === 'waiting';
      const mayShowMenu =
        kind === 'unwatched' || kind === 'noReader'
          ? session.definition?.promptsBeforeTrust === true
          : kind === 'dialog';
      const atFirstScreen = mayShowMenu && !isAskedByTurn;
      const isSound = hook.hasSeen && !failed && !atFirstScreen;
      if (isSound && wasSound) return true;
      wasSound = isSound;
      if (failed !== (replacement.stage === 'troubled')) replacement.enter(failed ? 'troubled' : 'waiting');
      await replacement.unlessCancelled(sleep(wasSound ? PROBATION_MS : PROBATION_MS / 10, this.steps.clock));
      await sessions.refresh();
    }
    return false;
  }

  private assertPresent(successor: Session): void {
    if (!successor.isOwned()) throw new Error(`${successor.agentName} exited before it had taken over.`);
  }

  private async takeOver(successor: Session): Promise<Ending> {
    const { old, replacement, steps } = this;
    const { sessions, router } = this.parts;
    await sessions.refreshFamilies();
    const isHere = old.isOwned();
    if (!isHere && (await stillRunning(steps.openTable(), old.process.root)))
      throw new Error(`${old.agentName} has left this window.`);
    if (replacement.isCancelled) return 'cancelled';
    this.assertPresent(successor);

    // Nothing is awaited until the mark is set, so no ask can be routed or released in between.
    replacement.enter('retiring');
    router.transfer(old, successor);
    if (!isHere) return 'replaced';
    copyUnreadMail(old, successor);
    old.outbox.moveTo(successor.outbox, steps.holdsSecret);
    old.retireFor(successor.agentName);
    const ended = await endAgent(steps.openTable, old.family, 'SIGTERM', steps.exitPatienceMs);
    await sessions.refresh();
    return ended ? 'replaced' : 'survived';
  }
}
