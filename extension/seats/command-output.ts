import { watch, type FSWatcher } from 'node:fs';

/**
 * Gives the chunks of `TerminalShellExecution.read()`, and lets go of each once it has been taken.
 *
 * The editor's stream keeps every chunk in a private array until the command ends, which for an agent or a
 * server is all day. Builds rename that array, so it is known by its content. A stream without one is just read.
 */
export async function* consume(stream: AsyncIterable<string>): AsyncIterable<string> {
  const arrays = Object.values(stream).filter((value) => Array.isArray(value));
  let index = 0;
  for await (const chunk of stream) {
    // The editor reads by position, so the array must keep its length.
    for (const array of arrays) if (array[index] === chunk) Reflect.deleteProperty(array, index);
    index++;
    yield chunk;
  }
}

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

/** More than an agent's largest repaint. Under a flood, only this much of each batch is looked at. */
const MAX_PENDING_CHARACTERS = 256 * 1024;

/** The output of one command in a terminal. It keeps the newest part of what nobody has taken yet. */
export class CommandOutput {
  onData?: () => void;
  private chunks: string[] = [];
  private length = 0;

  write(chunk: string): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    if (this.length > 2 * MAX_PENDING_CHARACTERS) this.write(this.take());
    else this.onData?.();
  }

  take(): string {
    const text = this.chunks.join('');
    this.chunks = [];
    this.length = 0;
    if (text.length <= MAX_PENDING_CHARACTERS) return text;
    // A slice would keep the whole batch in memory, so the end is copied.
    return Buffer.from(text.slice(-MAX_PENDING_CHARACTERS), 'utf16le').toString('utf16le');
  }
}
