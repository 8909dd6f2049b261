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
