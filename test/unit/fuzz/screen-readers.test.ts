import assert from 'node:assert/strict';
import fc from 'fast-check';
import { showsOnly } from '../../../bridge/common/agents/screen';
import { READERS } from '../../support/screens/readers';
import { loadRecordings, replay } from '../../support/screens/recordings';

const KINDS = /^(empty|draft|busy|shell|dialog|other)$/;
/** The emulator's largest screen. A pattern that backtracks takes seconds on it. */
const [ROWS, COLUMNS, LONGEST_MS] = [500, 1000, 250];

for (const [id, reader] of Object.entries(READERS)) {
  describe(`fuzzing the screen reader of ${id}`, () => {
    const recordings = loadRecordings(id);

    it('reads any mixture of real rows and noise', async () => {
      const views = await Promise.all(recordings.filter((_, index) => index % 10 === 0).map(replay));
      const row = fc.oneof(
        fc.constantFrom(...views.flatMap(({ lines }) => lines)),
        fc.string({ unit: 'binary' }),
      );
      const rows = fc.array(row, { maxLength: 8 });
      const property = fc.property(
        fc.constantFrom(...views),
        fc.nat(30),
        fc.nat(30),
        rows,
        (view, start, count, noise) => {
          const lines = view.lines.toSpliced(start, count, ...noise);
          for (const strongLines of [lines, view.strongLines, []]) {
            const area = reader.read({ lines, strongLines });
            assert.match(area.kind, KINDS);
            assert.doesNotMatch(reader.readTrouble?.({ lines, strongLines })?.message ?? '', /\p{Cc}/u);
            if (area.kind === 'draft') assert.equal(showsOnly(reader, `${area.text}\0`, area.text), false);
          }
        },
      );
      fc.assert(property, { seed: 1, numRuns: 500 });
    });

    it('is quick on the largest screen, filled with what its patterns repeat', async () => {
      const box = (await replay(recordings.find(({ scene }) => scene === 'after a turn')!)).lines.slice(-8);
      for (const filling of [' ', 'a ', '─', '┃ ', '(1s ', '· esc ', ' · 1', '漢']) {
        for (const start of ['', ' ', '✻ ']) {
          const filled = Array<string>(ROWS - box.length).fill(`${start.padEnd(COLUMNS - 1, filling)}x`);
          for (const lines of [
            [...filled, ...box],
            [...box, ...filled],
          ]) {
            const before = process.cpuUsage();
            reader.read({ lines, strongLines: lines });
            reader.readTrouble?.({ lines, strongLines: lines });
            const milliseconds = process.cpuUsage(before).user / 1000;
            assert.ok(milliseconds < LONGEST_MS, `"${start}${filling}" took ${milliseconds} ms`);
          }
        }
      }
    });
  });
}
