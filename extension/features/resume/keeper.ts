import path from 'node:path';
import { messageOf } from '../../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../../bridge/common/base/events';
import { coalesced, systemClock, type Clock } from '../../../bridge/common/base/time';
import { openProcessTable, openTableFor } from '../../../bridge/common/platform/system';
import { identityOf, isRunning } from '../../../bridge/common/store/folders';
import { sharesConversation, type Resumable } from '../../../bridge/common/store/resumable';
import { HeldAsks } from '../../asks/held-asks';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { keepBelongings } from './belongings';
import { Follower, type FollowerParts } from './follower';

/** The editor's word on how a command or a terminal ended comes this close to the session's end, or is not about it. */
const EXIT_WINDOW_MS = 10_000;
/** A killed session that the user has left in the view for this long no longer counts as one that was running. */
const KILLED_LIFETIME_MS = 5 * 60 * 1000;
const INTERRUPT_EXIT_CODE = 130;

export interface EndedSession extends Resumable {
  readonly queued: number;
}

export interface KeeperParts extends FollowerParts {
  readonly sessions: Pick<Sessions, 'follow' | 'onClearing'>;
}

/** What is known of the last ending in one terminal. */
interface Ending {
  readonly at: number;
  readonly id?: string;
  readonly fate?: Resumable['fate'];
}

/** Keeps a record of each of the window's sessions, and of whether the user ended it. */
export class Keeper implements Disposable {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  /** This workspace's, latest first, as of the last `refresh`. */
  ended: readonly EndedSession[] = [];
  readonly refresh = coalesced(() => this.reread());
  private readonly followers = new Map<Session, Follower>();
  private readonly endings = new Map<number, Ending>();
  private readonly doomed = new WeakSet<Session>();
  private readonly owned = new Disposables();
  private readonly clock: Clock;

  constructor(private readonly parts: KeeperParts) {
    const { sessions, store } = parts;
    this.clock = parts.clock ?? systemClock;
    this.owned.add(sessions.follow((session) => this.follow(session)));
    this.owned.add(
      sessions.onClearing((storage) => {
        this.guarded(() => keepBelongings(storage, store.folderOf(path.basename(storage))));
        this.refreshSoon();
      }),
    );
  }

  /** Undefined for a program outside the catalog, which nothing here can start. */
  followerOf(session: Session): Follower | undefined {
    return this.followers.get(session);
  }

  /** The user has asked for the session's end, so the signal that brings it about is no accident. */
  expectEnd(session: Session): Disposable {
    this.doomed.add(session);
    return { dispose: () => this.doomed.delete(session) };
  }

  /** A command has ended in a terminal, or its own process has. With no code, the user has closed it. */
  hearExit(shellPid: number, exitCode?: number): void {
    // A kill and then a closed terminal is how people get rid of an agent that hangs.
    for (const { id, shell, fate } of exitCode === undefined ? this.parts.store.all() : [])
      if (fate === 'killed' && identityOf(shell ?? '')?.pid === shellPid) this.dismiss(id);
    const isSignal = exitCode !== undefined && exitCode > 128 && exitCode !== INTERRUPT_EXIT_CODE;
    const fate = isSignal ? 'killed' : 'closed';
    const { id, fate: known } = this.endingIn(shellPid) ?? {};
    const hasSession = [...this.followers.keys()].some(({ seat }) => seat.terminal.shellPid === shellPid);
    if (hasSession) this.endings.set(shellPid, { at: this.clock.elapsed(), fate });
    else if (id !== undefined && !known) {
      this.endings.delete(shellPid);
      this.settle(id, fate);
    }
  }

  /**
   * Those that were running when the workspace was last open, until they are `dismiss`ed. One is sure if the user
   * cannot have quit it while no window was looking, and it would come back as it was.
   */
  async interrupted(): Promise<{ session: Resumable; isSure: boolean }[]> {
    await this.refresh();
    const interrupted = [];
    for (const session of this.ended.filter(({ fate }) => fate !== 'closed').toReversed()) {
      const wasUnwatched =
        session.isInPane || (await isRunning(openProcessTable(), session.shell, session.seenAt));
      const isWhole = session.droppedOptions.length === 0;
      interrupted.push({ session, isSure: isWhole && (session.fate === 'killed' || !wasUnwatched) });
    }
    return interrupted;
  }

  /** From now on it is only listed. */
  dismiss(id: string): void {
    this.settle(id, 'closed');
  }

  /** Also forgets the earlier runs of its conversation, which would take its place in the list. */
  async forget(session: Resumable): Promise<void> {
    const { store } = this.parts;
    store.remove(session.id);
    for (const run of store.all().filter((other) => sharesConversation(other, session)))
      if (run.seenAt < session.seenAt && !(await isRunning(openProcessTable(), run.id, run.seenAt)))
        store.remove(run.id);
    await this.refresh();
  }

  /** Has the rows drawn again. */
  announce(): void {
    this.changed.fire();
  }

  refreshSoon(): void {
    this.refresh().catch((error: unknown) => this.logFault(error));
  }

  dispose(): void {
    this.owned.dispose();
  }

  private follow(session: Session): Disposable {
    const begin = (): void => {
      const { definition } = session;
      if (!definition || this.followers.has(session)) return;
      this.followers.set(session, new Follower(session, definition, this.parts));
    };
    this.endings.delete(session.seat.terminal.shellPid);
    begin();
    // A bridge can name the agent later.
    return new Disposables(session.onChange(begin), { dispose: () => this.leave(session) });
  }

  private leave(session: Session): void {
    const follower = this.followers.get(session);
    this.followers.delete(session);
    // Another window has the record now.
    if (session.departure === 'ownedElsewhere') follower?.dispose();
    // The window itself is closing.
    else if (session.departure === undefined) follower?.finish('running');
    else if (follower) this.conclude(session, follower).catch((error: unknown) => this.logFault(error));
  }

  private async conclude(session: Session, follower: Follower): Promise<void> {
    const { store } = this.parts;
    const { id, seat, hasEnded } = session;
    const isSettled = this.doomed.has(session) || session.successor !== undefined || seat.pane !== undefined;
    const fate = isSettled ? 'closed' : this.endingIn(seat.terminal.shellPid)?.fate;
    follower.finish(fate ?? 'running');
    if (hasEnded) this.guarded(() => keepBelongings(session.storage, store.folderOf(id)));
    if (fate) this.settle(id, fate);
    else {
      this.endings.set(seat.terminal.shellPid, { at: this.clock.elapsed(), id });
      // An agent that leaves its shell behind was quit, unless an exit code says otherwise.
      const leftShell = hasEnded && (await isRunning(openProcessTable(), follower.record.shell));
      if (leftShell && store.read(id)?.fate === 'running') this.settle(id, 'closed');
    }
    await this.refresh();
  }

  private endingIn(shellPid: number): Ending | undefined {
    const ending = this.endings.get(shellPid);
    return ending && this.clock.elapsed() - ending.at < EXIT_WINDOW_MS ? ending : undefined;
  }

  private settle(id: string, fate: Resumable['fate']): void {
    this.guarded(() => this.parts.store.amend(id, { fate }));
    if (fate === 'killed') this.owned.add(this.clock.after(KILLED_LIFETIME_MS, () => this.dismiss(id)));
    this.refreshSoon();
  }

  private async reread(): Promise<void> {
    const { store, workspace } = this.parts;
    const table = await openTableFor(store.all().flatMap(({ id }) => identityOf(id)?.pid ?? []));
    const ended = (await store.ended(table))
      .filter((session) => session.workspace === workspace)
      .map((session) => ({ ...session, queued: new HeldAsks(store.folderOf(session.id)).count }));
    if (JSON.stringify(ended) === JSON.stringify(this.ended)) return;
    this.ended = ended;
    this.changed.fire();
  }

  private guarded(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.logFault(error);
    }
  }

  private logFault(error: unknown): void {
    this.parts.log.warn(`The list of ended sessions may be wrong. ${messageOf(error)}`);
  }
}
