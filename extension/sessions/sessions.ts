import { rmSync } from 'node:fs';
import {
  agentInForeground,
  familyOf,
  whyNotInteractive,
  type AgentProcess,
} from '../../bridge/common/agents/agent-process';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter } from '../../bridge/common/base/events';
import { coalesced } from '../../bridge/common/base/time';
import {
  findAlive,
  isInForeground,
  isShell,
  type ProcessTable,
} from '../../bridge/common/platform/processes';
import { identify, revoke } from '../../bridge/common/protocol/messages';
import { sessionIdOf } from '../../bridge/common/store/folders';
import { whyClosed, type Seat } from '../seats/seat';
import type { Bridge } from '../window/connections';
import { BridgeLink, type Placement } from './bridge-link';
import { Ownership } from './ownership';
import { Session } from './session';

const OWNED_ELSEWHERE = 'A newer window has its terminal.';
const ENDED = 'Its agent has ended.';

export interface SessionsOptions {
  readonly windowPid: number;
  readonly dataFolder: string;
  readonly log: Log;
  readonly catalog: () => Catalog;
  readonly openTable: () => ProcessTable;
  /** `taken` has the `rootPid` of each seat that an agent was last seen to hold. */
  readonly seats: (table: ProcessTable, taken: ReadonlySet<number>) => Promise<readonly Seat[]>;
}

export interface Departure {
  readonly session: Session;
  /** False when the agent lives on, as when its terminal has moved to another window. */
  readonly ended: boolean;
}

/** This window's sessions: the map from shell PIDs to agents and their bridges. */
export class Sessions {
  private readonly added = new Emitter<Session>();
  private readonly removed = new Emitter<Departure>();
  private readonly changed = new Emitter<void>();
  readonly onAdd = this.added.event;
  /** Fires while the session's storage is still there. */
  readonly onRemove = this.removed.event;
  readonly onChange = this.changed.event;
  /** Brings the sessions in line with the terminals, the bridges and the process table. */
  readonly refresh = coalesced(() => this.reconcile());
  private readonly byId = new Map<string, Session>();
  private readonly links = new Map<Bridge, BridgeLink>();
  private readonly ownership: Ownership;
  private seats: ReadonlyMap<number, Seat> = new Map();
  private appearance = '';
  private lastFault?: string;
  private disposed = false;

  constructor(private readonly options: SessionsOptions) {
    this.ownership = new Ownership(options.windowPid);
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  /** The bridge's session. Throws the reason if it has none, so an unclaimed bridge learns nothing more. */
  ofBridge(bridge: Bridge): Session {
    const link = this.links.get(bridge);
    if (link?.session) return link.session;
    throw new Error(`This window has not claimed the bridge. ${link?.reason ?? ''}`.trim());
  }

  unlinked(): BridgeLink[] {
    return [...this.links.values()].filter(({ reason }) => reason !== undefined);
  }

  /** The seat that a process with these ancestors, nearest first, runs in. */
  seatAmong(ancestors: readonly number[]): Seat | undefined {
    return ancestors.map((pid) => this.seats.get(pid)).find((seat) => seat !== undefined);
  }

  /** Why an agent that the user can see in one of the window's terminals may be no session. */
  whyOutOfReach(): string | undefined {
    return [...this.seats.values()].map(whyClosed).find((reason) => reason !== undefined);
  }

  /** Whether this window still serves the session, checked now. */
  owns(session: Session): boolean {
    return !this.disposed && this.byId.get(session.id) === session && this.ownership.hold(session);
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
    void bridge.peer.closed.then(() => {
      this.links.delete(bridge);
      link.session?.bridges.delete(bridge);
      this.refreshSoon();
    });
    this.refreshSoon();
  }

  /** For callers that do not wait. A fault goes to the log, once. */
  refreshSoon(afterwards?: () => void): void {
    this.refresh()
      .then(afterwards)
      .catch((error: unknown) => {
        const fault = messageOf(error);
        if (this.lastFault !== fault) this.options.log.error(`Cannot list sessions. ${fault}`);
        this.lastFault = fault;
      });
  }

  /** Also looks for workers that agents' launchers have started since they were found. */
  async refreshFamilies(): Promise<void> {
    await this.refresh();
    const table = this.options.openTable();
    for (const session of this.all()) await this.updateFamily(table, session);
  }

  /** `salvage` gets each session's storage before it is deleted. */
  async removeEndedSessions(salvage: (storage: string) => void): Promise<void> {
    const { dataFolder, openTable } = this.options;
    if (!this.disposed) await this.ownership.removeEndedSessions(dataFolder, openTable(), salvage);
  }

  /** Leaves the sessions' storage as it is, for the window that comes next. */
  dispose(): void {
    this.disposed = true;
  }

  private async reconcile(): Promise<void> {
    if (this.disposed) return;
    const table = this.options.openTable();
    const catalog = this.options.catalog();
    // A bridge that greets from here on may be younger than the table; its own refresh follows.
    const links = [...this.links.values()];
    const taken = new Set(this.all().flatMap(({ inForeground, seat }) => (inForeground ? seat.rootPid : [])));
    const seats = new Map((await this.options.seats(table, taken)).map((seat) => [seat.rootPid, seat]));
    this.seats = seats;

    const occupied = await this.reviewSessions(table, seats);
    for (const seat of seats.values()) if (!occupied.has(seat)) await this.detect(table, catalog, seat);

    const placed = new Map<BridgeLink, Placement>();
    for (const link of links) placed.set(link, await link.place(table, catalog, seats));
    const agentPids = new Set([...placed.values()].flatMap((at) => ('agent' in at ? at.agent.root.pid : [])));
    for (const [link, placement] of placed) {
      const reason = 'reason' in placement ? placement.reason : link.whyNested(agentPids);
      if (reason !== undefined) link.release(reason);
      else if ('agent' in placement) await this.link(table, link, placement);
    }

    for (const session of this.byId.values()) {
      // Only its bridge shows that a program outside the catalog is an agent.
      if (session.isConnected || session.definition) continue;
      const ended = !(await findAlive(table, session.process.root));
      this.remove(session, ended ? ENDED : 'Its bridge has gone.', ended);
    }
    this.announceChanges();
  }

  /** Drops the sessions that are over or no longer ours. Gives the seats whose foreground is a session. */
  private async reviewSessions(table: ProcessTable, seats: ReadonlyMap<number, Seat>): Promise<Set<Seat>> {
    const occupied = new Set<Seat>();
    for (const session of this.byId.values()) {
      const agent = await findAlive(table, session.process.root);
      const seat = seats.get(session.seat.rootPid);
      if (seat) session.seat = seat;
      if (!agent || isShell(agent.name)) this.remove(session, ENDED, true);
      else if (!seat) this.remove(session, 'Its terminal has left this window.', false);
      else if (!this.ownership.keep(session)) this.remove(session, OWNED_ELSEWHERE, false);
      else {
        session.inForeground = !table.knowsForeground || isInForeground(agent);
        if (session.inForeground) occupied.add(seat);
        session.observeProcessFolder(await table.workingFolder(session.workerPid));
      }
    }
    return occupied;
  }

  private async detect(table: ProcessTable, catalog: Catalog, seat: Seat): Promise<void> {
    const shell = await table.get(seat.rootPid);
    const agent = shell && (await agentInForeground(table, catalog, shell));
    if (!agent || this.byId.has(sessionIdOf(agent.root))) return;
    if ((await whyNotInteractive(table, agent, shell)) !== undefined) return;
    await this.adopt(table, agent, seat, 'a known agent is in the foreground');
  }

  private async link(
    table: ProcessTable,
    link: BridgeLink,
    at: { seat: Seat; agent: AgentProcess },
  ): Promise<void> {
    const known = this.byId.get(sessionIdOf(at.agent.root));
    const alive = known ?? (await findAlive(table, at.agent.root));
    const session = known ?? (alive && (await this.adopt(table, at.agent, at.seat, 'its bridge greeted')));
    if (!session) {
      link.release(alive ? OWNED_ELSEWHERE : ENDED);
      return;
    }
    if (known && link.session !== session) await this.updateFamily(table, session);
    if (session.folder === '') session.observeReportedFolder(link.bridge.hello.cwd ?? '');
    if (this.links.has(link.bridge)) link.claim(session);
  }

  private async updateFamily(table: ProcessTable, session: Session): Promise<void> {
    session.family = await familyOf(table, this.options.catalog(), session.process);
    session.observeProcessFolder(await table.workingFolder(session.workerPid));
  }

  private async adopt(
    table: ProcessTable,
    agent: AgentProcess,
    seat: Seat,
    why: string,
  ): Promise<Session | undefined> {
    const session = new Session(agent, [agent.root], seat, this.options.dataFolder);
    if (!this.ownership.hold(session)) return undefined;
    await this.updateFamily(table, session);
    this.byId.set(session.id, session);
    this.options.log.info(`Session ${String(session)} added: ${why}.`);
    this.added.fire(session);
    return session;
  }

  private remove(session: Session, reason: string, ended: boolean): void {
    this.byId.delete(session.id);
    for (const bridge of session.bridges) this.links.get(bridge)?.release(reason);
    this.options.log.info(`Session ${String(session)} removed. ${reason}`);
    this.removed.fire({ session, ended });
    if (ended) rmSync(session.storage, { recursive: true, force: true });
    else this.ownership.letGo(session);
  }

  private announceChanges(): void {
    const appearance = JSON.stringify([
      this.all().map((row) => [
        row.id,
        row.agent,
        row.folder,
        row.isConnected,
        row.inForeground,
        row.name,
        row.seat.pane,
      ]),
      this.unlinked().map(({ pid, reason }) => [pid, reason]),
    ]);
    if (appearance === this.appearance) return;
    this.appearance = appearance;
    this.changed.fire();
  }
}
