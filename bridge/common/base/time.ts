/** Wraps a task so that runs never overlap. Calls made during a run share one further run. */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    waiting ??= running.then(() => {
      waiting = undefined;
      return task();
    });
    running = waiting.catch(() => undefined);
    return waiting;
  };
}

/** Runs the tasks of one key one at a time, in order. */
export class Turns<Key extends object> {
  private readonly last = new WeakMap<Key, Promise<unknown>>();

  take<T>(key: Key, task: () => Promise<T>): Promise<T> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(task);
    this.last.set(
      key,
      result.catch(() => undefined),
    );
    return result;
  }
}
