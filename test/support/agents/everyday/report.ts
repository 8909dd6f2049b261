import { markdownTable } from '../../table';
import type { Asked } from './user';

const MARKS = { channel: 'C', typed: 'T', 'left to the user': 'U' };
const KEY = 'Each letter is an ask. C: through the channel. T: typed. U: left to the user, as its case says.';

/** What became of the asks, by case and by agent. */
export class Report {
  private readonly cells = new Map<string, Map<string, string>>();
  private readonly columns = new Set<string>();
  private readonly asks: Asked[] = [];

  add(row: string, column: string, asks: Asked[], hasPassed: boolean) {
    const marks = asks.map(({ way }) => (way ? MARKS[way] : '?')).join('');
    const cells = this.cells.get(row) ?? new Map<string, string>();
    this.cells.set(row, cells.set(column, hasPassed ? marks : `FAILED ${marks}`));
    this.columns.add(column);
    this.asks.push(...asks);
  }

  toString() {
    const columns = [...this.columns];
    const rows = [...this.cells].map(([row, cells]) => [
      row,
      ...columns.map((name) => cells.get(name) ?? ''),
    ]);
    const count = (wanted: Asked['way']) => this.asks.filter(({ way }) => way === wanted).length;
    const [all, alone] = [this.asks.length, count('channel') + count('typed')];
    return [
      markdownTable([['Case (+ is connected)', ...columns], ...rows]),
      KEY,
      `${alone} of ${all} asks (${((100 * alone) / all).toFixed(1)}%) arrived by themselves, ` +
        `${count('channel')} of them through a channel. ${count('left to the user')} were left to the user, ` +
        `and ${count(undefined)} went astray.`,
    ].join('\n\n');
  }
}
