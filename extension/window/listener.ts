import { chmodSync, existsSync, lstatSync, rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { messageOf, unlessMissing, type Log } from '../../bridge/common/base/errors';
import { writeAtomically } from '../../bridge/common/base/files';
import { coalesced, Timer } from '../../bridge/common/base/time';
import { FolderWatch } from '../../bridge/common/platform/folder-watch';
import {
  addressOf,
  dial,
  endpointIn,
  listEndpoints,
  type Endpoint,
} from '../../bridge/common/protocol/endpoints';
import {
  faultOfFolder,
  prepareSocketFolder,
  type SocketLocations,
} from '../../bridge/common/protocol/socket-folders';

/** Lets a cleaner finish removing the folder before it is made anew. */
const RELISTEN_DELAY_MS = 50;

export interface ListenerOptions {
  readonly locations: SocketLocations;
  readonly pid: number;
  readonly log: Log;
  readonly onConnection: (socket: net.Socket, secret?: string) => void;
}

interface Listening {
  readonly endpoint: Endpoint;
  readonly inode: number;
  close(): void;
}

/** Keeps this window's socket in place, and makes it anew when something deletes it. */
export class Listener {
  /** Listens, unless the socket is as it should be. Rejects with the cause if no folder can be used. */
  readonly ensure = coalesced(() => this.listenIfNeeded());
  private listening?: Listening;
  private readonly timer = new Timer();
  private lastFault?: string;
  private disposed = false;
  private readonly watch = new FolderWatch(() =>
    // The fault is in the log, and the watch keeps trying.
    this.timer.startUnlessRunning(RELISTEN_DELAY_MS, () => void this.ensure().catch(() => undefined)),
  );

  constructor(private readonly options: ListenerOptions) {}

  /** Removes what crashed windows left behind: a failed dial deletes the file. */
  async removeStaleSockets(): Promise<void> {
    const others = listEndpoints(this.options.locations).filter(({ pid }) => pid !== this.options.pid);
    await Promise.allSettled(others.map(async (endpoint) => (await dial(endpoint)).socket.destroy()));
  }

  dispose(): void {
    this.disposed = true;
    this.timer.dispose();
    this.watch.dispose();
    this.stopListening();
  }

  private stopListening(): void {
    this.listening?.close();
    this.listening = undefined;
  }

  private isIntact(): boolean {
    if (!this.listening) return false;
    const { endpoint, inode } = this.listening;
    if (faultOfFolder(path.dirname(endpoint.file)) !== undefined) return false;
    return unlessMissing(() => lstatSync(endpoint.file))?.ino === inode;
  }

  private async listenIfNeeded(): Promise<void> {
    if (this.disposed || this.isIntact()) return;
    const { locations, pid, log } = this.options;
    // Closing a server deletes its path, so the old one must go before the new one takes the name.
    this.stopListening();
    try {
      const { folder, passedOver } = prepareSocketFolder({ folders: await this.freeFolders() });
      for (const fault of passedOver) log.warn(`${fault}, so it is not used.`);
      this.watch.watch([folder]);
      const endpoint = endpointIn(folder, pid, locations);
      this.listening = await this.listen(endpoint);
      this.lastFault = undefined;
      log.info(`Listening on ${endpoint.file}.`);
    } catch (error) {
      if (this.lastFault !== messageOf(error)) log.error(`Cannot listen. ${messageOf(error)}`);
      this.lastFault = messageOf(error);
      this.watch.watch([]);
      throw error;
    } finally {
      this.undoIfDisposed();
    }
  }

  /** A window in another container can have this one's PID. Each would replace the other's socket for ever. */
  private async freeFolders(): Promise<string[]> {
    const { locations, pid } = this.options;
    const free = [];
    for (const folder of locations.folders) {
      const endpoint = endpointIn(folder, pid, locations);
      const mayBeTaken = !locations.pipePrefix && existsSync(endpoint.file) && !faultOfFolder(folder);
      const rival = mayBeTaken ? await dial(endpoint).catch(() => undefined) : undefined;
      if (rival) rival.socket.destroy();
      else free.push(folder);
    }
    if (free.length > 0) return free;
    throw new Error(
      `A window in another container also has PID ${pid}. Reload this window to get a new one.`,
    );
  }

  private undoIfDisposed(): void {
    if (this.disposed) this.dispose();
  }

  private async listen(endpoint: Endpoint): Promise<Listening> {
    const { file, pipePrefix } = endpoint;
    // Nobody answers there, so it was left by a dead process.
    rmSync(file, { force: true });
    if (pipePrefix !== undefined) writeAtomically(file, `${crypto.randomUUID()} ${crypto.randomUUID()}`);
    const address = addressOf(endpoint);
    const server = net.createServer((socket) => this.options.onConnection(socket, address.secret));
    const close = (): void => {
      server.close();
      address.release();
      if (pipePrefix !== undefined) rmSync(file, { force: true });
    };
    try {
      await new Promise<void>((resolve, reject) =>
        server.once('error', reject).listen(address.path, resolve),
      );
      server.on('error', (error) => this.options.log.error(`The socket failed. ${error.message}`));
      // This also wakes a bridge that saw the file before the socket accepted.
      chmodSync(file, 0o600);
      return { endpoint, inode: lstatSync(file).ino, close };
    } catch (error) {
      close();
      throw error;
    }
  }
}
