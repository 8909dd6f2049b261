import assert from 'node:assert/strict';
import { patchRows } from '../../../extension/ui/row-patch';

describe('patching the rows of a view', () => {
  const session = (label: string, ...children: object[]) => ({ id: 'session', label, children });
  const summary = (label: string) => ({ id: 'summary', label });
  const held = { id: 'held', label: 'Held' };

  it('redraws nothing when all looks the same', () => {
    assert.deepEqual(patchRows([session('idle', summary('a'))], [session('idle', summary('a'))]), []);
  });

  it('redraws only the row that changed, as the object that the view knows', () => {
    const known = { ...summary('a'), tooltip: 'stale' };
    const redrawn = patchRows([session('idle', known, held)], [session('idle', summary('b'), held)])!;
    assert.deepEqual(redrawn, [summary('b')]);
    assert.equal(redrawn[0], known);
  });

  it('redraws the parent of a row that comes or goes', () => {
    assert.deepEqual(patchRows([session('idle')], [session('idle', held)]), [session('idle', held)]);
  });

  it('leaves a list with other members, or another order, to be drawn anew', () => {
    const shown = [summary('a'), held];
    assert.equal(patchRows(shown, [held, summary('b')]), undefined);
    assert.equal(patchRows(shown, [summary('b')]), undefined);
    assert.deepEqual(shown, [summary('a'), held]);
  });
});
