import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { withDeadline } from '../../bridge/common/base/time';
import type { Ask, AskResult, Excerpt } from './ask';
import { canBeSubmitted, type Addressee } from './checks';
import { Confirmations, Delivery, type DeliveryOptions, type Mode } from './delivery';
import { HeldAsks } from './held-asks';
import type { AskHistory } from './history';

const UNCONFIRMED = 'Enter was pressed, and no prompt hook has confirmed it.';
const AT_TURN_END = 'It goes when the turn ends.';
const CONFIRMATION_TIMEOUT_MS = 5000;

export interface OutboxOptions extends DeliveryOptions {
  readonly history: AskHistory;
  readonly log: Log;
}

export interface Manner {
  /** Holds the ask until the agent's turn has ended. */
  readonly whenDone?: boolean;
  /** The user may be typing elsewhere by now, so the keyboard stays where it is. */
  readonly keepFocus?: boolean;
}

/** A held ask without its code, which stays on disk. */
export interface HeldAsk extends Pick<Ask, 'id' | 'question' | 'origin'> {
  readonly excerpts: readonly Pick<Excerpt, 'source' | 'lines'>[];
}

/** Takes one session's asks to their end, and holds those that must wait. */
export class Outbox {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  /** Oldest first. */
  held: readonly HeldAsk[] = [];
  /** Why the first held ask has not gone, as of the last try. */
  whyHeld?: string;
  lastAskedAt = 0;
  private readonly store: HeldAsks;
  private readonly delivery: Delivery;
  private readonly confirmations = new Confirmations();
  /** The ids of the asks that the user is rewriting. */
  private readonly beingEdited = new Set<string>();
  private isPaused = false;

  constructor(
    private readonly session: Addressee,
    private readonly options: OutboxOptions,
  ) {
    this.store = new HeldAsks(session.storage);
    this.delivery = new Delivery(session, options);
    this.reread();
    session.monitor.onSettled(() => void this.release());
    session.monitor.onPrompt((prompt) => this.confirmations.hear(prompt));
  }

  /** Sends an ask that the user has just made, or holds it. */
  async send(ask: Ask, { whenDone = false, keepFocus = false }: Manner = {}): Promise<AskResult> {
    this.lastAskedAt = Date.now();
    try {
      this.options.history.begin(ask, this.session);
      await this.session.catchUp();
      const { state, verdict } = this.session.monitor.status;
      const isDone = state === 'idle' && !verdict.backgroundWork && !this.held.some(canBeSubmitted);
      if (whenDone && !isDone) return this.hold(ask, AT_TURN_END);
      const result = await this.attempt(ask, 'now', () => true, keepFocus);
      return result.outcome === 'held' ? this.hold(ask, result.reason) : result;
    } catch (error) {
      return this.conclude(ask, { outcome: 'failed', reason: messageOf(error) });
    }
  }

  /** Pastes a held ask, and never presses Enter. It stays held if it cannot be pasted. */
  async sendNow(id: string): Promise<AskResult | undefined> {
    const ask = this.find(id);
    return ask && this.attempt(ask, 'pasteOnly', () => this.take(id));
  }

  cancel(id: string): void {
    const ask = this.find(id);
    if (ask && this.take(id)) this.conclude(ask, { outcome: 'cancelled' });
  }

  /** The ask is not released while `rewrite` runs. Gives the new ask if the old one went meanwhile. */
  async edit(id: string, rewrite: (ask: Ask) => Promise<string | undefined>): Promise<Ask | undefined> {
    const ask = this.find(id);
    if (!ask) return undefined;
    this.beingEdited.add(id);
    const question = await rewrite(ask).finally(() => this.beingEdited.delete(id));
    if (question !== undefined) {
      if (!this.find(id)) return { ...ask, question };
      this.hold({ ...ask, question }, this.whyHeld);
    }
    void this.release();
    return undefined;
  }

  /** No held ask is released until the result is disposed of. Send Now still works. */
  pause(): Disposable {
    this.isPaused = true;
    return {
      dispose: () => {
        this.isPaused = false;
        void this.release();
      },
    };
  }

  /**
   * Moves the held asks to another outbox, in their order. What has no room there is stranded, and so is a
   * secret, which the user agreed to send to this agent alone.
   */
  moveTo(heir: Outbox, holdsSecret: (ask: Ask) => boolean): void {
    for (const ask of this.store.list()) {
      if (!this.take(ask.id)) continue;
      try {
        if (holdsSecret(ask))
          throw new Error(`It holds a secret that was meant for ${this.session.agentName}.`);
        heir.hold(ask, AT_TURN_END);
      } catch (error) {
        this.options.history.strand(ask, messageOf(error));
      }
    }
    void heir.release();
  }

  private conclude(ask: Ask, result: AskResult): AskResult {
    return this.options.history.conclude(ask, result, this.session);
  }

  private hold(ask: Ask, reason: string | undefined): AskResult {
    if (!this.session.isOwned()) throw new Error(`${this.session.agentName} is no longer in this window.`);
    this.store.put(ask);
    this.whyHeld = reason;
    this.reread();
    return this.conclude(ask, { outcome: 'held', reason });
  }

  /** The row of an ask whose file has gone must go too. */
  private find(id: string): Ask | undefined {
    const ask = this.store.get(id);
    if (!ask) this.reread();
    return ask;
  }

  private take(id: string): boolean {
    const taken = this.store.take(id);
    this.reread();
    return taken;
  }

  private reread(): void {
    this.held = this.store.list().map(({ id, question, origin, excerpts }) => ({
      ...{ id, question, origin },
      excerpts: excerpts.map(({ source, lines }) => ({ source, lines })),
    }));
    this.changed.fire();
  }

  /** Submits the first held ask, if the turn has ended normally and that is safe. It never moves the focus. */
  private async release(): Promise<void> {
    const { session, store } = this;
    try {
      const held = store.list();
      if (held.length !== this.held.length) this.reread();
      // One that only Send Now can send does not hold up the others.
      const ask = held.find(canBeSubmitted) ?? held[0];
      if (!ask || this.isPaused) return;
      const isFree = (): boolean => !this.isPaused && !this.beingEdited.has(ask.id);
      const take = (): boolean =>
        isFree() && store.get(ask.id)?.question === ask.question && this.take(ask.id);
      const result = await this.attempt(ask, 'whenDone', take, true);
      if (result.outcome === 'held') {
        this.whyHeld = result.reason;
        this.changed.fire();
      } else if (result.outcome !== 'submitted') {
        this.options.history.announce({ ask, result, session });
      }
    } catch (error) {
      this.options.log.error(`A held ask of ${String(session)} could not be released. ${messageOf(error)}`);
    }
  }

  /** One try at delivery. `held` means that nothing was typed and the ask should wait; it is not recorded. */
  private async attempt(ask: Ask, mode: Mode, take: () => boolean, keepFocus = false): Promise<AskResult> {
    const { session } = this;
    const sent: { confirmed?: Promise<void> } = {};
    const commit = (text: string): boolean => {
      if (!take()) return false;
      sent.confirmed = this.confirmations.expect(text);
      if (mode !== 'now') this.options.history.begin(ask, session);
      return true;
    };
    const { kind, reason } = await this.delivery.deliver({ ask, mode, commit });
    const { confirmed } = sent;
    if (kind !== 'pasted' || !confirmed) {
      const staysHeld = kind === 'deferred' || (mode !== 'now' && !confirmed);
      return staysHeld ? { outcome: 'held', reason } : this.conclude(ask, { outcome: 'failed', reason });
    }

    const typed = this.conclude(ask, { outcome: 'typed', reason: reason ?? UNCONFIRMED });
    const submitted = confirmed.then(() => this.conclude(ask, { outcome: 'submitted' }));
    if (reason !== undefined) {
      if (!keepFocus) await session.seat.focus();
      return typed;
    }
    if (!session.monitor.status.evidence.hook) return typed;
    return withDeadline(submitted, CONFIRMATION_TIMEOUT_MS, () => typed);
  }
}
