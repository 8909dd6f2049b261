import { rm } from 'node:fs/promises';
import { Emitter } from '../../../bridge/common/base/events';
import { inSlices } from '../../../bridge/common/base/time';
import { newestFirst, TurnStore, type Turn } from '../../../bridge/common/turns/store';
import { trimStore, type Limits } from './housekeeping';
import type { Shelf } from './recorder';

/** The store as this window knows it, so that a view reads no disk. */
export class KeptTurns implements Shelf {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  readonly store: TurnStore;
  private readonly byId = new Map<string, Turn>();
  private sorted?: Turn[];

  constructor(dataFolder: string) {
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

  /** Takes in the turns that it does not have yet, and those of this session afresh. */
  async load(session?: string): Promise<void> {
    for await (const id of inSlices(this.store.ids())) {
      const known = this.byId.get(id);
      const turn = !known || known.session === session ? this.store.read(id) : undefined;
      if (turn) this.byId.set(id, turn);
    }
    this.publish();
  }

  save(turn: Turn): void {
    this.store.write(turn);
    this.byId.set(turn.id, turn);
    this.publish();
  }

  remove(id: string): void {
    this.store.remove(id);
    this.forget([id]);
  }

  async trim(limits: Limits): Promise<void> {
    this.forget(await trimStore(this.store, limits));
  }

  async clear(): Promise<void> {
    await rm(this.store.folder, { recursive: true, force: true, maxRetries: 3 });
    this.forget([...this.byId.keys()]);
  }

  /** For after the store has been deleted from outside. */
  forgetMissing(): void {
    const stored = new Set(this.store.ids());
    this.forget([...this.byId.keys()].filter((id) => !stored.has(id)));
  }

  private forget(ids: readonly string[]): void {
    if (ids.filter((id) => this.byId.delete(id)).length > 0) this.publish();
  }

  private publish(): void {
    this.sorted = undefined;
    this.changed.fire();
  }
}
