import assert from 'node:assert/strict';
import { OutputInTransit } from '../../extension/seats/output-in-transit';
import { testClock } from '../support/clock';

/** Steps such as "w0 a60": a write or an arrival, and its time. "no" and "yes" ask whether all has arrived. */
const CASES = {
  'a write and its batch': 'yes0 w0 no0 no59 a60 yes60',
  'several writes in one batch': 'w0 w20 w60 no100 a120 yes120',
  'a key typed while the batch before it is on its way': 'w0 w55 a60 no60 no110 a115 yes115',
  'the same over a slow link': 'w0 w100 a300 no300 no390 a400 yes400',
  'a batch that is a second late': 'w0 no1000 a1100 yes1100',
  'two bursts that came as one': 'w0 w55 a115 no115 yes400',
  'a write that is noticed after its batch': 'a100 w101 no101 yes320',
  'output that never comes': 'w0 no1900 yes2000 w2100 a2160 yes2160',
  'a spinner after two bursts came as one': 'w0 w100 a160 w200 a260 w300 a360 yes360 w400 no400 a460 yes460',
};

describe('output in transit', () => {
  for (const [name, steps] of Object.entries(CASES)) {
    it(`follows ${name}`, () => {
      const clock = testClock();
      const inTransit = new OutputInTransit(clock);
      for (const [step, kind, time] of steps.matchAll(/([a-z]+)(\d+)/g)) {
        clock.tick(Number(time) - clock.elapsed());
        if (kind === 'w') inTransit.noteWrite();
        else if (kind === 'a') inTransit.noteArrival();
        else assert.equal(inTransit.isEmpty, kind === 'yes', step);
      }
    });
  }
});
