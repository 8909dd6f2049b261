import { messageOf } from '../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { coalesced, Timer, until } from '../../bridge/common/base/time';
import { isPidInUse } from '../../bridge/common/platform/processes';
import { platform } from '../../bridge/common/platform/system';
import { outlineOf, type Ask, type AskOutline, type AskResult } from './ask';
import type { Addressee } from './checks';
import { Delivery, type Delivered, type DeliveryOptions } from './delivery';
import { HandedAsks } from './handed-asks';
import type { Held } from './held-asks';
import type { AskHistory } from './history';
import { isPassing, type LeftToUser, type Obstacle, type Plan, type Urge } from './plan';
import { Queue, type Queued } from './queue';
import { explainLeft, explainQueued } from './wording';

/** An ask that the user has just made waits this long for a passing obstacle before it is called queued. */
const PATIENCE = { withinMs: 2500, everyMs: 20 };
/** No event tells of the end of these obstacles. */
const RETRY_MS: Partial<Record<Obstacle['kind'], number>> = {
  ...{ settling: 100, userTyping: 200, notReading: 200, beingEdited: 200 },
  ...{
    suspended: 1000,
    inBackground: 1000,
    handedOver: 1000,
    windowGone: 2000,
    fault: 2000,
    unchecked: 2000,
  },
};

export interface OutboxOptions extends DeliveryOptions {
  readonly history: AskHistory;
  /** Something could not be saved, and is kept in memory until `restore` succeeds. */
  readonly onUnsaved: (error: unknown) => void;
}

export interface Manner {
  /** Even what the user will submit stays out of the box until the agent's turn has ended. */
  readonly whenDone?: boolean;
  /** The user may be typing elsewhere by now, so the keyboard stays where it is. */
  readonly keepFocus?: boolean;
}

/** An ask that has not gone: queued behind an obstacle, or left in the agent's box for the user. */
export type UnsentAsk = AskOutline &
  (
    | {
        readonly obstacle: Obstacle;
        /** Whether a channel would submit it, if the user vouched for the screen. */
        readonly isSentAnyway: boolean;
      }
    | { readonly why: LeftToUser; readonly isBehindDialog: boolean }
  );

export const explain = (ask: UnsentAsk, agentName: string) =>
  'obstacle' in ask
    ? explainQueued(ask.obstacle, agentName, ask.isSentAnyway)
    : explainLeft(ask.why, agentName, ask.isBehindDialog);

/** Takes one session's asks to their end. It looks at its queue again on every change. */
export class Outbox {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  lastAskedAt = 0;
  /** What the last try met, which the plan alone may not show. */
  private lastObstacle?: Obstacle;
  private lastNoted?: string;
  private lastTry: Promise<unknown> = Promise.resolve();
  private readonly queue: Queue;
  private readonly handed: HandedAsks;
  private readonly delivery: Delivery;
  private isReleasing = false;
  private isDisposed = false;
  private readonly retryTimer = new Timer();
  private readonly owned: Disposables;
  private readonly release = coalesced(() => this.inTurn(() => this.releaseNext()));

  constructor(
    private readonly session: Addressee,
    private readonly options: OutboxOptions,
  ) {
    const custodian = {
      isInCharge: () => isPidInUse(session.process.root.pid) && session.isOwned(),
      onFault: options.onUnsaved,
    };
    this.queue = new Queue(session, () => options.history.workspace, custodian);
    this.handed = new HandedAsks(session, options, custodian, () => this.changed.fire());
    this.delivery = new Delivery(session, this.handed, options);
    this.owned = new Disposables(
      this.handed,
      this.retryTimer,
      this.queue.onChange(() => {
        // An ask that a try has put back waits for its retry.
        if (!this.isReleasing) this.review();
        this.changed.fire();
      }),
      session.channel.onChange(() => {
        this.review();
        this.changed.fire();
      }),
      session.monitor.onChange(() => this.review()),
    );
  }

  /** Whether an ask will not go until the user does something. */
  get needsUser(): boolean {
    return this.unsent().some((ask) => explain(ask, '').needsUser);
  }

  /** Whether an ask is going to go by itself. */
  get isWaitingToSend(): boolean {
    return this.queue.next() !== undefined;
  }

  /** Those in the agent's box, and then the queue. It reads no disk. */
  unsent(): UnsentAsk[] {
    const obstacleOf = (ask: Queued): Obstacle => {
      const plan = this.delivery.plan(ask, 'queued');
      const planned = plan.way === 'queue' ? plan.obstacle : undefined;
      const notDue = this.queue.whyNotDue(ask);
      if (notDue?.kind === 'paused' || notDue?.kind === 'carriedOver') {
        // Send is not offered where it could only end the pause.
        const sent = this.delivery.forecast(ask, 'new');
        if (sent.way === 'queue' && sent.obstacle.kind === 'unreported')
          return { ...sent.obstacle, isPaused: notDue.kind === 'carriedOver' };
      }
      return notDue ?? this.lastObstacle ?? planned ?? { kind: 'settling' };
    };
    return [
      ...this.handed
        .marked()
        .map(({ outline, why }) => ({ ...outline, why, isBehindDialog: this.isAtDialog })),
      ...this.queue.asks.map((ask) => ({
        ...outlineOf(ask),
        obstacle: obstacleOf(ask),
        isSentAnyway: this.delivery.plan(ask, 'anyway').way === 'channel',
      })),
    ];
  }

  /** An unsent ask with its code. */
  get(id: string): Ask | undefined {
    return this.queue.find(id)?.ask ?? this.handed.get(id);
  }

  /** What would become of a new ask now. It reads no disk. */
  forecast(ask: Pick<Ask, 'origin' | 'question'>, { whenDone }: Manner = {}): Plan {
    const plan = this.delivery.forecast(ask, whenDone ? 'queued' : 'new');
    const isStuck = plan.way === 'queue' && !isPassing(plan.obstacle);
    return !isStuck && this.queue.isAheadOf(ask) ? { way: 'queue', obstacle: { kind: 'behind' } } : plan;
  }

  /** Sends an ask that the user has just made, or queues it. */
  async send(ask: Ask, { whenDone = false, keepFocus = false }: Manner = {}): Promise<AskResult> {
    this.lastAskedAt = Date.now();
    try {
      this.options.history.begin(ask, this.session);
      return await this.inTurn(async () => {
        const plan = this.forecast(ask, { whenDone });
        const isBehind = plan.way === 'queue' && this.queue.isAheadOf(ask);
        const delivered: Delivered = isBehind
          ? { kind: 'queued', obstacle: plan.obstacle }
          : await this.tryPatiently(ask, whenDone ? 'queued' : 'new', () => true);
        if (delivered.kind === 'queued') this.queue.add(ask);
        return this.record(ask, delivered, keepFocus);
      });
    } catch (error) {
      return this.conclude(ask, { outcome: 'failed', reason: messageOf(error) });
    }
  }

  /** Send, Send Now and Paste Anyway. It ends a pause, and the ask stays queued if it cannot go. */
  sendNow(id: string, urge: 'now' | 'anyway' = 'now'): Promise<AskResult | undefined> {
    return this.inTurn(async () => {
      // Send only ends the pause. After an interrupt the box may hold the old prompt, which the ask must not join.
      const wasPaused = this.queue.resume(id);
      const held = this.queue.find(id);
      return held && this.sendQueued(held, wasPaused && urge === 'now' ? 'new' : urge);
    });
  }

  /** Takes a queued ask back, or takes the mark off one that is in the agent's box. */
  cancel(id: string): void {
    this.handed.drop(id);
    const ask = this.queue.find(id)?.ask;
    if (ask && this.queue.take(id)) this.conclude(ask, { outcome: 'cancelled' });
  }

  /**
   * Gives an unsent ask for the clipboard. Where a copy is the way to send a queued ask, that leaves the queue, so
   * that it cannot go a second time.
   */
  takeForCopy(id: string): { readonly ask: Ask; readonly isTaken: boolean } | undefined {
    const queued = platform.pastesAsKeys ? this.queue.find(id)?.ask : undefined;
    const ask = queued ?? this.get(id);
    if (!ask || (queued && !this.queue.take(id))) return undefined;
    if (queued) this.conclude(ask, { outcome: 'cancelled', reason: 'It was copied, for you to paste.' });
    return { ask, isTaken: queued !== undefined };
  }

  /** The ask does not go while `rewrite` runs. Gives the new ask if the old one went meanwhile. */
  async edit(id: string, rewrite: (ask: Ask) => Promise<string | undefined>): Promise<Ask | undefined> {
    const ask = this.queue.find(id)?.ask;
    if (!ask) return undefined;
    const withheld = this.queue.withhold(id);
    try {
      const question = await rewrite(ask);
      if (question === undefined) return undefined;
      const [held, edited] = [this.queue.find(id), { ...ask, question }];
      if (!held) return edited;
      this.queue.put({ ...held, ask: edited });
      this.conclude(edited, { outcome: 'held' });
      return undefined;
    } finally {
      withheld.dispose();
    }
  }

  /** For a replacement: nothing goes by itself until the result is disposed of. Send Now still works. */
  pause(): Disposable {
    return this.queue.withhold();
  }

  /**
   * Moves the queue to another outbox, in its order. What has no room there is stranded, and so is a secret,
   * which the user agreed to send to this agent alone.
   */
  moveTo(heir: Outbox, holdsSecret: (ask: Ask) => boolean): void {
    for (const { id } of this.queue.asks) {
      const ask = this.queue.find(id)?.ask;
      if (!ask || !this.queue.take(id)) continue;
      try {
        if (holdsSecret(ask))
          throw new Error(`It holds a secret that was meant for ${this.session.agentName}.`);
        heir.queue.add(ask);
        heir.conclude(ask, { outcome: 'held' });
      } catch (error) {
        this.options.history.strand(ask, messageOf(error));
      }
    }
  }

  /** Empties the queue, and gives what it held. The caller now answers for those asks. */
  withdraw(): Ask[] {
    const asks = this.queue.asks.flatMap(({ id }) => this.queue.find(id)?.ask ?? []);
    return asks.filter(({ id }) => this.queue.take(id));
  }

  /** Queues asks that were made of an earlier run of the agent. They stay paused until the user sends them. */
  carryOver(asks: readonly Ask[]): void {
    for (const ask of asks) {
      try {
        this.queue.add(ask, { isCarriedOver: true });
        this.conclude(ask, { outcome: 'held' });
      } catch (error) {
        this.options.history.strand(ask, messageOf(error));
      }
    }
  }

  /** Looks at the queue again. */
  review(): void {
    if (this.queue.asks.length === 0 || this.isDisposed) return;
    this.release().catch((error: unknown) =>
      this.options.log.error(
        `A queued ask of ${String(this.session)} could not be sent. ${messageOf(error)}`,
      ),
    );
  }

  /** Writes what the disk lacks, after a deletion or a failed write. */
  restore(): void {
    this.queue.restore();
    this.handed.restore();
  }

  /** The agent has exited. What has not gone is given back to the user. */
  end(): void {
    const { agentName, storage } = this.session;
    this.handed.giveBack();
    this.options.history.salvage(storage, `${agentName} exited while the ask was queued.`);
  }

  dispose(): void {
    this.isDisposed = true;
    this.owned.dispose();
    const reason = `${this.session.agentName} left this window while the ask was queued.`;
    const { history } = this.options;
    for (const ask of this.queue.takeUnsaved((ask) => history.hasEnded(ask))) history.strand(ask, reason);
  }

  private get isAtDialog(): boolean {
    return this.session.monitor.status.state === 'waiting';
  }

  /** One delivery at a time. */
  private inTurn<T>(task: () => Promise<T>): Promise<T> {
    const done = this.lastTry.then(task);
    this.lastTry = done.catch(() => undefined);
    return done;
  }

  private async releaseNext(): Promise<void> {
    const next = this.queue.next();
    if (!next || this.isDisposed || this.queue.whyNotDue(next)) return;
    const plan = this.delivery.plan(next, 'queued');
    // A turn's many hooks need no look at the disk or the process table.
    if (plan.way === 'queue' && ['working', 'dialog', 'unreported'].includes(plan.obstacle.kind)) {
      this.noteObstacle(plan.obstacle);
      return;
    }
    const held = this.queue.find(next.id);
    if (!held) return;
    this.isReleasing = true;
    const result = await this.sendQueued(held, 'queued').finally(() => (this.isReleasing = false));
    if (result.outcome === 'held') return;
    if (result.outcome !== 'submitted')
      this.options.history.announce({ ask: held.ask, result, session: this.session });
    this.review();
  }

  private async sendQueued(held: Held, urge: Urge): Promise<AskResult> {
    const { queue } = this;
    const { ask } = held;
    const progress = { isTaken: false };
    const claim = (): boolean => {
      if (progress.isTaken) return true;
      const mayGo = urge !== 'queued' || !queue.whyNotDue({ ...ask, freeAfter: held.freeAfter });
      progress.isTaken = mayGo && queue.find(ask.id)?.ask.question === ask.question && queue.take(ask.id);
      if (progress.isTaken) this.options.history.begin(ask, this.session);
      return progress.isTaken;
    };
    let delivered: Delivered;
    try {
      delivered = await (urge === 'queued'
        ? this.delivery.deliver({ ask, urge, claim })
        : this.tryPatiently(ask, urge, claim));
      if (delivered.kind === 'queued' && progress.isTaken) queue.put(held);
    } catch (error) {
      if (progress.isTaken) return this.conclude(ask, { outcome: 'failed', reason: messageOf(error) });
      this.noteObstacle({ kind: 'fault', cause: messageOf(error) });
      return { outcome: 'held', reason: messageOf(error) };
    }
    this.noteObstacle(delivered.kind === 'queued' ? delivered.obstacle : undefined);
    if (delivered.kind !== 'queued' || progress.isTaken)
      return this.record(ask, delivered, urge === 'queued');
    return { outcome: 'held', reason: explainQueued(delivered.obstacle, this.session.agentName).reason };
  }

  private async tryPatiently(ask: Ask, urge: Urge, claim: () => boolean): Promise<Delivered> {
    let delivered: Delivered = { kind: 'queued', obstacle: { kind: 'settling' } };
    await until(async () => {
      delivered = await this.delivery.deliver({ ask, urge, claim });
      return delivered.kind !== 'queued' || !isPassing(delivered.obstacle);
    }, PATIENCE);
    return delivered;
  }

  private noteObstacle(obstacle: Obstacle | undefined): void {
    const retryMs = obstacle && RETRY_MS[obstacle.kind];
    const kept = obstacle && retryMs !== undefined && !isPassing(obstacle) ? obstacle : undefined;
    if (retryMs !== undefined) this.retryTimer.start(retryMs, () => this.review());
    const isNew = JSON.stringify(obstacle) !== this.lastNoted;
    [this.lastObstacle, this.lastNoted] = [kept, JSON.stringify(obstacle)];
    if (!isNew || !obstacle) return;
    this.options.log.info(`The queue of ${String(this.session)} waits: ${obstacle.kind}.`);
    this.changed.fire();
  }

  /** The focus moves only to a box in which the user's own act has just left an ask. */
  private async record(ask: Ask, delivered: Delivered, keepFocus: boolean): Promise<AskResult> {
    const { agentName, seat } = this.session;
    // HandedAsks has recorded that.
    if (delivered.kind === 'submitted') return { outcome: 'submitted' };
    if (delivered.kind === 'queued')
      return this.conclude(ask, {
        outcome: 'held',
        reason: explainQueued(delivered.obstacle, agentName).reason,
      });
    const typed = this.conclude(ask, {
      outcome: 'typed',
      reason: explainLeft(delivered.why, agentName, this.isAtDialog).reason,
    });
    // After a surprise the terminal may show a dialog, which the user's next key would answer.
    if (!keepFocus && delivered.why !== 'covered' && delivered.why !== 'unconfirmed') await seat.focus();
    return typed;
  }

  private conclude(ask: Ask, result: AskResult): AskResult {
    return this.options.history.conclude(ask, result, this.session);
  }
}
