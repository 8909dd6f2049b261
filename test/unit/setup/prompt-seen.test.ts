import assert from 'node:assert/strict';
import { Emitter } from '../../../bridge/common/base/events';
import { promptSeen } from '../../../extension/features/start/arrival';
import type { Session } from '../../../extension/sessions/session';

const OPENING = 'From the editor >>>\nWhy? ';

function watch(prompts: string[] = [], hasLeft = false) {
  const [prompted, left] = [new Emitter<string>(), new Emitter<void>()];
  const session = {
    hasLeft,
    status: { prompts },
    monitor: { onPrompt: prompted.event },
    onLeave: left.event,
  };
  return { seen: promptSeen(session as unknown as Session, OPENING), prompted, left };
}

describe('an opening prompt is seen', () => {
  it('by a hook that ran before the session arrived', async () =>
    assert.ok(await watch([OPENING.trim()]).seen));

  it('by a later hook', async () => {
    const { seen, prompted } = watch();
    prompted.fire(OPENING);
    assert.ok(await seen);
  });

  it('in no other prompt', async () => {
    const { seen, prompted, left } = watch(['/login']);
    prompted.fire('Why?');
    await new Promise(setImmediate);
    left.fire();
    assert.equal(await seen, false);
  });

  it('not once the session has left', async () => assert.equal(await watch([], true).seen, false));
});
