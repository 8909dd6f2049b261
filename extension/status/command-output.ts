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
    const text = this.chunks.join('').slice(-MAX_PENDING_CHARACTERS);
    this.chunks = [];
    this.length = 0;
    return text;
  }
}
