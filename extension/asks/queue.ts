import { isBusy } from '../../bridge/common/base/constants';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { outlineOf, type Ask, type AskOutline } from './ask';
import { requireOwned, type Addressee } from './checks';
import { HeldAsks, type Held } from './held-asks';
import type { Custodian } from './mirrored-folder';
import { whyNeverSubmitted, type Obstacle } from './plan';

export type Queued = AskOutline & Pick<Held, 'freeAfter' | 'isCarriedOver'>;

const goesByItself = (ask: Pick<Ask, 'origin' | 'question'>): boolean => !whyNeverSubmitted(ask, true);

/** One session's queued asks: their order, and which of them may go. */
export class Queue {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  /** Oldest first. */
  asks: readonly Queued[] = [];
  private readonly store: HeldAsks;
  /** The ids of the asks that the user is rewriting. */
  private readonly beingEdited = new Set<string>();
  private isBeingReplaced = false;

  constructor(
    private readonly session: Addressee,
    private readonly workspace: () => string,
    custodian: Custodian,
  ) {
    this.store = new HeldAsks(session.storage, custodian);
    this.reread();
  }

  /** The one to go next. One that the user will submit does not hold up those that go by themselves. */
  next(): Queued | undefined {
    const free = this.asks.filter((ask) => !this.whyPaused(ask));
    return free.find(goesByItself) ?? free[0];
  }

  /** Whether a new ask has to wait for one that is queued. */
  isAheadOf(ask: Pick<Ask, 'origin' | 'question'>): boolean {
    const next = this.next();
    return next !== undefined && goesByItself(next) && goesByItself(ask);
  }

  /** Why the ask would not go by itself even to an agent that is ready, if it would not. */
  whyNotDue(ask: Queued): Obstacle | undefined {
    if (ask.id !== this.next()?.id) return this.whyPaused(ask) ?? { kind: 'behind' };
    if (this.beingEdited.has(ask.id)) return { kind: 'beingEdited' };
    return this.isBeingReplaced ? { kind: 'beingReplaced' } : undefined;
  }

  /** The row of an ask whose file has gone goes too. */
  find(id: string): Held | undefined {
    const held = this.store.get(id);
    if (!held) this.reread();
    return held;
  }

  /** The way in which a turn has ended by now does not pause the ask. */
  add(ask: Ask, { isCarriedOver }: Pick<Held, 'isCarriedOver'> = {}): void {
    this.put({ ask, workspace: this.workspace(), freeAfter: this.restNow(), isCarriedOver });
  }

  /** Changes an ask, or puts back one that was taken. Throws when there is no room. */
  put(held: Held): void {
    requireOwned(this.session);
    this.store.put(held);
    this.reread();
  }

  /** Of several windows that try, one gets true. */
  take(id: string): boolean {
    const taken = this.store.take(id);
    this.reread();
    return taken;
  }

  /** Writes the asks that the disk lacks. */
  restore(): void {
    this.store.restore();
    this.reread();
  }

  /** Removes and gives the asks that no later window would find. A deleted one may have ended in another window. */
  takeUnsaved(hasEnded: (ask: Ask) => boolean): Ask[] {
    const deleted = this.store.takeVanished().filter(({ ask }) => !hasEnded(ask));
    return [...deleted, ...this.store.takeUnsaved()].map(({ ask }) => ask);
  }

  /** Ends a pause. Gives whether the ask with this id was paused. */
  resume(id: string): boolean {
    const paused = this.asks.filter((ask) => this.whyPaused(ask)).flatMap((ask) => this.find(ask.id) ?? []);
    for (const held of paused) this.put({ ...held, freeAfter: this.restNow(), isCarriedOver: undefined });
    return paused.some(({ ask }) => ask.id === id);
  }

  /** Keeps one ask, or with no id all of them, from going by itself until the result is disposed of. */
  withhold(id?: string): Disposable {
    const set = (isWithheld: boolean): void => {
      if (id === undefined) this.isBeingReplaced = isWithheld;
      else this.beingEdited[isWithheld ? 'add' : 'delete'](id);
      this.changed.fire();
    };
    set(true);
    return { dispose: () => set(false) };
  }

  private whyPaused({ freeAfter, isCarriedOver }: Queued): Obstacle | undefined {
    if (isCarriedOver) return { kind: 'carriedOver' };
    const { verdict, lastWork } = this.session.monitor.status;
    return verdict.cutShort && freeAfter !== lastWork
      ? { kind: 'paused', after: verdict.cutShort }
      : undefined;
  }

  private restNow(): number | undefined {
    const { state, lastWork } = this.session.monitor.status;
    return isBusy(state) ? undefined : lastWork;
  }

  private reread(): void {
    const asks = this.store
      .list()
      .map(({ ask, freeAfter, isCarriedOver }) => ({ ...outlineOf(ask), freeAfter, isCarriedOver }));
    if (JSON.stringify(asks) === JSON.stringify(this.asks)) return;
    this.asks = asks;
    this.changed.fire();
  }
}
