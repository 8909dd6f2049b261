import assert from 'node:assert/strict';
import { Emitter } from '../../../bridge/common/base/events';
import {
  Attention,
  RETRY_PATIENCE_MS,
  TROUBLE_GAP_MS,
  type AttentionOptions,
} from '../../../extension/sessions/attention';
import type { Milestone } from '../../../extension/status/evidence';
import { SessionStatus } from '../../../extension/status/session-status';
import type { NewSignal } from '../../../extension/status/signal';
import { testClock } from '../../support/clock';
import { useTemporaryFolder } from '../../support/temporary-folder';

const limit = { kind: 'rateLimit', isRetrying: false };
const SIGNALS = {
  works: { state: 'working' },
  retries: { state: 'working', trouble: { ...limit, isRetrying: true } },
  asks: { state: 'waiting', trouble: limit },
  fails: { state: 'failed', trouble: limit },
  ends: { state: 'idle' },
};

describe('notices of trouble', () => {
  const folder = useTemporaryFolder();
  let made = 0;

  function sessionNamed(name: string) {
    const [changed, reached] = [new Emitter<void>(), new Emitter<Milestone>()];
    const status = new SessionStatus(folder(String(made++)), {
      onSignal() {},
      onMilestone: (milestone) => reached.fire(milestone),
      onChange: () => changed.fire(),
      onFault: assert.ifError,
    });
    const monitor = { onChange: changed.event, onMilestone: reached.event };
    return {
      name,
      status,
      monitor,
      outbox: { needsUser: false },
      get isBusy() {
        return status.isBusy;
      },
    };
  }

  /** A step is what session `a` shows, "b ends" for another session, "queue" for a queued ask, or a wait. */
  function noticesOf(steps: readonly (string | number)[], isLookingAt = () => false, longTurnMs = 0) {
    const clock = testClock();
    const all = ['a', 'b', 'c'].map(sessionNamed);
    const sessions = {
      all: () => all,
      follow: (begin) => (all.forEach(begin), { dispose() {} }),
      refreshSoon: (then) => then(),
    } as unknown as AttentionOptions['sessions'];
    const attention = new Attention({
      sessions,
      isLookingAt,
      isWanted: () => true,
      longTurnMs: () => longTurnMs,
      clock,
    });
    const notices: string[] = [];
    // A milestone from before the window was up gives no notice.
    const start = Date.now() + 1000 - clock.elapsed();
    attention.onNotice(({ kind }) => notices.push(kind));
    for (const step of steps) {
      if (typeof step === 'number') clock.tick(step);
      else if (step === 'queue') all[0].outbox.needsUser = true;
      else {
        const [what, who = 'a'] = step.split(' ').reverse();
        const signal = { source: 'area', at: start + clock.elapsed(), ...SIGNALS[what] } as NewSignal;
        all.find(({ name }) => name === who)!.status.hear(signal);
        clock.tick(500);
      }
    }
    return notices;
  }

  const [LONG, GAP] = [RETRY_PATIENCE_MS, TROUBLE_GAP_MS];
  for (const [what, steps, notices] of [
    ['none for a retry that soon works', ['retries', 'works', LONG, 'ends'], ['finished']],
    ['none for two such', ['retries', 'works', GAP + 500, 'retries', 1000, 'works', LONG], []],
    ['one for retries with pauses between', ['retries', 2000, 'works', 'retries', 2000], ['retrying']],
    ['one for all retries of a turn', ['retries', LONG, 'works', GAP, 'retries', LONG], ['retrying']],
    ['one for retries and their failure', ['retries', LONG, 'works', 'fails'], ['retrying']],
    ['one for a quick failure', ['retries', 'fails', LONG], ['failed']],
    ['one for a dialog and its failure', ['works', 'asks', 'works', 'fails'], ['needsYou']],
    ['another for a paused queue', ['retries', LONG, 'queue', 'fails'], ['retrying', 'failed']],
    ['another for a later failure', ['retries', LONG, 'works', GAP, 'fails'], ['retrying', 'failed']],
    ['another in the next turn', ['retries', LONG, 'fails', 'works', 'fails'], ['retrying', 'failed']],
    ['"all done" with no failure', ['works', 'b works', 'b ends', 'ends'], ['finished', 'allDone']],
    ['none after a last failure', ['works', 'b works', 'b ends', 'fails'], ['finished', 'failed']],
    ['none after a first', ['works', 'b works', 'fails', 'b ends'], ['failed', 'finished']],
    [
      'none while a third has failed',
      ['c works', 'c fails', 'works', 'b works', 'ends', 'b ends'],
      ['failed', 'finished', 'finished'],
    ],
  ] as const)
    it(what, () => assert.deepEqual(noticesOf(steps), notices));

  it('says that all are done only after a turn long enough to look away from', () => {
    const noticesAfter = (...steps: (string | number)[]) => noticesOf(steps, () => false, 30_000);
    assert.deepEqual(noticesAfter('works', 'b works', 2000, 'b ends', 'ends'), []);
    assert.deepEqual(noticesAfter('works', 30_000, 'b works', 2000, 'b ends', 'ends'), ['allDone']);
    assert.deepEqual(noticesAfter('works', 30_000, 'ends', 'b works', 2000, 'b ends'), ['finished']);
  });

  it('tells of the failure if the user saw only the retries', () => {
    const looks = [true];
    assert.deepEqual(
      noticesOf(['retries', LONG, 'fails'], () => looks.pop() ?? false),
      ['failed'],
    );
  });
});
