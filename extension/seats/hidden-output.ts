import { watch, type FSWatcher } from 'node:fs';

/** Writes that are further apart than this are not one run. */
const RUN_GAP_MS = 200;
/** Longer than output takes to come back from a remote window. */
const OVERDUE_MS = 1000;

/**
 * The editor passes a command's output on only after a pause of 50 ms, so a fast spinner can hide its whole
 * screen for many seconds. This notices from the writes to the terminal's device, where the system reports them.
 */
export class HiddenOutput {
  private watcher?: FSWatcher;
  private run?: { readonly since: number; last: number };

  /** `onHidden` is called for each write, while writes go on and none of them arrives. */
  constructor(
    device: string | undefined,
    private readonly onHidden: () => void,
  ) {
    try {
      if (device !== undefined)
        this.watcher = watch(device, { persistent: false }, () => this.noteWrite()).on(
          'error',
          () => undefined,
        );
    } catch {
      // Such a screen then counts as still.
    }
  }

  noteArrival(): void {
    this.run = undefined;
  }

  dispose(): void {
    this.watcher?.close();
  }

  private noteWrite(): void {
    const now = performance.now();
    if (!this.run || now - this.run.last > RUN_GAP_MS) this.run = { since: now, last: now };
    this.run.last = now;
    if (now - this.run.since >= OVERDUE_MS) this.onHidden();
  }
}
