import assert from 'node:assert/strict';
import fc from 'fast-check';
import { REPORTED_STATES } from '../../../bridge/common/base/constants';
import {
  AreaSignals,
  HOOK_LEAD_MS,
  REST_MS,
  TURN_START_MS,
  UNSEEN_TURN_START_MS,
} from '../../../extension/status/area-signals';
import { SCREEN_STATES } from '../../../extension/status/screen-motion';
import { SessionStatus } from '../../../extension/status/session-status';
import type { NewSignal } from '../../../extension/status/signal';
import { testClock, type TestClock } from '../../support/clock';
import { useTemporaryFolder } from '../../support/temporary-folder';

const RUNS = { seed: 41, numRuns: 100 };
const state = fc.option(fc.constantFrom(...REPORTED_STATES), { nil: undefined });
const motion = fc.record({ source: fc.constant('screen'), screen: fc.constantFrom(...SCREEN_STATES) });
const hint = fc.record({ source: fc.constantFrom('title', 'progress', 'model'), state });
const report = fc.record({ source: fc.constantFrom('hook', 'file', 'area'), state });
const listOf = (signal) => fc.array<NewSignal>(signal, { maxLength: 10 });

/** "hook:idle/normal" and "screen:still". An area that was not recognised is "area:". */
function story(text: string) {
  return text.split(' ').map((word) => {
    const [source, value, ending] = word.split(/[:/]/);
    return { source, [source === 'screen' ? 'screen' : 'state']: value || undefined, ending };
  });
}

describe("a session's status", () => {
  const folder = useTemporaryFolder();
  const ignore = () => undefined;
  let made = 0;

  function after(signals: object[], storage = folder(String(made++))) {
    const milestones: string[] = [];
    const onMilestone = ({ kind }) => milestones.push(kind);
    const status = new SessionStatus(storage, {
      onSignal: ignore,
      onMilestone,
      onChange: ignore,
      onFault: assert.ifError,
    });
    for (const signal of signals) status.hear({ at: 1000, ...signal } as NewSignal);
    return Object.assign(status, { milestones });
  }

  for (const [what, signals, expected, cutShort] of [
    ['a finished turn', 'hook:working hook:idle/normal screen:still', 'idle'],
    ['an interrupt that only a title shows', 'hook:working title:working title:idle', 'idle', 'interrupted'],
    ['an interrupt that nothing shows', 'hook:working screen:still', 'quiet', 'interrupted'],
    ['a still screen while the status file says busy', 'file:working hook:working screen:still', 'working'],
    ['a stillness that began before the last report', 'screen:still hook:working', 'working'],
    ['a denial in the status file', 'hook:waiting file:waiting file:idle', 'idle', 'interrupted'],
    ['a prompt queued behind a dialog', 'hook:waiting file:waiting hook:working', 'waiting'],
    ['the first of two queued turn ends', 'file:working hook:working hook:idle/normal', 'working'],
    ['a progress sequence during a dialog', 'hook:waiting progress:working', 'waiting'],
    ['a spinner after a dialog', 'progress:working hook:waiting screen:animated', 'working'],
    ['an error, then an idle reminder', 'hook:working hook:failed file:idle hook:idle', 'failed', 'failed'],
    ['a turn after an error', 'hook:failed hook:working hook:idle/normal', 'idle'],
    ['a title whose screen is lost', 'title:working screen:lost', 'unknown'],
    ['an unwatched turn that stops printing', 'hook:working screen:silent', 'unknown', 'interrupted'],
    ['a box at rest, with no hooks', 'area:working area:idle', 'idle'],
    ['a dialog on the screen, whatever a hook says', 'area:waiting hook:idle/normal', 'waiting'],
    ['a spinner after an approval', 'hook:waiting area:waiting area:working', 'working'],
    ['a hook that the screen has not followed yet', 'area:idle hook:working', 'working'],
    ['a turn that stops with no hook', 'hook:working area:working area:idle', 'idle', 'interrupted'],
    ['an error that only the screen shows', 'hook:working area:failed', 'failed', 'failed'],
    ['a spinner beside a stale status file', 'area:working file:idle', 'working'],
    ['a box under a title that says otherwise', 'area:idle title:working', 'idle'],
    ['a picker that the user moves in', 'area:idle area: screen:changing', 'quiet'],
    ['a box whose screen is lost', 'area:idle screen:lost', 'unknown'],
    ['a dialog whose screen is lost', 'area:waiting screen:lost', 'waiting'],
  ] as const) {
    it(`takes ${what} for ${expected}`, () => {
      const { verdict } = after(story(signals));
      assert.deepEqual([verdict.state, verdict.cutShort], [expected, cutShort]);
    });
  }

  it('believes the idle of a cut payload only if the screen or the status file agrees', () => {
    const cut = { source: 'hook', state: 'idle', ending: 'normal', unsure: true };
    const states = ['model:', 'area:idle', 'file:idle'].map(
      (other) => after([...story(`hook:working ${other}`), cut]).state,
    );
    assert.deepEqual(states, ['unknown', 'idle', 'idle']);
  });

  it('gives the same state whatever the clock says', () => {
    const timed = fc.array(fc.tuple(fc.oneof(report, motion), fc.nat()), { maxLength: 10 });
    fc.assert(
      fc.property(timed, (pairs) => {
        const [steady, jumping] = [
          pairs.map(([signal]) => signal),
          pairs.map(([signal, at]) => ({ ...signal, at })),
        ];
        assert.deepEqual(after(jumping).verdict, after(steady).verdict);
      }),
      RUNS,
    );
  });

  it('lets no title, progress sequence or word of the model outrank the screen', () => {
    fc.assert(
      fc.property(listOf(hint), fc.constantFrom(...REPORTED_STATES), (hints, shown) => {
        assert.equal(after([{ source: 'area', state: shown }, ...hints]).state, shown);
      }),
      RUNS,
    );
  });

  it('lets silence neither clear a dialog nor mean idle', () => {
    const first = fc.record({
      source: fc.constantFrom('hook', 'area'),
      state: fc.constantFrom('waiting', 'working'),
    });
    fc.assert(
      fc.property(first, listOf(motion), (signal, motions) => {
        const { state } = after([signal, ...motions]);
        return signal.state === 'waiting' ? state === 'waiting' : state !== 'idle';
      }),
      RUNS,
    );
  });

  it('counts on from the stored signals after a reload', () => {
    const storage = folder('reloaded');
    after(story('hook:idle hook:working'), storage);
    assert.equal(after(story('hook:idle/normal'), storage).state, 'idle');
  });

  describe('is in trouble', () => {
    const retry = { kind: 'rateLimit', isRetrying: true, message: '429' };
    const error = { kind: 'error', isRetrying: false, message: 'No' };
    /** A word may end in "+retry" or "+error". */
    const told = (text: string) =>
      text.split(' ').map((word) => {
        const [signal, trouble] = word.split('+');
        if (signal === 'goneOn') return { source: 'screen', hasGoneOn: true };
        return { ...story(signal)[0], trouble: { retry, error }[trouble] };
      });

    for (const [what, signals, state, trouble] of [
      ['while the screen shows a retry', 'hook:working area:working+retry', 'working', retry],
      ['no more when that has gone', 'area:working+retry area:working', 'working'],
      ['while only a hook tells of a retry', 'area:working hook:failed+retry', 'working', retry],
      ['no more once the reply comes', 'area:working hook:failed+retry goneOn', 'working'],
      ['no more at the next tool call', 'area:working hook:working+retry hook:working', 'working'],
      ['no more after an interrupt', 'hook:working+retry area:idle/interrupted', 'idle'],
      ['through a reminder', 'hook:working hook:failed+error area:idle hook:idle', 'failed', error],
      ['no more in the next turn', 'hook:failed+error area:failed+error hook:working', 'working'],
      ['no more when it goes on by itself', 'hook:failed+error area:working', 'working'],
      ['at a dialog about it', 'area:working area:waiting+error', 'waiting', error],
      ['no more when the screen is lost', 'hook:working area:working+retry screen:lost', 'working'],
      [
        'as a limit if either account says so, in the last words',
        'hook:failed+retry area:failed+error',
        'failed',
        { ...error, kind: 'rateLimit' },
      ],
    ] as const) {
      it(what, () => {
        const { verdict } = after(told(signals));
        assert.deepEqual([verdict.state, verdict.trouble], [state, trouble]);
      });
    }

    for (const [what, signals, count] of [
      ['comes before any spinner', 'area:idle area:failed', 1],
      ['a reload finds', 'title:idle area:failed', 0],
      ['scrolls away and back', 'area:working area:failed area:idle area:failed', 1],
      ['comes again after a good turn', 'area:failed area:working area:idle area:failed', 1],
    ] as const) {
      it(`with ${count} notices of a failure that ${what}`, () =>
        assert.equal(after(told(signals)).milestones.filter((kind) => kind === 'failed').length, count));
    }

    it('with its error for a summary only as long as that lasts', () => {
      const prompt = { source: 'hook', state: 'working', prompt: 'Go', summary: 'Go' };
      const refused = { ...told('hook:failed+retry')[0], summary: '429' };
      const summaries = [[], told('goneOn')].map((rest) => after([prompt, refused, ...rest]).summary);
      assert.deepEqual(summaries, ['429', 'Go']);
    });

    it('after a reload, and tells of retries once in a turn', () => {
      const storage = folder('retrying');
      assert.ok(after(told('hook:working hook:working+retry'), storage).claimRetryNotice());
      const reloaded = after([], storage);
      assert.deepEqual([reloaded.verdict.trouble, reloaded.claimRetryNotice()], [retry, false]);
      assert.ok(after(told('hook:idle/normal hook:working+retry'), storage).claimRetryNotice());
    });
  });

  describe('finishes a turn', () => {
    const prompt = { source: 'hook', state: 'working', prompt: 'Go' };
    const wake = { source: 'hook', state: 'working' };
    const stop = (...tasks: string[]) => ({
      source: 'hook',
      state: 'idle',
      ending: 'normal',
      tasks,
      backgroundWork: tasks.length > 0,
    });

    for (const [what, signals, milestones] of [
      [
        'once, when the last of its tasks has ended',
        [prompt, stop('a', 'b'), wake, stop('b'), wake, stop()],
        ['finished'],
      ],
      [
        'beside a server from an earlier turn',
        [prompt, stop('server'), prompt, stop('server')],
        ['finished'],
      ],
      ['that only the screen shows', story('area:idle area:working area: area:idle'), ['finished']],
      ['but not one that the user stopped', story('area:working area:idle/interrupted'), []],
      ['but makes none of a dialog at the start', story('area:waiting area:idle'), ['needsYou']],
    ] as const)
      it(what, () => assert.deepEqual(after([...signals]).milestones, milestones));
  });

  describe('follows the input area', () => {
    let clock: TestClock;
    let status: SessionStatus;
    let area: AreaSignals;
    const stateAfter = (ms: number) => (clock.tick(ms), status.state);

    function hook(signal: string) {
      status.hear({ ...story(`hook:${signal}`)[0], at: 0 } as NewSignal);
      area.noteHook();
    }

    beforeEach(() => {
      [clock, status] = [testClock(), after([])];
      area = new AreaSignals(status, clock);
      area.see({ kind: 'busy' });
    });

    it('into rest, unless the spinner is back in a moment', () => {
      area.see({ kind: 'empty' });
      clock.tick(REST_MS - 1);
      area.see({ kind: 'busy' });
      assert.equal(stateAfter(HOOK_LEAD_MS), 'working');
      area.see({ kind: 'empty' });
      assert.equal(stateAfter(REST_MS), 'idle');
    });

    it('at once when a hook has ended the turn, before or after the screen', () => {
      hook('working');
      area.see({ kind: 'empty' });
      assert.equal(stateAfter(HOOK_LEAD_MS - 1), 'working');
      hook('idle/normal');
      assert.equal(status.state, 'idle');
      area.see({ kind: 'busy' });
      assert.equal(stateAfter(REST_MS), 'idle', 'A late spinner is no new turn.');
      area.see({ kind: 'empty' });
      assert.deepEqual([status.state, status.verdict.cutShort], ['idle', undefined]);
    });

    it('only after the lag of an agent whose screen can be far behind, unless it shows an interrupt', () => {
      area = new AreaSignals(status, clock, () => 5000);
      area.see({ kind: 'empty' });
      hook('working');
      assert.deepEqual([stateAfter(4999), stateAfter(1)], ['working', 'idle']);
      hook('working');
      area.see({ kind: 'busy' });
      area.see({ kind: 'empty' });
      assert.equal(stateAfter(4999), 'working');
      area.see({ kind: 'empty', cutShort: 'interrupted' });
      assert.equal(stateAfter(REST_MS), 'idle');
    });

    it('with a retry that a fast spinner has since hidden, until the screen shows none', () => {
      const trouble = { kind: 'error', isRetrying: true } as const;
      area.see({ kind: 'busy' }, trouble);
      area.see({ kind: 'hidden' });
      assert.deepEqual(status.verdict.trouble, trouble);
      area.see({ kind: 'busy' });
      assert.equal(status.verdict.trouble, undefined);
    });

    it('past a hook whose dialog was answered between two looks', () => {
      hook('waiting');
      assert.deepEqual([stateAfter(HOOK_LEAD_MS - 1), stateAfter(1)], ['waiting', 'working']);
    });

    it('only when a turn has had time to show, after our own prompt', () => {
      area.see({ kind: 'empty' });
      clock.tick(REST_MS);
      area.noteSubmission();
      assert.deepEqual([stateAfter(TURN_START_MS - 1), stateAfter(1)], ['working', 'idle']);
    });

    for (const hasHooks of [true, false])
      it(`after our own prompt while the screen is lost, ${hasHooks ? 'by a hook' : 'in time'}`, () => {
        area.see({ kind: 'noReader' });
        status.hear({ source: 'screen', screen: 'lost', at: clock.now() });
        area.noteSubmission();
        assert.equal(stateAfter(UNSEEN_TURN_START_MS - 1), 'working');
        if (hasHooks) hook('idle/normal');
        assert.equal(stateAfter(hasHooks ? 0 : 1), hasHooks ? 'idle' : 'unknown');
      });

    it('not on a new page that comes between our prompt and its turn', () => {
      area.see({ kind: 'empty' });
      clock.tick(REST_MS);
      area.noteSubmission();
      area.see({ kind: 'other' });
      clock.tick(TURN_START_MS);
      area.see({ kind: 'empty' });
      assert.deepEqual([stateAfter(TURN_START_MS - 1) === 'idle', stateAfter(1)], [false, 'idle']);
    });
  });
});
