import assert from 'node:assert/strict';
import { ScreenMotion, STILL_AFTER_MS } from '../../../extension/status/screen-motion';
import { testClock, type TestClock } from '../../support/clock';

describe("a screen's motion", () => {
  let clock: TestClock;
  let motion: ScreenMotion;
  let heard: string[];

  beforeEach(() => {
    clock = testClock();
    heard = [];
    motion = new ScreenMotion((state) => heard.push(state), clock);
    motion.observe('start');
  });

  it('is still once the text has held, though the agent repaints it', () => {
    clock.tick(STILL_AFTER_MS - 1);
    motion.observe('start');
    assert.deepEqual(heard, ['changing']);
    clock.tick(1);
    assert.deepEqual(heard, ['changing', 'still']);
  });

  it('counts stillness anew from a report, so that it cannot overtake one', () => {
    clock.tick(STILL_AFTER_MS - 1);
    motion.noteReport();
    clock.tick(STILL_AFTER_MS - 1);
    assert.deepEqual(heard, ['changing']);
  });

  for (const [what, gap, expected] of [
    ['a spinner for animation', 100, ['changing', 'animated']],
    ["a dialog's blinking for none", 600, ['changing']],
  ] as const) {
    it(`takes ${what}`, () => {
      for (let frame = 0; frame < 20; frame++) {
        clock.tick(gap);
        motion.observe(`frame ${frame}`);
      }
      assert.deepEqual(heard, expected);
    });
  }
});
