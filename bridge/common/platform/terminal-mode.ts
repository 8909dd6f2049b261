import { runTool } from '../base/run';

export interface TerminalSize {
  readonly rows: number;
  readonly columns: number;
}

/** Whether `stty -a` shows a terminal that hands each key to its program, not whole lines. */
export function parseRawMode(settings: string): boolean {
  return /(^|\s)-icanon(\s|$)/.test(settings);
}

/** Linux prints "rows 24; columns 80", and macOS "24 rows; 80 columns". */
export function parseSize(settings: string): TerminalSize | undefined {
  const count = (unit: string): number =>
    Number(new RegExp(`${unit} (\\d+);|(\\d+) ${unit};`).exec(settings)?.slice(1).join(''));
  const [rows, columns] = [count('rows'), count('columns')];
  return rows > 0 && columns > 0 ? { rows, columns } : undefined;
}

function readSettings(device: string): Promise<string> {
  return runTool('stty', [process.platform === 'linux' ? '-F' : '-f', device, '-a']);
}

export async function isInRawMode(device: string): Promise<boolean> {
  return parseRawMode(await readSettings(device));
}

export async function sizeOfTerminal(device: string): Promise<TerminalSize | undefined> {
  return parseSize(await readSettings(device));
}
