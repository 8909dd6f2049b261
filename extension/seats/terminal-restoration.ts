const RESTORING_MS = 5000;

/**
 * A reload makes its terminals active one after another, with no act of the user's. They can come back long after
 * the extension has started, so the time for that counts from the first of them.
 */
export class TerminalRestoration {
  private firstActiveAt?: number;

  noteActiveTerminal(now: number): void {
    this.firstActiveAt ??= now;
  }

  isOver(now: number): boolean {
    return this.firstActiveAt !== undefined && now - this.firstActiveAt >= RESTORING_MS;
  }
}
