import * as z from 'zod/mini';
import { messageOf } from '../../bridge/common/base/errors';
import {
  findAlive,
  multiplexerInForeground,
  type ProcessInfo,
  type ProcessTable,
} from '../../bridge/common/platform/processes';
import { StoredFormat } from '../../bridge/common/store/formats';
import {
  knownPaneSchema,
  seatOfPane,
  seatOfTerminal,
  type EditorTerminal,
  type KnownPane,
  type PaneSurroundings,
  type Seat,
  type Viewer,
} from './seat';
import { TmuxServers } from './tmux-servers';

const panesFormat = new StoredFormat(1, z.object({ panes: z.array(knownPaneSchema) }));

export interface SeatFinderOptions extends PaneSurroundings {
  readonly terminals: () => readonly EditorTerminal[];
  /** Keeps detached panes through a reload. */
  readonly panesFile: string;
}

/** Finds a window's seats: its terminals, and the panes of each tmux session that one has been attached to. */
export class SeatFinder {
  private readonly servers: TmuxServers;
  private panes?: KnownPane[];

  constructor(private readonly options: SeatFinderOptions) {
    this.servers = new TmuxServers(options.log);
  }

  /** Whether there is anywhere for an agent to be. */
  get hasSeats(): boolean {
    return this.options.terminals().length > 0 || this.knownPanes().length > 0;
  }

  /** `taken` has the first processes of the seats that an agent holds, where no multiplexer is looked for. */
  async find(table: ProcessTable, taken: ReadonlySet<number>): Promise<Seat[]> {
    const seats: Seat[] = [];
    const clients = new Map<ProcessInfo, EditorTerminal>();
    for (const terminal of this.options.terminals()) {
      const { shellPid } = terminal;
      const found = taken.has(shellPid) ? undefined : await multiplexerInForeground(table, shellPid);
      if (found?.kind === 'tmux') clients.set(found.client, terminal);
      seats.push(seatOfTerminal(terminal, found?.kind));
    }
    const attached = await this.servers.survey(table, [...clients.keys()]);
    const viewers = [...clients]
      .flatMap(([{ pid }, terminal]) => {
        const found = attached.get(pid);
        return found ? { ...found, terminal } : [];
      })
      .sort((first, second) => second.client.attachedAt - first.client.attachedAt);
    this.remember(await this.livePanes(table, viewers));
    return [...seats, ...this.knownPanes().map((pane) => seatOfPane(pane, viewers, this.options))];
  }

  private async livePanes(table: ProcessTable, viewers: readonly Viewer[]): Promise<KnownPane[]> {
    const panes = new Map<number, KnownPane>();
    for (const pane of this.knownPanes()) if (await findAlive(table, pane)) panes.set(pane.pid, pane);
    for (const { server, client, listing, terminal } of viewers.toReversed()) {
      const { shellPid, name, since } = terminal;
      for (const { id, pid, label, sessionId } of listing.panes) {
        const root = sessionId === client.sessionId ? await table.get(pid) : undefined;
        // A server in another PID namespace names processes that are not its own here.
        if (root?.parentPid !== listing.serverPid) continue;
        panes.set(pid, {
          ...{ server, id, pid, startTime: root.startTime, label },
          terminal: { shellPid, name, since },
          since: Math.max(since, client.attachedAt),
        });
      }
    }
    return [...panes.values()];
  }

  private knownPanes(): KnownPane[] {
    return (this.panes ??= panesFormat.read(this.options.panesFile)?.panes ?? []);
  }

  private remember(panes: KnownPane[]): void {
    if (JSON.stringify(panes) === JSON.stringify(this.knownPanes())) return;
    this.panes = panes;
    try {
      panesFormat.write(this.options.panesFile, { panes });
    } catch (error) {
      this.options.log.warn(`Detached tmux panes will be forgotten at a reload. ${messageOf(error)}`);
    }
  }
}
