import { MAX_QUEUED_SIGNALS } from '../../bridge/common/base/limits';
import { compareSignals, type Signal } from './signal';

/** One session's signals that wait to be merged: in order of time, without duplicates, and bounded. */
export class SignalQueue {
  private signals: Signal[] = [];
  /** The latest summary of each source whose own signal was dropped. */
  private readonly carried = new Map<Signal['source'], Signal>();

  constructor(private readonly capacity = MAX_QUEUED_SIGNALS) {}

  push(signal: Signal): void {
    const before = this.signals.findLastIndex((queued) => compareSignals(queued, signal) <= 0);
    const neighbour = this.signals[before];
    if (neighbour && compareSignals(neighbour, signal) === 0) return;
    this.signals.splice(before + 1, 0, signal);
    const dropped = this.signals.length > this.capacity ? this.signals.shift() : undefined;
    if (dropped?.summary === undefined) return;
    const { source, at, summary } = dropped;
    if (at >= (this.carried.get(source)?.at ?? -Infinity)) this.carried.set(source, { source, at, summary });
  }

  /** Empties the queue, oldest first. */
  drain(): Signal[] {
    const drained = [...[...this.carried.values()].sort(compareSignals), ...this.signals];
    this.signals = [];
    this.carried.clear();
    return drained;
  }
}
