import { rm } from 'node:fs/promises';
import { Emitter } from '../../../bridge/common/base/events';
import { inSlices, oneAtATime } from '../../../bridge/common/base/time';
import { newestFirst, TurnStore, type Turn } from '../../../bridge/common/turns/store';
import { trimStore, type Limits } from './housekeeping';
import type { Shelf } from './recorder';

/** The turns that this window shows, in memory, so that a view reads no disk. The store has those of all windows. */
export class KeptTurns implements Shelf {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  readonly store: TurnStore;
  private readonly byId = new Map<string, Turn>();
  /** The ids of the other turns, by session, so that no load reads them again. */
  private readonly unshown = new Map<string, string[]>();
  private readonly inTurn = oneAtATime();
  private sorted?: Turn[];

  constructor(
    dataFolder: string,
    private readonly isShown: (turn: Turn) => boolean = () => true,
  ) {
    this.store = new TurnStore(dataFolder);
  }

  /** Newest first. */
  all(): readonly Turn[] {
    return (this.sorted ??= [...this.byId.values()].sort(newestFirst));
  }

  of(session: string): Turn[] {
    return this.all().filter((turn) => turn.session === session);
  }

  /** From the disk, where another window may have changed it. */
  read(id: string): Turn {
    const turn = this.store.read(id);
    if (turn) return turn;
    this.forget([id]);
    throw new Error('That turn is not kept. It may have been cleared, or dropped to make room.');
  }

  /** Takes in the turns that are new to it, and this session's afresh. Gives all of the latter, newest first. */
  load(session?: string): Promise<Turn[]> {
    return this.inTurn(async () => {
      const passedOver = new Set([...this.unshown.values()].flat());
      if (session !== undefined) {
        for (const id of this.unshown.get(session) ?? []) passedOver.delete(id);
        this.unshown.delete(session);
      }
      const own: Turn[] = [];
      for await (const id of inSlices(this.store.ids())) {
        const known = this.byId.get(id);
        const turn = (known ? known.session === session : !passedOver.has(id)) && this.store.read(id);
        if (turn) this.place(turn);
        if (turn && turn.session === session) own.push(turn);
      }
      this.publish();
      return own.sort(newestFirst);
    });
  }

  /** Call it when a session has left, since that changes what is shown. */
  release(session: string): void {
    for (const turn of this.of(session)) this.place(turn);
    this.publish();
  }

  save(turn: Turn): void {
    this.store.write(turn);
    this.place(turn);
    this.publish();
  }

  remove(id: string): void {
    this.store.remove(id);
    this.forget([id]);
  }

  async trim(limits: Limits): Promise<void> {
    await trimStore(this.store, limits);
    this.forgetMissing();
  }

  async clear(): Promise<void> {
    await rm(this.store.folder, { recursive: true, force: true, maxRetries: 3 });
    this.forgetMissing();
  }

  /** Any window may have trimmed the store, or the user deleted it. */
  forgetMissing(): void {
    const stored = new Set(this.store.ids());
    this.forget([...this.byId.keys()].filter((id) => !stored.has(id)));
    for (const [session, ids] of this.unshown) {
      const left = ids.filter((id) => stored.has(id));
      if (left.length > 0) this.unshown.set(session, left);
      else this.unshown.delete(session);
    }
  }

  private place(turn: Turn): void {
    const { id, session } = turn;
    if (this.isShown(turn)) {
      this.byId.set(id, turn);
      return;
    }
    this.byId.delete(id);
    const ids = this.unshown.get(session) ?? [];
    if (!ids.includes(id)) ids.push(id);
    this.unshown.set(session, ids);
  }

  private forget(ids: readonly string[]): void {
    if (ids.filter((id) => this.byId.delete(id)).length > 0) this.publish();
  }

  private publish(): void {
    this.sorted = undefined;
    this.changed.fire();
  }
}
