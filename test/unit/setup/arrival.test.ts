import assert from 'node:assert/strict';
import { awaitArrival } from '../../../extension/features/start/arrival';
import type { Session } from '../../../extension/sessions/session';

const sessionIn = (shellPid: number, device?: string) =>
  ({ seat: { terminal: { shellPid } }, process: { root: { terminal: device && { device } } } }) as Session;

/** Each refresh moves on to the next list of sessions. */
function sessionsOverTime(...lists: Session[][]) {
  let current: Session[] = [];
  return { refresh: async () => void (current = lists.shift() ?? current), all: () => current };
}

describe('waiting for a started agent', () => {
  const expected = { agentName: 'Codex', shellPid: 7, whyGone: () => undefined };

  it('gives the session of its own terminal, and announces it once', async () => {
    const [other, own] = [sessionIn(6), sessionIn(7)];
    const seen: Session[] = [];
    const sessions = sessionsOverTime([other], [other, own]);
    assert.equal(await awaitArrival(sessions, { ...expected, onSeen: (each) => seen.push(each) }), own);
    assert.deepEqual(seen, [own]);
  });

  it('does not count an agent that exits before it takes input', async () => {
    const reasons = [undefined, 'It exited with code 2.'];
    const sessions = sessionsOverTime([sessionIn(7, '/dev/null')], []);
    await assert.rejects(
      awaitArrival(sessions, { ...expected, whyGone: () => reasons.shift() }),
      /Codex did not start\. It exited with code 2/,
    );
  });

  it('gives up on an agent that never shows', () =>
    assert.rejects(awaitArrival(sessionsOverTime([]), expected, 0), /Codex was not seen to start/));
});
