// Usage: npm run test:soak -- [--full] [--seed <word>] [--asks <number>]
// It needs bash and util-linux `script`. The long run has about 200 processes, which `nice` may not reach.
//
// To check the accounting itself, break the product in one of these ways. Each fails the short run:
// - `Typist.pressEnter` ignores the screen and the state, or that the agent has lost its terminal.
// - `planFor` types into a draft.
// - `Delivery` types an ask whatever the channel's receipt, or `HeldAsks.take` leaves the file.
// - `AskHistory.begin` records nothing.
// - `Sessions` keeps the sessions that have ended, or `Turns` their turns.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { isFullRun } from '../../support/full-run';
import { useHeadlessEditor } from '../../support/integration/editor';
import { describeOnLinux } from '../../support/systems';
import { Soak, type Plan } from './soak';

const { values } = parseArgs({
  strict: false,
  options: { seed: { type: 'string', default: '1' }, asks: { type: 'string' } },
});
const seed = String(values.seed);
const plan: Plan = isFullRun
  ? { seed, sessions: 50, windows: 3, asks: Number(values.asks ?? 20_000), faultsOfEachKind: 12 }
  : { seed, sessions: 6, windows: 3, asks: Number(values.asks ?? 50), faultsOfEachKind: 1 };

describeOnLinux('the soak', function () {
  this.timeout(isFullRun ? 7_200_000 : 600_000).slow(Infinity);
  const editor = useHeadlessEditor();

  it(`accounts for ${plan.asks} asks to ${plan.sessions} sessions in ${plan.windows} windows, with seed ${seed} [slow]`, async () => {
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
    assert.ok(counts['disturbances between paste and Enter'] > 0, 'No paste was disturbed.');
    // A product that never sent anything would break no other rule.
    for (const way of ['by typing', 'through a channel'])
      assert.ok(counts[`ended: submitted ${way}`] >= plan.asks / 10, `Too few asks were submitted ${way}.`);
  });
});
