import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { KeptTurns } from '../../../extension/features/turns/kept-turns';
import { useBench } from './bench';

describe('the turns in a window’s memory', () => {
  const benchWith = useBench();
  const idsOf = (turns) => turns.map(({ id }) => id);

  async function withTwoSessions() {
    const bench = benchWith({ 'a.txt': 'a\n' });
    const [here, there] = [
      await bench.agent('1-1').turn((agent) => agent.edit('here.txt', 'b\n')),
      await bench.agent('2-2').turn((agent) => agent.edit('there.txt', 'c\n')),
    ];
    const live = new Set(['1-1']);
    const kept = new KeptTurns(bench.dataFolder, ({ session }) => live.has(session));
    await kept.load();
    return { bench, here, there, live, kept };
  }

  it('leave out those of other windows, which are read once and still open by their id', async () => {
    const { here, there, kept } = await withTwoSessions();
    const read = mock.method(kept.store, 'read');
    await kept.load('3-3');
    assert.equal(read.mock.callCount(), 0);
    assert.deepEqual(await kept.load('2-2'), [there]);
    assert.deepEqual(kept.read(there.id), there);
    assert.deepEqual(idsOf(kept.all()), [here.id]);
  });

  it('come and go with their session', async () => {
    const { here, there, live, kept } = await withTwoSessions();
    live.add('2-2');
    await kept.load('2-2');
    assert.deepEqual(idsOf(kept.all()), [there.id, here.id]);
    live.delete('1-1');
    kept.release('1-1');
    assert.deepEqual(idsOf(kept.all()), [there.id]);
    live.add('1-1');
    await kept.load('1-1');
    assert.deepEqual(idsOf(kept.all()), [there.id, here.id]);
  });

  it('lose what another window has trimmed', async () => {
    const { bench, here, kept } = await withTwoSessions();
    bench.kept.remove(here.id);
    await kept.trim(bench.settings);
    assert.deepEqual(kept.all(), []);
  });
});
