// Usage: npm run test:soak -- [--long] [--seed <word>]
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { HeadlessEditor } from '../support/headless/editor';
import { Soak, type Plan } from './soak';

const { values } = parseArgs({
  strict: false,
  options: { long: { type: 'boolean' }, seed: { type: 'string', default: '1' } },
});
const seed = String(values.seed);
const plan: Plan = values.long
  ? { seed, sessions: 50, windows: 3, asks: 5000, faultsOfEachKind: 12 }
  : { seed, sessions: 9, windows: 3, asks: 150, faultsOfEachKind: 2 };

// The terminals come from util-linux `script`, and the accounting reads /proc.
(process.platform === 'linux' ? describe : describe.skip)('the soak', function () {
  this.timeout(values.long ? 7_200_000 : 600_000).slow(Infinity);
  let editor: HeadlessEditor;
  before(async () => (editor = await HeadlessEditor.start()));
  after(() => editor.close());

  it(`accounts for ${plan.asks} asks to ${plan.sessions} sessions in ${plan.windows} windows, with seed ${seed}`, async () => {
    const soak = new Soak(editor, plan);
    const { counts } = soak.ledger;
    const startedAt = Date.now();
    const seconds = () => Math.round((Date.now() - startedAt) / 1000);
    const progress = setInterval(
      () => console.log(`      ${counts.asks ?? 0} asks in ${seconds()} s`),
      60_000,
    );
    await soak.run().finally(() => {
      clearInterval(progress);
      const { warm, last } = soak.heap;
      const figures = { ...counts, 'heap when warm': warm, 'heap at the end': last, seconds: seconds() };
      for (const [name, figure] of Object.entries(figures).sort()) console.log(`      ${name}: ${figure}`);
    });
    assert.equal(counts.asks, plan.asks);
    // A product that never typed, or never pressed Enter, would break no other rule.
    assert.ok(counts['ended: submitted'] >= plan.asks / 20, 'Too few asks were submitted.');
  });
});
