import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { Timer } from '../../bridge/common/base/time';
import { explainWriteFault, tryWriting } from '../../bridge/common/store/write-faults';

/** No event says that a disk has room again. */
const RETRY_MS = 2000;
const MEANWHILE = 'Until then, status can be late, turns may not be kept, and a reload can lose queued asks.';

export interface Problem {
  readonly text: string;
  readonly remedy: string;
}

/** What this window fails to save. It tells of each cause once, and has the writes tried again until they work. */
export class StorageFaults implements Disposable {
  private readonly noticed = new Emitter<string>();
  readonly onNotice = this.noticed.event;
  private readonly writable = new Emitter<void>();
  /** The data folder takes writes. What still fails is to be reported anew. */
  readonly onWritable = this.writable.event;
  private readonly bySubject = new Map<string, Problem>();
  /** Since all was last well: the remedies that the user has heard of, and the subjects in the log. */
  private readonly told = new Set<string>();
  private readonly timer = new Timer();

  constructor(
    private readonly dataFolder: string,
    private readonly log: Log,
  ) {}

  current(): Problem[] {
    return [...this.bySubject.values()];
  }

  /** `subject` is what could not be saved, in the user's words. */
  report(subject: string, error: unknown): void {
    const { cause, remedy } = explainWriteFault(error, this.dataFolder);
    const text = `Socratic Shell cannot save ${subject}: ${cause}.`;
    this.bySubject.set(subject, { text, remedy });
    this.timer.startUnlessRunning(RETRY_MS, () => this.retry());
    if (!this.told.has(subject)) this.log.error(`${text} ${messageOf(error)}`);
    if (!this.told.has(remedy)) this.noticed.fire(`${text} ${remedy} ${MEANWHILE}`);
    this.told.add(subject).add(remedy);
  }

  /** For a loss that a full disk would explain. It is reported only if a write fails now. */
  suspect(subject: string): void {
    try {
      tryWriting(this.dataFolder);
    } catch (error) {
      this.report(subject, error);
    }
  }

  dispose(): void {
    this.timer.dispose();
  }

  private retry(): void {
    if (this.bySubject.size === 0) {
      this.told.clear();
      this.log.info('Everything can be saved again.');
      return;
    }
    this.timer.start(RETRY_MS, () => this.retry());
    try {
      tryWriting(this.dataFolder);
    } catch {
      return;
    }
    this.bySubject.clear();
    this.writable.fire();
  }
}
