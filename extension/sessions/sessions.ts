import {
  agentInForeground,
  familyOf,
  whyNotInteractive,
  workingFolderOf,
  type AgentProcess,
  type Rejection,
} from '../../bridge/common/agents/agent-process';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf } from '../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { systemClock } from '../../bridge/common/base/time';
import { hasForeground, wrappersAround } from '../../bridge/common/platform/foreground';
import {
  findAlive,
  glanceAt,
  isShell,
  type ProcessInfo,
  type ProcessTable,
} from '../../bridge/common/platform/processes';
import { openProcessTable, platform } from '../../bridge/common/platform/system';
import { identify, reportStatus, revoke } from '../../bridge/common/protocol/messages';
import { sessionFolder, sessionIdFor, sessionIdOf } from '../../bridge/common/store/folders';
import { isFileFault } from '../../bridge/common/store/write-faults';
import type { CommandOutput } from '../seats/command-output';
import { whyClosed, type Occupant, type Seat } from '../seats/seat';
import { BridgeLink, type Bridge, type Placement, type Unlinked } from './bridge-link';
import { HookInbox } from './hook-inbox';
import { Ownership, removeEndedSessions } from './ownership';
import { Refresher } from './refresher';
import { Session, type Departure, type SessionOptions, type SessionSnapshot } from './session';
import type { StorageFaults } from './storage-faults';

const DEPARTURES: Record<Departure, string> = {
  ended: 'Its agent has ended.',
  ownedElsewhere: 'A newer window has its terminal.',
  seatLeft: 'Its terminal has left this window.',
  bridgeGone: 'Its bridge has gone.',
};
/** After a command starts, its launcher takes a moment to become the agent. */
const DETECTION_DELAYS_MS = [100, 600, 1500];
/** A closed terminal's agent ends a moment after the window has lost it. */
const SALVAGE_DELAYS_MS = [1000, 5000, 30_000];

/** A process whose PID is in use by one that cannot be looked at is not yet given up. */
function stillAlive(table: ProcessTable, known: ProcessInfo): Promise<ProcessInfo | undefined> {
  return findAlive(table, known).catch(async (error: unknown) => {
    if (await table.glance?.get(known.pid)) return known;
    throw error;
  });
}

/** It goes into the log and Doctor's report, which people pass on. */
const stateOf = ({ agentName, nameWithoutTask }: Pick<Session, 'agentName' | 'nameWithoutTask'>): string =>
  `the state of ${agentName} in "${nameWithoutTask}"`;

export interface SessionsOptions extends Omit<SessionOptions, 'collectHooks' | 'onUnsaved' | 'siblings'> {
  readonly faults: StorageFaults;
  readonly windowPid: number;
  /** `taken` has the `rootPid` of each seat that an agent was last seen to hold. */
  readonly seats: (table: ProcessTable, taken: ReadonlySet<number>) => Promise<readonly Seat[]>;
}

/** This window's sessions: the map from shell PIDs to agents and their bridges. */
export class Sessions {
  private readonly added = new Emitter<Session>();
  private readonly changed = new Emitter<void>();
  /** A session has come, gone or changed, or the unlinked bridges have. */
  readonly onChange = this.changed.event;
  private readonly clearing = new Emitter<string>();
  /** The storage of a session that ended with no window looking is about to be cleared. */
  readonly onClearing = this.clearing.event;
  private readonly resumed = new Emitter<{ formerId: string; session: Session }>();
  /** A new run has taken up the conversation of one that has ended. */
  readonly onResume = this.resumed.event;
  private readonly restored = new Emitter<Session>();
  /** A session's storage was deleted or could not be written. Whoever keeps a file there writes it again. */
  readonly onRestore = this.restored.event;
  private readonly refresher = new Refresher({
    sessions: () => this.all(),
    seats: () => [...this.seats.values()],
    reconcile: (table) => this.reconcile(table),
  });
  /** Brings the sessions in line with the terminals, the bridges and the process table. */
  readonly refresh = this.refresher.refresh;
  readonly refreshForAsk = this.refresher.refreshForAsk;
  readonly refreshIfCheap = this.refresher.refreshIfCheap;
  private readonly byId = new Map<string, Session>();
  private readonly links = new Map<Bridge, BridgeLink>();
  private readonly hooks: HookInbox;
  private seats: ReadonlyMap<number, Seat> = new Map();
  private lastUnlinked = '[]';
  /** The last fault in the log, for each thing that can fail. */
  private readonly lastFaults = new WeakMap<object, string>();
  private isRestoreDue = false;
  /** Why the last refresh could not look at a new process. */
  private blindness?: string;
  private disposed = false;

  constructor(private readonly options: SessionsOptions) {
    this.hooks = new HookInbox(this, options);
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  snapshots(): SessionSnapshot[] {
    return this.all().map((session) => session.snapshot());
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  announceResume(formerId: string, session: Session): void {
    this.resumed.fire({ formerId, session });
  }

  /** Calls `start` for each session, now and later. What it gives is disposed of when that session leaves. */
  follow(start: (session: Session) => Disposable): Disposable {
    const followed = new Set<Disposable>();
    const begin = (session: Session): void => {
      const held = new Disposables(start(session), { dispose: () => followed.delete(held) });
      held.add(session.onLeave(() => held.dispose()));
      followed.add(held);
    };
    this.all().forEach(begin);
    return new Disposables(
      { dispose: () => followed.forEach((held) => held.dispose()) },
      this.added.event(begin),
    );
  }

  /** The bridge's session. Throws the reason if it has none, so an unclaimed bridge learns nothing more. */
  ofBridge(bridge: Bridge): Session {
    const link = this.links.get(bridge);
    if (link?.session) return link.session;
    throw new Error(`This window has not claimed the bridge. ${link?.rejection?.reason ?? ''}`.trim());
  }

  unlinked(): Unlinked[] {
    return [...this.links.values()].flatMap(({ pid, agentName, rejection }) =>
      rejection ? { pid, agentName, ...rejection } : [],
    );
  }

  /** The seat that a process with these ancestors, nearest first, runs in. */
  seatAmong(ancestors: readonly number[]): Seat | undefined {
    return ancestors.map((pid) => this.seats.get(pid)).find((seat) => seat !== undefined);
  }

  /** Why an agent that the user can see in one of the window's terminals may be no session. */
  whyOutOfReach(): string | undefined {
    return [...this.seats.values()].map(whyClosed).find((reason) => reason !== undefined) ?? this.blindness;
  }

  addBridge(bridge: Bridge): void {
    const link = new BridgeLink(bridge, this.options.log);
    if ([...this.links.values()].some((other) => other.pid === link.pid && other.bridge.peer.isOpen)) {
      bridge.peer.refuse(`Process ${link.pid} is connected already.`);
      return;
    }
    this.links.set(bridge, link);
    bridge.peer.onNotification(identify, ({ agentName }) => {
      link.identify(agentName);
      this.refreshSoon();
    });
    bridge.peer.onNotification(revoke, () => this.refreshSoon());
    bridge.peer.onRequest(reportStatus, ({ state, summary }) => {
      this.ofBridge(bridge).monitor.hearModel({ state, activity: summary });
      return {};
    });
    void bridge.peer.closed.then(() => {
      this.links.delete(bridge);
      link.session?.bridges.delete(bridge.peer);
      this.refreshSoon();
    });
    this.refreshSoon();
  }

  /** Call it when a terminal's shell starts a command, which may be an agent, or bring one's output back. */
  followCommand(output: CommandOutput): void {
    if (this.byId.size > 0) this.refreshSoon();
    const looks = DETECTION_DELAYS_MS.map((delay) => systemClock.after(delay, () => this.refreshSoon()));
    void output.ended.finally(() => {
      for (const look of looks) look.dispose();
      this.assignScreens();
    });
  }

  /** For callers that do not wait. A fault goes to the log, once. */
  refreshSoon(afterwards?: () => void): void {
    this.refresh()
      .then(afterwards)
      .catch((error: unknown) => this.logFault(messageOf(error)));
  }

  /** Puts back what the data folder lacks, for all sessions. */
  restoreSoon(): void {
    this.isRestoreDue = true;
    this.hooks.collectSoon();
    this.refreshSoon();
  }

  /** Also looks for workers that agents' launchers have started since they were found. */
  async refreshFamilies(): Promise<void> {
    await this.refresh();
    const table = openProcessTable({ isBroad: true, mayReuseListing: true, mayReuseFiles: true });
    for (const session of this.all())
      await this.updateFamily(table, session).catch((error: unknown) => this.noteFault(session, error));
  }

  /** Gives the user back the held asks of sessions that ended with no window looking. */
  async removeEnded(): Promise<void> {
    const { dataFolder, history } = this.options;
    if (this.disposed) return;
    await removeEndedSessions(dataFolder, openProcessTable(), (storage) => {
      this.clearing.fire(storage);
      history.salvageOwn(storage, 'Its agent exited while it was queued.');
    });
  }

  /** Leaves the sessions' storage as it is, for the window that comes next. */
  dispose(): void {
    this.disposed = true;
    this.hooks.dispose();
    for (const session of this.all()) this.contain(session, () => session.dispose());
  }

  private async reconcile(table: ProcessTable): Promise<void> {
    if (this.disposed) return;
    const catalog = this.options.catalog();
    // A bridge that greets from here on may be younger than the table; its own refresh follows.
    const links = [...this.links.values()];
    const taken = new Set(this.all().flatMap(({ inForeground, seat }) => (inForeground ? seat.rootPid : [])));
    const seats = new Map((await this.options.seats(table, taken)).map((seat) => [seat.rootPid, seat]));
    this.seats = seats;

    // A new agent can fail to be looked at or taken up. The sessions that are known must go on taking asks.
    let blindness: string | undefined;
    const excuse = (error: unknown): Rejection => {
      // Where one listing serves all, its failure says nothing about this agent or bridge.
      if (!isFileFault(error) && !table.glance && !table.isListingLast && !platform.isTableCheap())
        throw error;
      this.logFault((blindness = messageOf(error)));
      return { reason: blindness };
    };
    const occupied = await this.reviewSessions(table, seats);
    for (const seat of seats.values())
      if (!occupied.has(seat)) await this.detect(table, catalog, seat).catch(excuse);

    const placed = new Map<BridgeLink, Placement>();
    for (const link of links) placed.set(link, await link.place(table, catalog, seats).catch(excuse));
    const agentPids = new Set([...placed.values()].flatMap((at) => ('agent' in at ? at.agent.root.pid : [])));
    for (const [link, placement] of placed) {
      const rejection = 'reason' in placement ? placement : link.whyNested(agentPids);
      if (rejection) link.release(rejection);
      else if ('agent' in placement) await this.link(table, link, placement).catch(excuse);
    }
    this.blindness = blindness;

    for (const session of this.byId.values()) {
      // Only its bridge shows that a program outside the catalog is an agent.
      if (session.isConnected || session.definition) continue;
      this.remove(session, (await stillAlive(table, session.process.root)) ? 'bridgeGone' : 'ended');
    }
    this.assignScreens();
    for (const session of this.byId.values()) {
      this.contain(session, () => {
        session.monitor.findStatusFile(table);
        session.review();
      });
    }
    const unlinked = JSON.stringify(this.unlinked());
    if (unlinked !== this.lastUnlinked) this.changed.fire();
    this.lastUnlinked = unlinked;
  }

  private logFault(fault: string, session?: Session): void {
    const lead = session ? `Session ${String(session)} has a fault.` : 'Cannot list sessions.';
    if (this.lastFaults.get(session ?? this) !== fault) this.options.log.error(`${lead} ${fault}`);
    this.lastFaults.set(session ?? this, fault);
  }

  private noteFault(session: Session, error: unknown): void {
    if (isFileFault(error)) this.options.faults.report(stateOf(session), error);
    else this.logFault(messageOf(error), session);
  }

  /** One session's fault stays its own. */
  private contain(session: Session, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.noteFault(session, error);
    }
  }

  private sessionOf({ root }: AgentProcess): Session | undefined {
    return this.all().find(({ process }) => sessionIdOf(process.root) === sessionIdOf(root));
  }

  /** A seat's screen belongs to the latest session in its foreground. */
  private assignScreens(): void {
    if (this.disposed) return;
    const inFront = this.all().filter(({ inForeground }) => inForeground);
    const holders = [...new Map(inFront.map((session) => [session.seat.rootPid, session])).values()];
    // A screen has one reader, so a session that has left the foreground lets go of it first.
    for (const session of this.all())
      if (!holders.includes(session)) this.contain(session, () => session.monitor.watch(undefined));
    for (const session of holders)
      this.contain(session, () =>
        session.monitor.watch({ ...session.seat, occupant: this.occupantOf(session) }),
      );
  }

  private occupantOf(session: Session): Occupant {
    return {
      async hasSeat() {
        const table = openProcessTable();
        const agent = await findAlive(table, session.process.root);
        if (!agent || agent.suspended) return false;
        return (await hasForeground(table, agent, session.seat.rootPid)) && session.isOwned();
      },
      log: (predicate) => this.options.log.info(`The screen of ${String(session)} ${predicate}`),
    };
  }

  /** Drops the sessions that are over or no longer ours. Gives the seats whose foreground is a session. */
  private async reviewSessions(table: ProcessTable, seats: ReadonlyMap<number, Seat>): Promise<Set<Seat>> {
    const occupied = new Set<Seat>();
    const { isRestoreDue } = this;
    this.isRestoreDue = false;
    for (const session of this.byId.values()) {
      const agent = await stillAlive(table, session.process.root);
      const seat = seats.get(session.seat.rootPid);
      if (seat) session.seat = seat;
      if (!agent || isShell(agent.name)) this.remove(session, 'ended');
      else if (!seat) this.remove(session, 'seatLeft');
      else if (!session.ownership.keep(seat)) this.remove(session, 'ownedElsewhere');
      else {
        if (session.ownership.takeLoss() || isRestoreDue) this.contain(session, () => this.restore(session));
        await this.observe(table, session, agent).catch((error: unknown) => this.noteFault(session, error));
        if (session.inForeground) occupied.add(seat);
      }
    }
    return occupied;
  }

  private async observe(table: ProcessTable, session: Session, agent: ProcessInfo): Promise<void> {
    session.inForeground =
      !table.knowsForeground || (await hasForeground(table, agent, session.seat.rootPid));
    // A child that was caught between fork and exec looks like a worker, and its PID soon names a stranger.
    const workers = await Promise.all(session.family.slice(1).map((worker) => stillAlive(table, worker)));
    session.observeFamily([agent, ...workers.filter((worker) => worker !== undefined)]);
    // A launcher is often found before it has started its workers, and only a bridge would tell of that.
    if (!session.isConnected) await this.updateFamily(glanceAt(table), session);
    else session.observeProcessFolder(await workingFolderOf(table, session.process, session.workerPid));
  }

  private restore(session: Session): void {
    if (!session.isOwned() || !session.ownership.isRecorded) return;
    session.restore();
    this.restored.fire(session);
  }

  private async detect(table: ProcessTable, catalog: Catalog, seat: Seat): Promise<void> {
    const shell = await table.get(seat.rootPid);
    const agent = shell && (await agentInForeground(table, catalog, shell));
    if (!agent || this.sessionOf(agent)) return;
    if (await whyNotInteractive(table, agent, shell)) return;
    await this.adopt(table, agent, seat, 'a known agent is in the foreground');
  }

  private async link(
    table: ProcessTable,
    link: BridgeLink,
    at: { seat: Seat; agent: AgentProcess },
  ): Promise<void> {
    const known = this.sessionOf(at.agent);
    const alive = known ?? (await findAlive(table, at.agent.root));
    const session = known ?? (alive && (await this.adopt(table, at.agent, at.seat, 'its bridge greeted')));
    if (!session) {
      link.release({ reason: DEPARTURES[alive ? 'ownedElsewhere' : 'ended'] });
      return;
    }
    if (known && link.session !== session) await this.updateFamily(table, session);
    session.observeBridgeFolder(link.bridge.hello.cwd ?? '');
    if (this.links.has(link.bridge)) link.claim(session);
  }

  private async updateFamily(table: ProcessTable, session: Session): Promise<void> {
    session.observeFamily(await familyOf(table, this.options.catalog(), session.process));
    session.observeProcessFolder(await workingFolderOf(table, session.process, session.workerPid));
  }

  private async adopt(
    table: ProcessTable,
    agent: AgentProcess,
    seat: Seat,
    why: string,
  ): Promise<Session | undefined> {
    const { dataFolder, windowPid, catalog, log, faults } = this.options;
    const family = await familyOf(table, catalog(), agent);
    const folder = await workingFolderOf(table, agent, (family.at(-1) ?? agent.root).pid);
    const wrappers = await wrappersAround(table, agent.root, await table.get(seat.rootPid));
    const newcomer = { agentName: agent.definition?.name ?? 'an agent', nameWithoutTask: seat.name };
    const onUnsaved = (error: unknown): void =>
      faults.report(stateOf(this.sessionOf(agent) ?? newcomer), error);
    const storage = sessionFolder(dataFolder, sessionIdFor(dataFolder, agent.root));
    const ownership = new Ownership(storage, windowPid, onUnsaved);
    if (this.disposed || !ownership.hold(seat)) return undefined;
    const collectHooks = () => this.hooks.collect();
    const siblings = () => this.all();
    let session: Session;
    try {
      session = new Session(agent, seat, ownership, { ...this.options, collectHooks, onUnsaved, siblings });
    } catch (error) {
      onUnsaved(error);
      throw error;
    }
    session.observeFamily(family);
    session.wrappers = wrappers ?? [];
    session.observeProcessFolder(folder);
    this.byId.set(session.id, session);
    log.info(`Session ${String(session)} added: ${why}.`);
    session.onChange(() => this.changed.fire());
    this.added.fire(session);
    this.hooks.collectSoon();
    return session;
  }

  private remove(session: Session, departure: Departure): void {
    const { log } = this.options;
    const reason = DEPARTURES[departure];
    this.byId.delete(session.id);
    for (const link of this.links.values()) if (link.session === session) link.release({ reason });
    log.info(`Session ${String(session)} removed. ${reason}`);
    if (departure === 'ended') this.contain(session, () => session.end());
    else {
      session.departure = departure;
      this.contain(session, () => {
        session.dispose();
        session.ownership.letGo();
      });
      const salvage = (): void =>
        void this.removeEnded().catch((error: unknown) =>
          log.warn(`An ended session is left. ${messageOf(error)}`),
        );
      for (const delay of SALVAGE_DELAYS_MS) setTimeout(salvage, delay).unref();
    }
    this.changed.fire();
  }
}
