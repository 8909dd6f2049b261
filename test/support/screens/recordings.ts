/** Screens of the real agents, kept as text with its colours, so that `cat` shows them. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { IBufferCell, IBufferLine, Terminal } from '@xterm/headless';
import type { TerminalSize } from '../../../bridge/common/platform/system';
import { Emulator, rowsOf } from '../../../extension/seats/emulator';

const FOLDER = join(__dirname, '../../unit/agents/fixtures/screens');
const HEADING = /^=== (.+) (\d+)x(\d+)\n/m;

export interface Recording {
  scene: string;
  size: TerminalSize;
  /** The rows, joined by line feeds. */
  drawing: string;
}

const PLAIN = { inverse: '27', background: '49', weight: '22', ink: '39' };

/** The SGR parameters of a cell. A space looks the same in any ink, and so keeps that of the cell before it. */
function styleOf(cell: IBufferCell, before: typeof PLAIN): typeof PLAIN {
  const colour = (code: number, isRgb: boolean, value: number) =>
    isRgb ? `${code};2;${value >> 16};${(value >> 8) & 255};${value & 255}` : `${code};5;${value}`;
  const ground = {
    inverse: cell.isInverse() ? '7' : PLAIN.inverse,
    background: cell.isBgDefault() ? PLAIN.background : colour(48, cell.isBgRGB(), cell.getBgColor()),
  };
  if (cell.getChars().trim() === '') return { ...before, ...ground };
  return {
    ...ground,
    weight: PLAIN.weight + (cell.isBold() ? ';1' : '') + (cell.isDim() ? ';2' : ''),
    ink: cell.isFgDefault() ? PLAIN.ink : colour(38, cell.isFgRGB(), cell.getFgColor()),
  };
}

function drawRow(row: IBufferLine, columns: number) {
  let [text, style] = ['', PLAIN];
  for (let column = 0; column < columns; column++) {
    const cell = row.getCell(column)!;
    if (cell.getWidth() === 0) continue;
    const before = Object.values(style);
    style = styleOf(cell, style);
    const changes = Object.values(style).filter((parameters) => !before.includes(parameters));
    text += (changes.length > 0 ? `\x1b[${changes.join(';')}m` : '') + (cell.getChars() || ' ');
  }
  const repeated = (run: string, first: string) => `${first}\x1b[${run.length - 1}b`;
  return text.trimEnd().replace(/([ ─▀▄▔╌])\1{8,}/g, repeated) + (text.includes('\x1b') ? '\x1b[m' : '');
}

export function recordingOf(scene: string, terminal: Terminal): Recording {
  const size = { columns: terminal.cols, rows: terminal.rows };
  const rows = rowsOf(terminal).map((row) => drawRow(row, size.columns));
  return { scene, size, drawing: rows.join('\n').trimEnd() };
}

export function saveRecordings(agentId: string, tour: string, recordings: readonly Recording[]) {
  const parts = recordings.map(
    ({ scene, size, drawing }) => `=== ${scene} ${size.columns}x${size.rows}\n${drawing}\n`,
  );
  mkdirSync(join(FOLDER, agentId), { recursive: true });
  const file = join(FOLDER, agentId, `${tour}.ansi`);
  if (parts.length > 0) writeFileSync(file, parts.join(''));
  else rmSync(file, { force: true });
}

export function loadRecordings(agentId: string): (Recording & { tour: string })[] {
  return readdirSync(join(FOLDER, agentId)).flatMap((file) => {
    const parts = readFileSync(join(FOLDER, agentId, file), 'utf8').split(HEADING);
    return Array.from({ length: (parts.length - 1) / 4 }, (_, index) => {
      const [scene, columns, rows, drawing] = parts.slice(index * 4 + 1);
      const size = { columns: Number(columns), rows: Number(rows) };
      return { tour: basename(file, '.ansi'), scene, size, drawing: drawing.trimEnd() };
    });
  });
}

/** The screen as the extension would see it. */
export async function replay({ size, drawing }: Pick<Recording, 'size' | 'drawing'>) {
  const emulator = new Emulator(size, { onTitle: () => undefined, onProgress: () => undefined });
  await emulator.write(drawing.replaceAll('\n', '\r\n'));
  const view = emulator.view();
  emulator.dispose();
  return view;
}
