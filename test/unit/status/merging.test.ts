import assert from 'node:assert/strict';
import fc from 'fast-check';
import { REPORTED_STATES } from '../../../bridge/common/base/constants';
import { SCREEN_STATES } from '../../../extension/status/screen-motion';
import { withSignal } from '../../../extension/status/evidence';
import { SessionStatus } from '../../../extension/status/session-status';
import { compareSignals, type Signal } from '../../../extension/status/signal';
import { judge, summaryOf } from '../../../extension/status/verdict';
import { useTemporaryFolder } from '../../support/temporary-folder';

const RUNS = { seed: 41, numRuns: 1000 };
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
const at = fc.integer({ min: 1, max: 20 }).map((second) => second * 1000);
const state = maybe(fc.constantFrom(...REPORTED_STATES));
const summary = maybe(fc.constantFrom('Reading', 'Editing', 'Testing'));
const screenSignal = fc.record({
  source: fc.constant('screen'),
  at,
  screen: fc.constantFrom(...SCREEN_STATES),
});
const modelSignal = fc.record({ source: fc.constant('model'), at, state, summary });
const titleSignal = fc.record({ source: fc.constantFrom('title', 'progress'), at, state });
const anySignal = fc.oneof(
  screenSignal,
  modelSignal,
  titleSignal,
  fc.record({ source: fc.constant('file'), at, state }),
  fc.record({ source: fc.constant('hook'), at, state, summary, prompt: maybe(fc.constant('Go')) }),
  fc.record({
    source: fc.constant('hook'),
    at,
    state: fc.constant('idle'),
    ending: fc.constantFrom('normal', 'interrupted'),
  }),
);
const listOf = (signal: fc.Arbitrary<unknown>) => fc.array(signal as fc.Arbitrary<Signal>, { maxLength: 14 });
const merge = (signals: Signal[]) => signals.reduce(withSignal, {});

/** "hook:idle/normal" and "screen:still", one second apart. */
function story(text: string): Signal[] {
  return text.split(' ').map((word, index) => {
    const [source, value, ending] = word.split(/[:/]/);
    return {
      source,
      at: 1000 * (index + 1),
      [source === 'screen' ? 'screen' : 'state']: value,
      ending,
    } as unknown as Signal;
  });
}

describe('merging signals', () => {
  for (const [what, signals, expected, mayPressEnter] of [
    ['a finished turn', 'hook:working hook:idle/normal screen:still', 'idle', true],
    ['an interrupt that only a title shows', 'hook:working title:working title:idle', 'idle', false],
    ['an interrupt that nothing shows', 'hook:working screen:still', 'quiet', false],
    [
      'a still screen while the status file says busy',
      'file:working hook:working screen:still',
      'working',
      false,
    ],
    ['a stillness that began before the last report', 'screen:still hook:working', 'working', false],
    ['a denial in the status file', 'hook:waiting file:waiting file:idle', 'idle', false],
    ['a prompt queued behind a dialog', 'hook:waiting file:waiting hook:working', 'waiting', false],
    ['the first of two queued turn ends', 'file:working hook:working hook:idle/normal', 'working', false],
    ['a progress sequence during a dialog', 'hook:waiting progress:working', 'waiting', false],
    ['a spinner after a dialog', 'progress:working hook:waiting screen:animated', 'working', false],
    ['an error, then an idle reminder', 'hook:working hook:failed file:idle hook:idle', 'failed', false],
    ['a turn after an error', 'hook:failed hook:working hook:idle/normal', 'idle', true],
    ["a model's word in the middle of a turn", 'hook:working model:idle', 'idle', false],
    ['a title whose screen is lost', 'title:working screen:lost', 'unknown', false],
    ['an unwatched turn that stops printing', 'hook:working screen:silent', 'unknown', false],
  ] as const) {
    it(`takes ${what} for ${expected}`, () => {
      const { state, certainlyIdle } = judge(merge(story(signals)));
      assert.deepEqual([state, certainlyIdle], [expected, mayPressEnter]);
    });
  }

  it('gives the same state and summary however signals are shuffled or repeated', () => {
    const withCopies = listOf(anySignal).chain((signals) => {
      const twice = [...signals, ...structuredClone(signals)];
      return fc.tuple(fc.constant(signals), fc.shuffledSubarray(twice, { minLength: twice.length }));
    });
    const outcome = (signals: Signal[]) => [judge(merge(signals)), summaryOf(merge(signals))];
    fc.assert(
      fc.property(withCopies, ([signals, mixed]) => assert.deepEqual(outcome(mixed), outcome(signals))),
      RUNS,
    );
  });

  it('permits no Enter unless a hook or status file has said idle, whatever else is heard', () => {
    const others = listOf(fc.oneof(screenSignal, modelSignal, titleSignal));
    fc.assert(
      fc.property(others, (signals) => !judge(merge(signals)).certainlyIdle),
      RUNS,
    );
  });

  it('permits no Enter after a turn has begun, whichever of its other signals go missing', () => {
    const turn = story(
      'hook:working file:working title:working hook:waiting file:waiting hook:working file:idle title:idle',
    );
    fc.assert(
      fc.property(fc.shuffledSubarray(turn.slice(1)), listOf(screenSignal), (heard, screens) => {
        const earlier: Signal = { source: 'hook', at: 0, state: 'idle', ending: 'normal' };
        return !judge(merge([earlier, turn[0], ...heard, ...screens])).certainlyIdle;
      }),
      RUNS,
    );
  });

  it('lets silence neither clear a dialog nor mean idle', () => {
    const silence = fc.constantFrom('still', 'lost', 'silent');
    fc.assert(
      fc.property(
        listOf(screenSignal),
        silence,
        fc.constantFrom('waiting', 'working'),
        (screens, screen, state) => {
          const heard = judge(
            merge([{ source: 'hook', at: 0, state }, ...screens, { source: 'screen', at: 1e6, screen }]),
          );
          return state === 'waiting' ? heard.state === 'waiting' : heard.state !== 'idle';
        },
      ),
      RUNS,
    );
  });
});

describe("a session's status", () => {
  const at = useTemporaryFolder();
  const ignore = () => undefined;
  let made = 0;

  function merged(signals: Signal[]) {
    const heard: Signal[] = [];
    const listener = {
      onSignal: (signal) => heard.push(signal),
      onMilestone: ignore,
      onChange: ignore,
      onFault: assert.ifError,
    };
    const status = new SessionStatus(at(String(made++)), listener);
    for (const signal of signals) status.push(signal);
    status.merge();
    return { status, heard };
  }

  it('takes each pushed signal once at most, in order, and ends with the evidence of all', () => {
    fc.assert(
      fc.property(listOf(anySignal), (signals) => {
        const { status, heard } = merged([...signals, ...structuredClone(signals)]);
        assert.ok(
          heard.every((signal, index) => index === 0 || compareSignals(heard[index - 1], signal) < 0),
        );
        assert.deepEqual(structuredClone(status.evidence), structuredClone(merge(signals)));
      }),
      { ...RUNS, numRuns: 200 },
    );
  });

  it('keeps a summary through a flood of signals', () => {
    const flood = Array.from({ length: 600 }, (_, index): Signal => ({
      source: 'hook',
      at: index + 1,
      state: 'working',
    }));
    const { status } = merged([
      { source: 'hook', at: 0, state: 'waiting', summary: 'Running make' },
      ...flood,
    ]);
    assert.deepEqual([status.state, status.summary], ['working', 'Running make']);
  });
});
