import { Terminal, type IBufferCell, type IBufferLine } from '@xterm/headless';
import type { ScreenView } from '../../bridge/agents/signals';
import type { TerminalSize } from '../../bridge/processes/terminal-mode';

export interface SequenceListener {
  onTitle(title: string): void;
  onProgress(progress: number): void;
}

/** A terminal that nobody sees, which turns an agent's output back into its screen. */
export class Emulator {
  private readonly terminal: Terminal;

  constructor({ rows, columns }: TerminalSize, listener: SequenceListener) {
    this.terminal = new Terminal({
      rows,
      cols: columns,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.terminal.onTitleChange((title) => listener.onTitle(title));
    this.terminal.parser.registerOscHandler(9, (text) => {
      const progress = /^4;(\d)(;|$)/.exec(text)?.[1];
      if (progress !== undefined) listener.onProgress(Number(progress));
      return true;
    });
    // These repeat their work as often as they are told to, so a huge count would hang the extension host.
    for (const final of ['b', 'L', 'M', 'S', 'T', 'I', 'Z']) {
      this.terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > 1000);
    }
  }

  write(output: string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(output, resolve));
  }

  resize({ rows, columns }: TerminalSize): void {
    this.terminal.resize(columns, rows);
  }

  text(): string {
    return this.rows()
      .map((row) => row.translateToString(true).trimEnd())
      .join('\n')
      .trimEnd();
  }

  view(): ScreenView {
    const rows = this.rows();
    return {
      lines: rows.map((row) => row.translateToString(true).trimEnd()),
      strongLines: rows.map(strongTextOf),
    };
  }

  dispose(): void {
    this.terminal.dispose();
  }

  private rows(): IBufferLine[] {
    const { active } = this.terminal.buffer;
    return Array.from(
      { length: this.terminal.rows },
      (_, row) => active.getLine(active.baseY + row) ?? [],
    ).flat();
  }
}

function strongTextOf(row: IBufferLine): string {
  const shown = (cell: IBufferCell | undefined): string => (cell?.isDim() === 0 && cell.getChars()) || ' ';
  return Array.from({ length: row.length }, (_, column) => shown(row.getCell(column)))
    .join('')
    .trimEnd();
}
