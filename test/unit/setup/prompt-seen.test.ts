import assert from 'node:assert/strict';
import { Emitter } from '../../../bridge/common/base/events';
import { promptSeen, type Witnesses } from '../../../extension/features/start/arrival';
import type { Session } from '../../../extension/sessions/session';

const OPENING = 'From the editor >>>\nWhy? ';
const [own, other] = [{ id: 'own' }, { id: 'other' }] as Session[];

function watch(prompts: string[] = []) {
  const [prompted, removed] = [new Emitter<object>(), new Emitter<object>()];
  const witnesses = {
    sessions: { get: () => own, onRemove: removed.event },
    board: { of: () => ({ prompts }), onPrompt: prompted.event },
  } as unknown as Witnesses;
  return { seen: promptSeen(witnesses, own, OPENING), prompted, removed };
}

describe('an opening prompt is seen', () => {
  it('by a hook that ran before the session arrived', async () =>
    assert.ok(await watch([OPENING.trim()]).seen));

  it('by a later hook, whatever becomes of other sessions', async () => {
    const { seen, prompted, removed } = watch();
    removed.fire({ session: other });
    prompted.fire({ session: own, prompt: OPENING });
    assert.ok(await seen);
  });

  it("neither in another prompt nor by another session's hook", async () => {
    const { seen, prompted, removed } = watch(['/login']);
    prompted.fire({ session: other, prompt: OPENING });
    await new Promise(setImmediate);
    removed.fire({ session: own });
    assert.equal(await seen, false);
  });
});
