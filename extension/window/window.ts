import path from 'node:path';
import type { Catalog } from '../../bridge/common/agents/catalog';
import type { Log } from '../../bridge/common/base/errors';
import { Disposables } from '../../bridge/common/base/events';
import { every } from '../../bridge/common/base/time';
import { platform } from '../../bridge/common/platform/system';
import type { SocketLocations } from '../../bridge/common/protocol/socket-folders';
import { AskHistory } from '../asks/history';
import type { ChannelOwner } from '../channels/channel';
import { SocketChannel } from '../channels/socket-channel';
import { Router } from '../routing/router';
import type { EditorTerminal, PaneSurroundings } from '../seats/seat';
import { SeatFinder } from '../seats/seat-finder';
import { Sessions } from '../sessions/sessions';
import { StorageFaults } from '../sessions/storage-faults';
import { Connections } from './connections';
import { DataFolder } from './data-folder';
import { Listener } from './listener';
import { OtherWindows, serveListings } from './other-windows';
import { ReturningSessions } from './returning-sessions';
import { StandIns } from './stand-ins';

/** No event says that an agent has started in a terminal without shell integration, or changed folder. */
const DETECTION_INTERVAL_MS = { cheap: 2000, costly: 15_000 };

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

/**
 * Joins the parts of one window that need no editor. The entry file hands each feature the few that it needs.
 * Nothing listens until `listener.ensure()`.
 */
export function assembleWindow(surroundings: Surroundings) {
  const { windowPid, locations, workspaceStorage, workspaceFolders, log, terminals, raiseWindow } =
    surroundings;
  const inWorkspace = (name: string): string => path.join(workspaceStorage, name);

  const connections = new Connections(log);
  const listener = new Listener({
    locations,
    pid: windowPid,
    log,
    onConnection: (socket, secret) => connections.accept(socket, secret),
  });
  const finder = new SeatFinder({ ...surroundings, panesFile: inWorkspace('tmux-panes.json') });
  const history = new AskHistory(inWorkspace('asks'), log, workspaceFolders);
  const openChannel = (owner: ChannelOwner) => new SocketChannel(owner, log);
  const faults = new StorageFaults(surroundings.dataFolder, log);
  const data = new DataFolder(surroundings.dataFolder, faults);
  const sessions = new Sessions({
    ...surroundings,
    history,
    faults,
    openChannel,
    seats: finder.find.bind(finder),
  });
  const router = new Router({ sessions, choicesFile: inWorkspace('choices.json'), workspaceFolders, log });
  const returning = new ReturningSessions(sessions, inWorkspace('sessions.json'));
  const standIns = new StandIns({ ...surroundings, faults, openChannel });

  connections.onBridge((bridge) => standIns.take(bridge) || sessions.addBridge(bridge));
  connections.onCommand((peer) =>
    serveListings(peer, { sessions, returning, faults, terminals, raiseWindow }),
  );
  const detection = every(DETECTION_INTERVAL_MS[platform.isTableCheap() ? 'cheap' : 'costly'], () => {
    if (finder.hasSeats) sessions.refreshSoon();
  });
  const restore = (): void => {
    sessions.restoreSoon();
    // The fault is in the log, and the listener keeps trying.
    listener.ensure().catch(() => undefined);
  };
  faults.onWritable(restore);
  data.onRemade(restore);
  const owned = new Disposables(faults, data, connections, listener, sessions, returning, detection);

  return {
    ...{ listener, connections, sessions, router, history, returning, standIns, faults, data },
    otherWindows: new OtherWindows(locations, windowPid),
    /** Clears away what earlier windows left: dead sockets, ended sessions, and records past the limit. */
    tidy: async (): Promise<void> => {
      await Promise.all([listener.removeStaleSockets(), sessions.removeEnded()]);
      history.trim();
    },
    dispose: () => owned.dispose(),
  };
}
