import { createClock } from '@sinonjs/fake-timers';

/** A clock to hand to the code under test. It moves only by `tick` or `tickAsync`, and no global is replaced. */
export function testClock() {
  const fake = createClock(0);
  return {
    now: () => fake.now,
    elapsed: () => fake.now,
    after(ms: number, task: () => void) {
      const timeout = fake.setTimeout(task, ms);
      return { dispose: () => fake.clearTimeout(timeout) };
    },
    tick: fake.tick,
    tickAsync: fake.tickAsync,
    countTimers: fake.countTimers,
  };
}
export type TestClock = ReturnType<typeof testClock>;

/** A clock that jumps to each timer's end, once other work has had its turn. */
export function hurriedClock() {
  const clock = testClock();
  function after(ms: number, task: () => void) {
    setImmediate(() => clock.tick(ms));
    return clock.after(ms, task);
  }
  return { ...clock, after };
}
