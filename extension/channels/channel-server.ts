import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import path from 'node:path';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import type { Disposable } from '../../bridge/common/base/events';
import { readUpTo } from '../../bridge/common/base/files';
import { coalesced, Timer } from '../../bridge/common/base/time';
import { parseJson } from '../../bridge/common/base/values';
import { FolderWatch } from '../../bridge/common/platform/folder-watch';
import type { ChannelOwner } from './channel';
import type { Place } from './places';

const MAX_BODY_BYTES = 4096;
const MAX_CONNECTIONS = 16;
/** Lets a cleaner finish removing the folder before it is made anew. */
const RELISTEN_DELAY_MS = 50;

export type Serve = (route: string, body: unknown, response: ServerResponse) => void;

/** Keeps a session's socket in place while this window owns the session. */
export class ChannelServer implements Disposable {
  private server?: Server;
  private place?: Place;
  private disposed = false;
  private lastFault?: string;
  private readonly timer = new Timer();
  readonly ensure = coalesced(() => this.listenIfNeeded());
  private readonly watch = new FolderWatch((name) => {
    if (name !== undefined && ![this.file, path.dirname(this.file)].some((of) => path.basename(of) === name))
      return;
    this.timer.startUnlessRunning(RELISTEN_DELAY_MS, () => void this.ensure());
  });

  constructor(
    private readonly file: string,
    private readonly owner: ChannelOwner,
    private readonly log: Log,
    private readonly serve: Serve,
  ) {
    // The session that opens a channel may still be under construction.
    this.timer.start(0, () => void this.ensure());
  }

  /** The file stays, since by now it may be the next window's. It goes with the session's folder. */
  dispose(): void {
    this.disposed = true;
    this.timer.dispose();
    this.watch.dispose();
    this.close();
  }

  private close(): void {
    this.server?.close().closeAllConnections();
    this.server = this.place = undefined;
  }

  private async listenIfNeeded(): Promise<void> {
    try {
      const [{ createServer }, { newPlace }] = await Promise.all([import('node:http'), import('./places')]);
      if (this.disposed) return;
      const isOwned = this.owner.isOwned();
      this.watch.watch([path.dirname(this.file)]);
      if (isOwned && this.place?.isPublished()) return;
      // This sends the agent's end on to whoever listens now.
      this.close();
      if (isOwned) await this.listen(createServer(), newPlace(this.file));
    } catch (error) {
      this.close();
      if (!this.disposed && this.lastFault !== messageOf(error))
        this.log.warn(`${String(this.owner)} can have no channel, so asks are typed. ${messageOf(error)}`);
      this.lastFault = messageOf(error);
    }
  }

  private async listen(server: Server, place: Place): Promise<void> {
    [this.server, this.place] = [server, place];
    server.maxConnections = MAX_CONNECTIONS;
    server.on('request', (request: IncomingMessage, response: ServerResponse) => {
      if (place.admit(request, response)) this.receive(request, response);
      else response.destroy();
    });
    await place.listen(server);
    if (!this.disposed) place.publish();
  }

  private receive(request: IncomingMessage, response: ServerResponse): void {
    // A connection that was kept could lead the agent's end back to a window that has lost the session.
    response.setHeader('Connection', 'close');
    readUpTo(MAX_BODY_BYTES, request)
      .then((body) => {
        if (body && !response.destroyed) this.serve(request.url ?? '', parseJson(body.toString()), response);
        else response.destroy();
      })
      .catch(() => response.destroy());
  }
}
