/**
 * Calls `TerminalShellExecution.read()` so that its stream listens from this moment on.
 *
 * The editor's stream begins to listen in a microtask. A remote window can hand over the start, output and end of
 * a quick command with no microtask between them, and all of that output would be lost. So what `read` queues is
 * run at once. A stream that queues nothing is just opened.
 */
export function openAtOnce(read: () => AsyncIterable<string>): AsyncIterable<string> {
  const queued: (() => void)[] = [];
  const { queueMicrotask } = globalThis;
  globalThis.queueMicrotask = (task) => queued.push(task);
  try {
    return read();
  } finally {
    globalThis.queueMicrotask = queueMicrotask;
    for (const task of queued) task();
  }
}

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

/** More than an agent's largest repaint. Under a flood, only this much of each batch is looked at. */
const MAX_CHARACTERS = 256 * 1024;

function endOf(chunks: readonly string[]): string {
  const text = chunks.join('');
  if (text.length <= MAX_CHARACTERS) return text;
  // A slice would keep the whole text in memory, so the end is copied.
  return Buffer.from(text.slice(-MAX_CHARACTERS), 'utf16le').toString('utf16le');
}

/** The newest output of one command in a terminal. It is the only reader of the editor's stream. */
export class CommandOutput {
  onData?: () => void;
  hasEnded = false;
  /** Whether some of it has gone to a reader, so that the next one misses the start. */
  hasBeenTaken = false;
  /** Settles when the command has ended. */
  readonly ended: Promise<void>;
  private chunks: string[] = [];
  private length = 0;
  private takenChunks = 0;

  /** `typed` is the command as the shell reports it. */
  constructor(
    stream?: AsyncIterable<string>,
    readonly typed = '',
  ) {
    this.ended = stream ? this.read(stream) : new Promise(() => undefined);
  }

  write(chunk: string): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    if (this.length > 2 * MAX_CHARACTERS) {
      const [kept, fresh] = [this.tail(), endOf(this.chunks.slice(this.takenChunks))];
      this.chunks = [kept.slice(0, kept.length - fresh.length), fresh];
      [this.length, this.takenChunks] = [kept.length, 1];
    }
    this.onData?.();
  }

  get hasNews(): boolean {
    return this.chunks.length > this.takenChunks;
  }

  /** What has come since the last call. */
  take(): string {
    const fresh = this.chunks.slice(this.takenChunks);
    this.takenChunks = this.chunks.length;
    this.hasBeenTaken = true;
    return endOf(fresh);
  }

  /** The end of all the output, taken or not. */
  tail(): string {
    return endOf(this.chunks);
  }

  private async read(stream: AsyncIterable<string>): Promise<void> {
    try {
      for await (const chunk of consume(stream)) this.write(chunk);
    } finally {
      this.hasEnded = true;
    }
  }
}
