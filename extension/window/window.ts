import path from 'node:path';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { isTableCheap, openProcessTable } from '../../bridge/common/platform/system-table';
import { isInRawMode } from '../../bridge/common/platform/terminal-mode';
import type { SocketLocations } from '../../bridge/common/protocol/socket-folders';
import { Delivery } from '../asks/delivery';
import { AskHistory } from '../asks/history';
import { Asks } from '../asks/outbox';
import { Exchange } from '../features/messages/exchange';
import { Router } from '../routing/router';
import type { EditorTerminal, PaneSurroundings } from '../seats/seat';
import { SeatFinder } from '../seats/seat-finder';
import { Sessions } from '../sessions/sessions';
import { StatusBoard } from '../sessions/status-board';
import { Connections } from './connections';
import { Listener } from './listener';
import { serveListings } from './listing';
import { OtherWindows } from './other-windows';

/** No event says that an agent has started in a terminal without shell integration, or changed folder. */
const DETECTION_INTERVAL_MS = { cheap: 2000, costly: 15_000 };
/** A closed terminal's agent ends a moment after the window has lost it. */
const SALVAGE_DELAYS_MS = [1000, 5000, 30_000];

/** What the logic needs from the editor and the machine. */
export interface Surroundings {
  readonly windowPid: number;
  readonly locations: SocketLocations;
  readonly dataFolder: string;
  /** A folder for what belongs to this workspace. */
  readonly workspaceStorage: string;
  readonly log: Log;
  readonly catalog: () => Catalog;
  readonly terminals: () => readonly EditorTerminal[];
  readonly workspaceFolders: () => readonly string[];
  readonly enterAllowed: () => boolean;
  readonly isAttached: () => Promise<boolean>;
  readonly raiseWindow: () => void;
  readonly openTerminal?: PaneSurroundings['openTerminal'];
}

export interface Core {
  readonly listener: Listener;
  readonly connections: Connections;
  readonly sessions: Sessions;
  readonly router: Router;
  readonly board: StatusBoard;
  readonly asks: Asks;
  readonly exchange: Exchange;
  readonly otherWindows: OtherWindows;
  readonly catalog: () => Catalog;
  /** Clears away what earlier windows left: dead sockets, ended sessions, and records past the limit. */
  tidy(): Promise<void>;
  dispose(): void;
}

/** Joins the parts of one window that need no editor. Nothing listens until `listener.ensure()`. */
export function createCore(surroundings: Surroundings): Core {
  const { windowPid, locations, dataFolder, workspaceStorage, log, catalog, terminals } = surroundings;
  const { enterAllowed, isAttached, raiseWindow } = surroundings;
  const openTable = openProcessTable;

  const connections = new Connections(log);
  const listener = new Listener({
    locations,
    pid: windowPid,
    log,
    onConnection: (socket, secret) => connections.accept(socket, secret),
  });
  const finder = new SeatFinder({
    ...surroundings,
    panesFile: path.join(workspaceStorage, 'tmux-panes.json'),
  });
  const seats = finder.find.bind(finder);
  const sessions = new Sessions({ windowPid, dataFolder, log, catalog, openTable, seats });
  const choicesFile = path.join(workspaceStorage, 'choices.json');
  const router = new Router({ sessions, choicesFile, workspaceFolders: surroundings.workspaceFolders, log });
  const board = new StatusBoard({ sessions, dataFolder, catalog, openTable, log });
  const delivery = new Delivery({
    sessions,
    board,
    catalog,
    openTable,
    isInRawMode,
    enterAllowed,
    isAttached,
  });
  const history = new AskHistory(path.join(workspaceStorage, 'asks'));
  const asks = new Asks({ sessions, board, delivery, history, log });
  const exchange = new Exchange({ connections, sessions, board, asks });

  connections.onBridge((bridge) => {
    sessions.addBridge(bridge);
    board.serve(bridge);
  });
  connections.onCommand((peer) => serveListings(peer, { sessions, board, terminals, raiseWindow }));
  const removeEnded = (): Promise<void> =>
    sessions.removeEndedSessions((storage) => asks.salvage(storage, 'Its agent exited while it was held.'));
  const removeEndedSoon = (): void =>
    void removeEnded().catch((error: unknown) => log.warn(`An ended session is left. ${messageOf(error)}`));
  sessions.onRemove(({ ended }) => {
    if (!ended) for (const delay of SALVAGE_DELAYS_MS) setTimeout(removeEndedSoon, delay).unref();
  });
  const detection = setInterval(
    () => {
      if (finder.hasSeats) sessions.refreshSoon();
    },
    isTableCheap() ? DETECTION_INTERVAL_MS.cheap : DETECTION_INTERVAL_MS.costly,
  );

  return {
    listener,
    connections,
    sessions,
    router,
    board,
    asks,
    exchange,
    otherWindows: new OtherWindows(locations, windowPid),
    catalog,
    async tidy() {
      await Promise.all([listener.removeStaleSockets(), removeEnded()]);
      history.trim();
    },
    dispose() {
      clearInterval(detection);
      exchange.dispose();
      board.dispose();
      sessions.dispose();
      listener.dispose();
      connections.dispose();
    },
  };
}
