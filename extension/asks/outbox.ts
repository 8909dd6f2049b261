import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { StatusBoard } from '../sessions/status-board';
import type { Ask, AskResult } from './ask';
import { canBeSubmitted } from './checks';
import { Confirmations } from './confirmations';
import type { Delivered, Delivery, Mode } from './delivery';
import { HeldAsks } from './held-asks';
import type { AskHistory } from './history';

const INTERRUPTED: AskResult = { outcome: 'failed', reason: 'The window closed while it was being sent.' };
const UNCONFIRMED = 'Enter was pressed, and no prompt hook has confirmed it.';
const CONFIRMATION_TIMEOUT_MS = 5000;

export interface AsksOptions {
  readonly sessions: Sessions;
  readonly board: StatusBoard;
  readonly delivery: Delivery;
  readonly history: AskHistory;
  readonly log: Log;
}

/** Takes asks to their end, holding those that must wait, and keeps the record of each. */
export class Asks {
  private readonly heldChanged = new Emitter<Session>();
  private readonly stranded = new Emitter<{ ask: Ask; result: AskResult; session?: Session }>();
  readonly onHeldChange = this.heldChanged.event;
  /** A held ask has ended as `failed` or `typed` with no act of the user's, who must be told. */
  readonly onStranded = this.stranded.event;
  readonly history: AskHistory;
  private readonly confirmations: Confirmations;
  private readonly holdReasons = new WeakMap<Session, string>();
  /** The ids of the asks that are being sent. */
  private readonly underWay = new Set<string>();
  /** The ids of asks, and the sessions, whose release is paused. */
  private readonly paused = new Set<string | Session>();

  constructor(private readonly options: AsksOptions) {
    this.history = options.history;
    this.confirmations = new Confirmations(options.board);
    options.board.onSettled((session) => void this.release(session));
    options.sessions.onRemove(({ session, ended }) => {
      if (ended) this.salvage(session.storage, `${session.agentName} exited while the ask was held.`);
    });
  }

  /** Sends an ask that the user has just made, or holds it. */
  async send(ask: Ask, session: Session, { whenDone = false, keepFocus = false } = {}): Promise<AskResult> {
    session.lastAskedAt = Date.now();
    this.underWay.add(ask.id);
    try {
      // The screen can take a second to settle, and a reload in that time must not lose the question.
      this.history.record(ask, INTERRUPTED, session);
      await this.options.board.catchUp(session);
      const { state, verdict } = this.options.board.of(session);
      const isDone = (): boolean =>
        state === 'idle' && !verdict.backgroundWork && !this.held(session).some(canBeSubmitted);
      if (whenDone && !isDone()) return this.hold(ask, session, 'It goes when the turn ends.');
      const result = await this.attempt(ask, session, 'now', () => true, keepFocus);
      return result.outcome === 'held' ? this.hold(ask, session, result.reason ?? '') : result;
    } catch (error) {
      return this.conclude(ask, { outcome: 'failed', reason: messageOf(error) }, session);
    } finally {
      this.underWay.delete(ask.id);
    }
  }

  /** Records how an ask ended, also one that reached no session. */
  conclude(ask: Ask, result: AskResult, session?: Session): AskResult {
    const target = session ? ` to ${String(session)}` : '';
    this.options.log.info(`Ask ${ask.id}${target}: ${result.outcome}. ${result.reason ?? ''}`.trim());
    try {
      this.history.record(ask, result, session);
      this.history.trim(this.underWay);
    } catch (error) {
      this.options.log.error(`Ask ${ask.id} is missing from the recent asks. ${messageOf(error)}`);
    }
    return result;
  }

  held(session: Session): Ask[] {
    return new HeldAsks(session.storage).list();
  }

  heldCount(session: Session): number {
    return new HeldAsks(session.storage).count;
  }

  /** Why the session's first held ask has not gone, as of the last try. */
  whyHeld(session: Session): string | undefined {
    return this.holdReasons.get(session);
  }

  /** Pastes a held ask, and never presses Enter. It stays held if it cannot be pasted. */
  async sendNow(session: Session, id: string): Promise<AskResult | undefined> {
    const ask = new HeldAsks(session.storage).get(id);
    return ask && this.attempt(ask, session, 'pasteOnly', () => this.takeHeld(session, id));
  }

  cancel(session: Session, id: string): void {
    const ask = new HeldAsks(session.storage).get(id);
    if (ask && this.takeHeld(session, id)) this.conclude(ask, { outcome: 'cancelled' }, session);
  }

  /** The ask is not released while `rewrite` runs. Gives the new ask if the old one went meanwhile. */
  async edit(
    session: Session,
    id: string,
    rewrite: (ask: Ask) => Promise<string | undefined>,
  ): Promise<Ask | undefined> {
    const held = new HeldAsks(session.storage);
    const ask = held.get(id);
    if (!ask) return undefined;
    this.paused.add(id);
    const question = await rewrite(ask).finally(() => this.paused.delete(id));
    if (question !== undefined) {
      if (!held.get(id)) return { ...ask, question };
      this.hold({ ...ask, question }, session, this.whyHeld(session) ?? '');
    }
    void this.release(session);
    return undefined;
  }

  /** None of the session's held asks is released until the result is disposed. Send Now still works. */
  pauseReleases(session: Session): Disposable {
    this.paused.add(session);
    return {
      dispose: () => {
        if (this.paused.delete(session)) void this.release(session);
      },
    };
  }

  /**
   * Moves one session's held asks to another, in their order. What has no room there is stranded, and so is a
   * secret, which the user agreed to send to the first agent alone.
   */
  moveHeld(from: Session, to: Session, holdsSecret: (ask: Ask) => boolean): void {
    for (const ask of this.held(from)) {
      if (!this.takeHeld(from, ask.id)) continue;
      try {
        if (holdsSecret(ask)) throw new Error(`It holds a secret that was meant for ${from.agentName}.`);
        this.hold(ask, to, 'It goes when the turn ends.');
      } catch (error) {
        this.strand(ask, messageOf(error));
      }
    }
    void this.release(to);
  }

  /** Turns the held asks of a session that is over into failed ones, which the user can send again. */
  salvage(storage: string, reason: string): void {
    const held = new HeldAsks(storage);
    for (const ask of held.list()) if (held.take(ask.id)) this.strand(ask, reason);
  }

  private strand(ask: Ask, reason: string): void {
    this.stranded.fire({ ask, result: this.conclude(ask, { outcome: 'failed', reason }) });
  }

  private hold(ask: Ask, session: Session, reason: string): AskResult {
    if (!this.options.sessions.owns(session))
      throw new Error(`${session.agentName} is no longer in this window.`);
    new HeldAsks(session.storage).put(ask);
    this.noteHold(session, reason);
    return this.conclude(ask, { outcome: 'held', reason }, session);
  }

  private noteHold(session: Session, reason: string): void {
    this.holdReasons.set(session, reason);
    this.heldChanged.fire(session);
  }

  private takeHeld(session: Session, id: string): boolean {
    const taken = new HeldAsks(session.storage).take(id);
    this.heldChanged.fire(session);
    return taken;
  }

  /** Submits the first held ask, if the turn has ended normally and that is safe. It never moves the focus. */
  private async release(session: Session): Promise<void> {
    try {
      const held = this.held(session);
      // One that only Send Now can send does not hold up the others.
      const ask = held.find(canBeSubmitted) ?? held[0];
      if (!ask || this.paused.has(session)) return;
      const unchanged = (): boolean => new HeldAsks(session.storage).get(ask.id)?.question === ask.question;
      const paused = (): boolean => this.paused.has(ask.id) || this.paused.has(session);
      const take = (): boolean => !paused() && unchanged() && this.takeHeld(session, ask.id);
      const result = await this.attempt(ask, session, 'whenDone', take, true);
      if (result.outcome === 'held') this.noteHold(session, result.reason ?? '');
      else if (result.outcome !== 'submitted') this.stranded.fire({ ask, result, session });
    } catch (error) {
      this.options.log.error(`A held ask of ${String(session)} could not be released. ${messageOf(error)}`);
    }
  }

  /** One try at delivery. `held` means that nothing was typed and the ask should wait; it is not recorded. */
  private async attempt(
    ask: Ask,
    session: Session,
    mode: Mode,
    take: () => boolean,
    keepFocus = false,
  ): Promise<AskResult> {
    const { delivery, board } = this.options;
    const sent: { confirmed?: Promise<void> } = {};
    const commit = (text: string): boolean => {
      if (!take()) return false;
      sent.confirmed = this.confirmations.expect(session, text);
      if (mode === 'now') return true;
      this.underWay.add(ask.id);
      this.history.record(ask, INTERRUPTED, session);
      return true;
    };
    const delivered = await delivery
      .deliver(session, { ask, mode, commit })
      .catch((error: unknown): Delivered => ({ kind: 'refused', reason: messageOf(error) }));
    const { confirmed } = sent;
    if (mode !== 'now' && confirmed) this.underWay.delete(ask.id);
    if (delivered.kind !== 'pasted' || !confirmed) {
      const staysHeld = delivered.kind === 'deferred' || (mode !== 'now' && !confirmed);
      if (staysHeld) return { outcome: 'held', reason: delivered.reason };
      return this.conclude(ask, { outcome: 'failed', reason: delivered.reason }, session);
    }

    const typed = this.conclude(ask, { outcome: 'typed', reason: delivered.reason ?? UNCONFIRMED }, session);
    const submitted = confirmed.then(() => this.conclude(ask, { outcome: 'submitted' }, session));
    if (delivered.reason !== undefined) {
      if (!keepFocus) await session.seat.focus();
      return typed;
    }
    if (!board.of(session).evidence.hook) return typed;
    return Promise.race([submitted, delay(CONFIRMATION_TIMEOUT_MS, typed, { ref: false })]);
  }
}
