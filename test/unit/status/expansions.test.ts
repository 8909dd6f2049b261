import assert from 'node:assert/strict';
import { CHILDREN_DUE_MS, Expansions } from '../../../extension/ui/expansions';
import { testClock } from '../../support/clock';

describe('the expanded rows of a tree', () => {
  it('are put right after a redraw that has swallowed the events of two clicks', () => {
    const clock = testClock();
    let changes = 0;
    const rows = new Expansions(() => changes++, clock);
    for (const id of ['kept', 'closed']) rows.set(id, true);
    rows.noteTopRowsAsked();
    for (const id of ['kept', 'opened']) rows.noteChildrenAsked(id);
    clock.tick(CHILDREN_DUE_MS);
    assert.deepEqual(
      ['kept', 'closed', 'opened'].filter((id) => rows.has(id)),
      ['kept', 'opened'],
    );
    assert.equal(changes, 4);
  });
});
