import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 30_000;

/** Repeats the assertions until they hold, and fails with their last error if they never do. */
export async function eventually<T>(check: () => T | Promise<T>, patience = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + patience;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}

/** Waits for the probe to give something truthy, and returns that. */
export function waitFor<T>(what: string, probe: () => T | Promise<T>, patience?: number) {
  return eventually(async () => {
    const value = await probe();
    if (!value) throw new Error(`Gave up waiting for ${what}`);
    return value as Exclude<NonNullable<T>, false>;
  }, patience);
}
