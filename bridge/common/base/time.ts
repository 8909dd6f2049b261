import type { Disposable } from './events';

/** Logic that depends on time takes one of these, so that a test can move it. */
export interface Clock {
  /** The time of day, to compare with files' times. It can jump. */
  now(): number;
  /** For durations. It never goes back. */
  elapsed(): number;
  after(ms: number, task: () => void): Disposable;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, task) {
    const timeout = setTimeout(task, ms);
    return { dispose: () => clearTimeout(timeout) };
  },
};

/** One task that is due later. Once disposed of, it starts no more. */
export class Timer implements Disposable {
  private pending?: Disposable;
  private disposed = false;

  constructor(private readonly clock = systemClock) {}

  get isRunning(): boolean {
    return this.pending !== undefined;
  }

  /** Takes the place of the task that was due. */
  start(ms: number, task: () => void): void {
    this.stop();
    if (this.disposed) return;
    this.pending = this.clock.after(ms, () => {
      this.pending = undefined;
      task();
    });
  }

  /** Many calls within `ms` give one run. */
  startUnlessRunning(ms: number, task: () => void): void {
    if (!this.isRunning) this.start(ms, task);
  }

  stop(): void {
    this.pending?.dispose();
    this.pending = undefined;
  }

  dispose(): void {
    this.disposed = true;
    this.stop();
  }
}

export function every(ms: number, task: () => void): Disposable {
  const interval = setInterval(task, ms);
  return { dispose: () => clearInterval(interval) };
}

export function sleep(ms: number, clock = systemClock): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

/** The work's result. After `ms`, it is what `late` gives or throws; the work itself goes on. */
export async function withDeadline<T>(
  work: PromiseLike<T>,
  ms: number,
  late: () => T,
  clock = systemClock,
): Promise<T> {
  const timer = new Timer(clock);
  try {
    return await Promise.race([work, new Promise<void>((resolve) => timer.start(ms, resolve)).then(late)]);
  } finally {
    timer.dispose();
  }
}

/** Rejects with this sentence after `ms`. */
export function withTimeLimit<T>(work: PromiseLike<T>, ms: number, complaint: string): Promise<T> {
  return withDeadline(work, ms, () => {
    throw new Error(complaint);
  });
}

export interface Patience {
  readonly withinMs: number;
  readonly everyMs: number;
  readonly clock?: Clock;
}

/** Looks until it finds something other than false or undefined. Gives undefined when the time is up. */
export async function until<T>(
  look: () => T | false | undefined | Promise<T | false | undefined>,
  { withinMs, everyMs, clock = systemClock }: Patience,
): Promise<T | undefined> {
  const deadline = clock.elapsed() + withinMs;
  for (;;) {
    const found = await look();
    if (found !== false && found !== undefined) return found;
    if (clock.elapsed() >= deadline) return undefined;
    await sleep(everyMs, clock);
  }
}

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

const SLICE_MS = 10;

/** Gives the items, and lets timers and other work have their turn whenever the loop has run for a while. */
export async function* inSlices<T>(items: Iterable<T>): AsyncGenerator<T> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < SLICE_MS) continue;
    await new Promise((resolve) => setImmediate(resolve));
    since = performance.now();
  }
}

/** Gives a function that runs the tasks given to it one after another. */
export function oneAtATime(): <T>(task: () => T | Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => undefined);
    return result;
  };
}
