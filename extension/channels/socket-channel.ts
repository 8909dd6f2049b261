import type { ServerResponse } from 'node:http';
import { unlessFailing, type Log } from '../../bridge/common/base/errors';
import { Disposables, Emitter } from '../../bridge/common/base/events';
import { oneLine } from '../../bridge/common/base/text';
import { systemClock, Timer, type Clock } from '../../bridge/common/base/time';
import { textAt, valueAt } from '../../bridge/common/base/values';
import { platform } from '../../bridge/common/platform/system';
import {
  CHANNEL_ROUTES,
  channelSocket,
  MAX_ANSWER_BYTES,
  WAIT_MS,
} from '../../bridge/common/protocol/channel';
import type { Channel, ChannelOwner, Receipt } from './channel';
import { ChannelServer } from './channel-server';

/** An end that cannot open a named pipe starts the launcher for each request. */
const START_MS = platform.pipePrefix === undefined ? 0 : 4000;
/** How long the agent's end has to collect a prompt, or to come back after an answer. */
export const COLLECT_MS = 2000 + START_MS;
/** How long it then has to say what became of the prompt. The agent's prompt hooks run in this time. */
export const RECEIPT_MS = 8000 + START_MS;

interface Offer {
  readonly id: string;
  readonly text: string;
  /** From here on the prompt cannot be withdrawn. */
  isCollected: boolean;
  readonly settle: (receipt: Receipt) => void;
}

const notTaken = (reason: string): Receipt => ({ kind: 'notTaken', reason });

/** The window's end of a session's channel. `protocol/channel.ts` has the routes. */
export class SocketChannel implements Channel {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  isReady = false;
  /** The requests that wait for an offer. With more than one, it is not known which end the user sees. */
  private readonly waiters = new Set<ServerResponse>();
  private offer?: Offer;
  /** Ends the wait that is held, or else the time for the next one to come. */
  private readonly waitTimer: Timer;
  private readonly offerTimer: Timer;
  private readonly owned: Disposables;
  private readonly server?: ChannelServer;

  constructor(
    private readonly owner: ChannelOwner,
    private readonly log: Log,
    clock: Clock = systemClock,
  ) {
    this.waitTimer = new Timer(clock);
    this.offerTimer = new Timer(clock);
    this.owned = new Disposables(this.waitTimer, this.offerTimer);
    const file = channelSocket(owner.storage);
    if (file !== undefined)
      this.server = this.owned.add(new ChannelServer(file, owner, log, this.serve.bind(this)));
  }

  send(text: string): Promise<Receipt> {
    if (!this.isReady || this.offer) return Promise.resolve(notTaken('The channel is not ready.'));
    if (Buffer.byteLength(JSON.stringify(text)) > MAX_ANSWER_BYTES)
      return Promise.resolve(notTaken('The prompt is too large for the channel.'));
    return new Promise((settle) => {
      this.offer = { id: crypto.randomUUID(), text, isCollected: false, settle };
      this.offerTimer.start(COLLECT_MS, () => this.giveUp('The prompt was not collected in time.'));
      if (this.waiters.size > 0) this.answerWaiters(this.offer.id);
    });
  }

  restore(): void {
    void this.server?.ensure();
  }

  dispose(): void {
    this.isReady = false;
    this.waiters.clear();
    this.giveUp('The session has left this window.');
    this.owned.dispose();
  }

  private serve(route: string, body: unknown, response: ServerResponse): void {
    const offer = this.offer?.id === textAt(body, 'offer') ? this.offer : undefined;
    if (route === CHANNEL_ROUTES.wait) this.hold(response);
    else if (route === CHANNEL_ROUTES.take)
      response.end(JSON.stringify({ text: offer && this.handOver(offer) }));
    else if (route === CHANNEL_ROUTES.receipt) {
      const refusal = valueAt(body, ['refusal']);
      if (offer?.isCollected)
        this.settle(typeof refusal === 'string' ? notTaken(oneLine(refusal, 200)) : { kind: 'taken' });
      response.end('{}');
    } else response.writeHead(404).end();
  }

  private hold(response: ServerResponse): void {
    this.waiters.add(response);
    response.on('close', () => this.waiters.delete(response) && this.reviewWaiters());
    this.waitTimer.start(WAIT_MS, () => this.answerWaiters());
    this.reviewWaiters();
  }

  private reviewWaiters(): void {
    const isReady = this.waiters.size === 1;
    if (isReady && this.offer?.isCollected === false) this.answerWaiters(this.offer.id);
    this.setReady(isReady);
  }

  private answerWaiters(offer?: string): void {
    for (const waiter of this.waiters) waiter.end(JSON.stringify({ offer }));
    this.waiters.clear();
    this.waitTimer.start(COLLECT_MS, () => this.setReady(false));
  }

  private handOver(offer: Offer): string | undefined {
    if (offer.isCollected) return undefined;
    if (!unlessFailing(() => this.owner.isOwned())) {
      this.giveUp('Another window has the session.');
      return undefined;
    }
    offer.isCollected = true;
    this.offerTimer.start(RECEIPT_MS, () => this.settle({ kind: 'silent' }));
    return offer.text;
  }

  private giveUp(reason: string): void {
    this.settle(this.offer?.isCollected ? { kind: 'silent' } : notTaken(reason));
  }

  private settle(receipt: Receipt): void {
    this.offerTimer.stop();
    this.offer?.settle(receipt);
    this.offer = undefined;
  }

  private setReady(isReady: boolean): void {
    if (this.isReady === isReady) return;
    this.isReady = isReady;
    this.log.info(`The channel of ${String(this.owner)} is ${isReady ? 'ready' : 'not ready'}.`);
    this.changed.fire();
  }
}
