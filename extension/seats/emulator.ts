import { Terminal, type IBufferCell, type IBufferLine } from '@xterm/headless';
import type { ScreenView } from '../../bridge/common/agents/screen';
import type { TerminalSize } from '../../bridge/common/platform/tty';

/** Any program can set its terminal's size, and each cell costs memory. No real screen is larger. */
const LARGEST: TerminalSize = { rows: 500, columns: 1000 };
/** xterm yields only between writes, and a few characters can order a thousand scrolls. */
const SLICE_LENGTH = 1024;
/** These take no room on the screen, and xterm would keep any number of them in one cell. */
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/gu;
/** A box's marker and its first three letters, also wide ones. */
const START_COLUMNS = 8;

const bounded = ({ rows, columns }: TerminalSize): TerminalSize => ({
  rows: Math.min(rows, LARGEST.rows),
  columns: Math.min(columns, LARGEST.columns),
});

export interface SequenceListener {
  onTitle(title: string): void;
  onProgress(progress: number): void;
}

/** A terminal that nobody sees, which turns an agent's output back into its screen. */
export class Emulator {
  private readonly terminal: Terminal;

  constructor(size: TerminalSize, listener: SequenceListener) {
    const { rows, columns } = bounded(size);
    const options = { scrollback: 0, allowProposedApi: true, logLevel: 'off' } as const;
    this.terminal = new Terminal({ ...options, rows, cols: columns });
    this.terminal.onTitleChange((title) => listener.onTitle(title));
    this.terminal.parser.registerOscHandler(9, (text) => {
      const progress = /^4;(\d)(;|$)/.exec(text)?.[1];
      if (progress !== undefined) listener.onProgress(Number(progress));
      return true;
    });
    // xterm remembers each link until its line scrolls away, which a repainted line never does.
    this.terminal.parser.registerOscHandler(8, () => true);
    // These repeat their work as often as they are told to, so a huge count would hang the extension host.
    for (const final of ['b', 'L', 'M', 'S', 'T', 'I', 'Z']) {
      this.terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > 1000);
    }
  }

  write(output: string): Promise<void> {
    const text = output.replace(ZERO_WIDTH, '');
    let start = 0;
    for (; start + SLICE_LENGTH < text.length; start += SLICE_LENGTH) {
      this.terminal.write(text.slice(start, start + SLICE_LENGTH));
    }
    return new Promise((resolve) => this.terminal.write(text.slice(start), resolve));
  }

  resize(size: TerminalSize): void {
    const { rows, columns } = bounded(size);
    this.terminal.resize(columns, rows);
  }

  get isInPasteMode(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  view(): ScreenView {
    return viewOf(this.terminal);
  }

  dispose(): void {
    this.terminal.dispose();
  }
}

export function rowsOf({ rows, buffer: { active } }: Terminal): IBufferLine[] {
  return Array.from({ length: rows }, (_, row) => active.getLine(active.baseY + row) ?? []).flat();
}

export function viewOf(terminal: Terminal): ScreenView {
  const rows = rowsOf(terminal);
  return {
    lines: rows.map(textOf),
    strongLines: rows.map(strongTextOf),
    leftColours: rows.map(leftColourOf),
    uncolouredStarts: rows.map(uncolouredStartOf),
  };
}

const textOf = (row: IBufferLine): string => row.translateToString(true).trimEnd();

function leftColourOf(row: IBufferLine): number | undefined {
  const cell = row.getCell(0);
  return cell?.isFgRGB() ? cell.getFgColor() : undefined;
}

function uncolouredStartOf(row: IBufferLine): string {
  const cells = Array.from({ length: START_COLUMNS }, (_, column) => row.getCell(column));
  return cells
    .map((cell) => (cell?.isFgDefault() ? cell.getChars() : '') || ' ')
    .join('')
    .trimEnd();
}

function strongTextOf(row: IBufferLine): string {
  const isFaint = (column: number): boolean => Boolean(row.getCell(column)?.isDim());
  let text = '';
  let cell: IBufferCell | undefined;
  for (let column = 0; column < row.length; column++) {
    cell = row.getCell(column, cell);
    if (!cell || cell.getWidth() === 0) continue;
    // An agent that draws its own cursor puts it on a placeholder's first letter, which is then not faint.
    const isUnderCursor = cell.isInverse() !== 0 && (isFaint(column + 1) || isFaint(column + 2));
    text += (cell.isDim() === 0 && !isUnderCursor && cell.getChars()) || ' ';
  }
  return text.trimEnd();
}
