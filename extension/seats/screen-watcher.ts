import { watch, type FSWatcher } from 'node:fs';
import type { ScreenView } from '../../bridge/common/agents/screen';
import { unlessFailing } from '../../bridge/common/base/errors';
import { coalesced, sleep } from '../../bridge/common/base/time';
import { sizeOfTerminal, type TerminalSize } from '../../bridge/common/platform/system';
import type { CommandOutput } from './command-output';
import type { Emulator } from './emulator';
import type { ScreenListener } from './screen';

/** Writes that are further apart than this are not one run. */
const RUN_GAP_MS = 200;
/** Longer than output takes to come back from a remote window. */
const OVERDUE_MS = 1000;

/**
 * The editor passes a command's output on only after a pause of 50 ms, so a fast spinner can hide its whole
 * screen for many seconds. This notices from the writes to the terminal's device, where the system reports them.
 */
export class HiddenOutput {
  private readonly watcher?: FSWatcher;
  private run?: { readonly since: number; last: number };

  /** `onHidden` is called for each write, while writes go on and none of them arrives. */
  constructor(
    device: string | undefined,
    private readonly onHidden: () => void,
  ) {
    if (device === undefined) return;
    // A screen whose device cannot be watched counts as still.
    this.watcher = unlessFailing(() => watch(device, { persistent: false }, () => this.noteWrite()));
    this.watcher?.on('error', () => undefined);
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

/** The pause between two looks, which bounds the work that a flood of output can cause. */
const LOOK_INTERVAL_MS = 50;
export const DEFAULT_SIZE = { rows: 50, columns: 200 };

/** Follows one agent's screen. It looks only when there is output. */
export class ScreenWatcher {
  /** Takes in all the output that has arrived. */
  readonly catchUp = coalesced(() => this.look());
  private readonly hidden: HiddenOutput;
  private isHidden = false;
  private emulator?: Emulator;
  private following = false;
  private behind = false;
  private disposed = false;

  constructor(
    readonly output: CommandOutput,
    private readonly device: string | undefined,
    private readonly listener: ScreenListener,
  ) {
    this.hidden = new HiddenOutput(device, () => {
      this.isHidden = true;
      listener.onHidden();
    });
    output.onData = () => {
      this.hidden.noteArrival();
      void this.follow();
    };
    void this.follow();
  }

  /** Whether the command has switched bracketed paste on. A shell switches it off before it starts one. */
  get isInPasteMode(): boolean {
    return this.emulator?.isInPasteMode ?? false;
  }

  get isCurrent(): boolean {
    return !this.isHidden;
  }

  view(): ScreenView {
    return this.emulator?.view() ?? { lines: [], strongLines: [] };
  }

  dispose(): void {
    this.disposed = true;
    this.output.onData = undefined;
    this.hidden.dispose();
    // A write under way must finish first, or whoever waits for it would wait for ever.
    void this.catchUp().finally(() => {
      this.emulator?.dispose();
      this.emulator = undefined;
    });
  }

  private async measure(): Promise<TerminalSize | undefined> {
    return this.device === undefined ? undefined : sizeOfTerminal(this.device).catch(() => undefined);
  }

  private async follow(): Promise<void> {
    this.behind = true;
    if (this.following) return;
    this.following = true;
    try {
      while (this.behind && !this.disposed) {
        this.behind = false;
        await this.catchUp();
        await sleep(LOOK_INTERVAL_MS);
      }
    } catch (error) {
      this.listener.onFault(error);
    }
    this.following = false;
  }

  private async look(): Promise<void> {
    if (this.disposed) return;
    if (!this.emulator) {
      const [{ Emulator }, size] = await Promise.all([import('./emulator'), this.measure()]);
      this.emulator = new Emulator(size ?? DEFAULT_SIZE, this.listener);
    }
    const pending = this.output.take();
    if (pending !== '') {
      await this.emulator.write(pending);
      this.isHidden = false;
      this.listener.onDraw();
    }
  }
}
