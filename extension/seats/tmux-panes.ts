import * as z from 'zod/mini';
import { messageOf } from '../../bridge/common/base/errors';
import { oneLine } from '../../bridge/common/base/text';
import { findAlive, type ProcessInfo, type ProcessTable } from '../../bridge/common/platform/processes';
import { attachCommand, capturePane, openPane, showPane } from '../../bridge/common/platform/tmux';
import { StoredFormat } from '../../bridge/common/store/formats';
import type { Panes } from './multiplexer';
import { NotWritten, type EditorTerminal, type PaneSurroundings, type Seat } from './seat';
import { TmuxServers, type Attached } from './tmux-servers';

/** A tmux pane as it was when one of this window's terminals was last attached to its session. */
const knownPaneSchema = z.object({
  server: z.object({ program: z.string(), socket: z.string() }),
  id: z.string().check(z.regex(/^%\d+$/)),
  pid: z.int(),
  startTime: z.string(),
  label: z.string(),
  terminal: z.object({ shellPid: z.int(), name: z.string(), since: z.number() }),
  since: z.number(),
});
type KnownPane = z.infer<typeof knownPaneSchema>;

/** One of the editor's terminals, and the tmux client in it. */
interface Viewer extends Attached {
  readonly terminal: EditorTerminal;
}

function placeIn({ client, listing }: Viewer, { id, pid }: KnownPane) {
  return listing.panes.find(
    (pane) => pane.id === id && pane.pid === pid && pane.sessionId === client.sessionId,
  );
}

/** `viewers` are all of the window's terminals that run tmux, the latest first. */
function seatOfPane(pane: KnownPane, viewers: readonly Viewer[], around: PaneSurroundings): Seat {
  const { server } = pane;
  const attached = viewers.filter((viewer) => placeIn(viewer, pane));
  const showing = attached.filter((viewer) => placeIn(viewer, pane)?.isActive);
  const isDetached = attached.length === 0;
  const label = oneLine(pane.label, 80);
  const warn = (error: unknown): void =>
    around.log.warn(`Pane ${label} cannot be shown. ${messageOf(error)}`);

  async function focus(): Promise<void> {
    // A terminal that has switched to another tmux session can switch back.
    const former = viewers.find(
      (viewer) =>
        viewer.terminal.shellPid === pane.terminal.shellPid && viewer.server.socket === server.socket,
    );
    const viewer = attached.find(({ terminal }) => terminal.isActive) ?? attached[0] ?? former;
    if (!viewer) {
      around.openTerminal?.('tmux', attachCommand(server, pane));
      return;
    }
    await showPane(server, viewer.client, placeIn(viewer, pane) ?? pane);
    viewer.terminal.focus();
  }

  return {
    terminal: pane.terminal,
    rootPid: pane.pid,
    name: isDetached ? `${label} (detached)` : `${pane.terminal.name} ${label}`,
    // Halved, it is earlier than any attach, and still later than that of a window that had the pane before.
    since: isDetached ? pane.since / 2 : pane.since,
    pane: { isShown: showing.length > 0 },
    capture: () => capturePane(server, pane),
    isInFront: () => showing.some(({ terminal }) => terminal.isActive),
    async write(text, isSafe) {
      const write = await openPane(server, pane);
      if (!(await isSafe())) return false;
      const mayHaveGone = await write(text).catch((error: unknown) => {
        around.log.warn(`tmux did not say whether pane ${label} took the text. ${messageOf(error)}`);
        return true;
      });
      if (mayHaveGone) return true;
      throw new NotWritten('Its tmux pane has closed or is stuck in a mode, or its input is switched off.');
    },
    focus: () => focus().catch(warn),
  };
}

const panesFormat = new StoredFormat(1, z.object({ panes: z.array(knownPaneSchema) }));

export interface TmuxPanesOptions extends PaneSurroundings {
  /** Keeps detached panes through a reload. */
  readonly panesFile: string;
}

/** The panes of each tmux session that one of the window's terminals has been attached to. */
export class TmuxPanes implements Panes {
  readonly kind = 'tmux';
  private readonly servers: TmuxServers;
  private panes?: KnownPane[];

  constructor(private readonly options: TmuxPanesOptions) {
    this.servers = new TmuxServers(options.log);
  }

  get hasSeats(): boolean {
    return this.knownPanes().length > 0;
  }

  async find(table: ProcessTable, clients: ReadonlyMap<ProcessInfo, EditorTerminal>): Promise<Seat[]> {
    const attached = await this.servers.survey(table, [...clients.keys()]);
    const viewers = [...clients]
      .flatMap(([{ pid }, terminal]) => {
        const found = attached.get(pid);
        return found ? { ...found, terminal } : [];
      })
      .sort((first, second) => second.client.attachedAt - first.client.attachedAt);
    this.remember(await this.livePanes(table, viewers));
    return this.knownPanes().map((pane) => seatOfPane(pane, viewers, this.options));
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
