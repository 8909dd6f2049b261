import type { Socket } from 'node:net';
import * as z from 'zod/mini';
import { GREETING_TIMEOUT_MS, MAX_CONNECTIONS, PRODUCT_VERSION } from '../../bridge/common/base/constants';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter } from '../../bridge/common/base/events';
import { Timer } from '../../bridge/common/base/time';
import {
  anyGreeting,
  hello,
  open,
  PROTOCOL_VERSION,
  type Request,
  type ResultOf,
} from '../../bridge/common/protocol/messages';
import type { Peer } from '../../bridge/common/protocol/peer';
import { validate } from '../../bridge/common/protocol/validation';
import type { Bridge } from '../sessions/bridge-link';

/** Takes sockets through their greeting, and hands them on as bridges or as one-off commands. */
export class Connections {
  private readonly bridgeGreeted = new Emitter<Bridge>();
  private readonly commandGreeted = new Emitter<Peer>();
  private readonly versionRefused = new Emitter<string>();
  readonly onBridge = this.bridgeGreeted.event;
  readonly onCommand = this.commandGreeted.event;
  /** Gives a sentence that tells the user what to restart. */
  readonly onWrongVersion = this.versionRefused.event;
  private readonly peers = new Set<Peer>();
  /** The peers that have not greeted yet, oldest first. */
  private readonly strangers = new Map<Peer, Timer>();
  private disposed = false;

  constructor(private readonly log: Log) {}

  /** The messaging library is loaded with the first connection, so a window with no agent never pays for it. */
  accept(socket: Socket, secret?: string): void {
    socket.on('error', () => undefined);
    import('../../bridge/common/protocol/peer').then(
      ({ Peer }) =>
        this.disposed || socket.destroyed ? socket.destroy() : this.awaitGreeting(new Peer(socket), secret),
      (error: unknown) => {
        socket.destroy();
        this.log.error(`A connection cannot be served. Reload the window. ${messageOf(error)}`);
      },
    );
  }

  dispose(): void {
    this.disposed = true;
    for (const peer of this.peers) {
      this.forget(peer);
      peer.close();
    }
  }

  private awaitGreeting(peer: Peer, secret: string | undefined): void {
    this.peers.add(peer);
    const silent = `No greeting came within ${GREETING_TIMEOUT_MS} ms.`;
    // After a stall of this process, the greeting may be waiting to be read when the timer fires.
    const timer = new Timer();
    timer.start(GREETING_TIMEOUT_MS, () => timer.start(100, () => peer.refuse(silent)));
    this.strangers.set(peer, timer);
    void peer.closed.then((refusal) => {
      if (this.peers.has(peer) && refusal !== undefined) this.log.warn(`Closed a connection. ${refusal}`);
      this.forget(peer);
    });
    peer.onUnknownMethod(() => {
      if (this.strangers.has(peer)) peer.refuse('The first message must be hello or open.');
    });
    this.onGreeting(peer, hello, secret, (greeting) => this.bridgeGreeted.fire({ peer, hello: greeting }));
    this.onGreeting(peer, open, secret, () => this.commandGreeted.fire(peer));
    if (this.peers.size > MAX_CONNECTIONS) this.makeRoom();
  }

  /** The peer that has been silent longest goes, so that a flood cannot keep real bridges out. */
  private makeRoom(): void {
    const [oldest] = this.strangers.keys();
    if (!oldest) return;
    oldest.refuse(`This window has ${MAX_CONNECTIONS} connections already.`);
    this.forget(oldest);
  }

  private forget(peer: Peer): void {
    this.admit(peer);
    this.peers.delete(peer);
  }

  private admit(peer: Peer): boolean {
    this.strangers.get(peer)?.dispose();
    return this.strangers.delete(peer);
  }

  private onGreeting<Params>(
    peer: Peer,
    type: Request<Params, ResultOf<typeof open>>,
    secret: string | undefined,
    greeted: (params: Params) => void,
  ): void {
    peer.onRequest({ ...type, params: z.unknown() }, (params) => {
      try {
        const greeting = validate(anyGreeting, params, type.method);
        if (!this.admit(peer)) throw new Error('A connection greets only once.');
        if (secret !== undefined && greeting.secret !== secret) throw new Error('The secret is wrong.');
        this.checkVersion(greeting.protocol);
        greeted(validate(type.params, greeting, type.method));
      } catch (error) {
        peer.refuse(messageOf(error));
      }
      return { protocol: PROTOCOL_VERSION, version: PRODUCT_VERSION };
    });
  }

  private checkVersion(protocol: number): void {
    if (protocol === PROTOCOL_VERSION) return;
    const remedy =
      protocol < PROTOCOL_VERSION ? 'Restart the agent.' : 'Update Socratic Shell and reload the window.';
    const problem = `A bridge speaks protocol ${protocol}, and this window speaks ${PROTOCOL_VERSION}. ${remedy}`;
    this.versionRefused.fire(problem);
    throw new Error(problem);
  }
}
