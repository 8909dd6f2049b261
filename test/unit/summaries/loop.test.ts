import assert from 'node:assert/strict';
import fc from 'fast-check';
import { sleep } from '../../../bridge/common/base/time';
import { SummaryLoop, type Subject } from '../../../extension/features/summaries/loop';
import type { Message } from '../../../extension/features/summaries/prompt';
import { Refusal } from '../../../extension/features/summaries/writers';
import type { WrittenSummary } from '../../../extension/status/verdict';
import { testClock, type TestClock } from '../../support/clock';

const SECOND = 1000;

class TestSubject implements Subject {
  messages: Message[];
  promptAt = 0;
  settledHash: string | undefined;
  summary?: WrittenSummary;
  problem?: string;
  /** A busy session has something new to say at every reading. */
  isBusy = true;

  constructor(name: string) {
    this.messages = [{ role: 'user', text: name }];
  }

  async read() {
    if (this.isBusy) this.messages.push({ role: 'tool', text: `Step ${this.messages.length}` });
    return { messages: [...this.messages], promptAt: this.promptAt };
  }

  settle(hash: string, summary?: WrittenSummary) {
    Object.assign(this, { settledHash: hash, summary, problem: undefined });
  }

  fail(problem: string) {
    Object.assign(this, { summary: undefined, problem });
  }
}

describe('the summary loop', () => {
  let clock: TestClock, loop: SummaryLoop, isFocused: boolean;
  let requests: { name: string; second: number; signal: AbortSignal }[];
  let answer: (name: string) => string | Promise<string>;

  function start() {
    clock = testClock();
    [requests, isFocused, answer] = [[], true, (name) => `Working on ${name}`];
    loop = loopWith('model');
  }
  function stop() {
    loop.dispose();
  }
  beforeEach(start);
  afterEach(stop);

  function loopWith(id: string) {
    const write = async ([{ text: name }]: readonly Message[], signal: AbortSignal) => {
      requests.push({ name, second: Math.round(clock.now() / SECOND), signal });
      return answer(name);
    };
    return new SummaryLoop({
      writer: { id, write },
      timeLimitMs: 50 * SECOND,
      isFocused: () => isFocused,
      clock,
    });
  }
  function add(name: string, changes: Partial<TestSubject> = {}) {
    const subject = Object.assign(new TestSubject(name), changes);
    loop.renew(subject);
    return subject;
  }
  function prompt(subject: TestSubject) {
    subject.promptAt = clock.now();
    loop.renew(subject);
  }
  /** The fake clock gives a timer of 0 ms, set by another timer, 1 ms. */
  const until = (second: number) => clock.tickAsync(second * SECOND + 100 - clock.now());
  const asked = () => requests.map(({ name, second }) => `${name}@${second}`).join(' ');
  const after = (seconds: number, text: string) => sleep(seconds * SECOND, clock).then(() => text);
  const failWith = (error: Error) => () => Promise.reject(error);

  it('runs at once, then every 30 s with the focus and every 120 s without', async () => {
    const subject = add('a');
    await until(60);
    assert.equal(subject.summary?.text, 'Working on a');
    isFocused = false;
    loop.schedule();
    await until(350);
    isFocused = true;
    loop.schedule();
    await until(380);
    assert.equal(asked(), 'a@0 a@30 a@60 a@180 a@300 a@350 a@380');
  });

  it('runs at once after a prompt, even one that repeats the last', async () => {
    const subject = add('a', { isBusy: false });
    await until(7);
    prompt(subject);
    await until(100);
    assert.equal(asked(), 'a@0 a@7');
    assert.ok(subject.summary!.at >= subject.promptAt);
  });

  it('has one request in flight, and serves the least recently served first', async () => {
    answer = (name) => after(20, name);
    const [a] = ['a', 'b', 'c'].map((name) => add(name));
    await until(25);
    prompt(a);
    await until(100);
    assert.equal(asked(), 'a@0 b@20 c@40 a@60 b@80 c@100');
  });

  it('starves nobody behind an empty, unreadable, failing or hanging session', async () => {
    add('empty', { messages: [], isBusy: false });
    const unreadable = add('unreadable', { read: failWith(new Error('EIO')) });
    for (const name of ['failing', 'hanging', 'good']) add(name);
    answer = (name) =>
      name === 'failing' ? failWith(new Error('No'))() : after(name === 'good' ? 0 : 999, name);
    await until(110);
    assert.equal(asked(), 'failing@0 hanging@0 good@50 failing@60 good@80 hanging@110');
    assert.equal(unreadable.problem, 'EIO');
  });

  it('skips an unchanged transcript, also after a restart, until it or the model changes', async () => {
    const subject = add('a', { isBusy: false });
    const restart = (id: string) => {
      loop.dispose();
      loop = loopWith(id);
      loop.renew(subject);
    };
    await until(100);
    subject.messages.push({ role: 'assistant', text: 'News' });
    await until(200);
    restart('model');
    await until(300);
    restart('another');
    await until(400);
    assert.equal(asked(), 'a@0 a@120 a@300');
  });

  it('advances the hash only once the outcome is settled', async () => {
    answer = () => after(10, '');
    const subject = add('a', { isBusy: false });
    await until(10);
    assert.deepEqual([subject.settledHash, subject.problem], [undefined, 'The model’s reply was empty.']);
    answer = () => after(10, 'Second try');
    await until(75);
    assert.equal(subject.settledHash, undefined);
    await until(500);
    assert.deepEqual([asked(), subject.summary], ['a@0 a@70', { text: 'Second try', at: 70 * SECOND }]);
  });

  it('rejects a placeholder, and does not ask again about the same transcript', async () => {
    answer = () => 'Awaiting next task.';
    const subject = add('a', { isBusy: false });
    await until(500);
    assert.deepEqual([asked(), subject.summary, subject.problem], ['a@0', undefined, undefined]);
  });

  it('drops a result when a newer prompt came meanwhile', async () => {
    answer = () => after(10, 'Stale');
    const subject = add('a');
    await until(5);
    answer = () => after(10, 'Fresh');
    prompt(subject);
    await until(12);
    assert.deepEqual(
      [subject.summary, subject.problem, subject.settledHash],
      [undefined, undefined, undefined],
    );
    assert.deepEqual(
      requests.map(({ signal }) => signal.aborted),
      [true, false],
    );
    await until(16);
    assert.equal(subject.summary?.text, 'Fresh');
  });

  for (const ending of ['dispose', 'remove'] as const) {
    it(`drops a result and keeps no timer after ${ending}`, async () => {
      answer = () => after(10, 'Late');
      const subject = add('a');
      await until(5);
      loop[ending](subject);
      await until(11);
      assert.deepEqual([subject.summary, subject.problem, clock.countTimers()], [undefined, undefined, 0]);
      assert.ok(requests[0].signal.aborted);
    });
  }

  it('sends nothing if it stops while a transcript is being read', async () => {
    const subject = add('a');
    subject.read = () => after(1, '').then(() => ({ messages: subject.messages, promptAt: 0 }));
    await until(0);
    loop.dispose();
    await until(100);
    assert.equal(asked(), '');
  });

  it('gives up on a request at the time limit', async () => {
    answer = () => after(55, 'Late');
    const subject = add('a');
    await until(60);
    assert.deepEqual(
      [subject.summary, subject.problem],
      [undefined, 'The model did not answer within 50 s.'],
    );
    assert.ok(requests[0].signal.aborted);
  });

  it('backs off from a failing session, up to 15 minutes, and starts over after a success', async () => {
    answer = failWith(new Error('No'));
    add('a');
    await until(2700);
    assert.equal(asked(), 'a@0 a@60 a@180 a@420 a@900 a@1800 a@2700');
    requests = [];
    answer = () => (requests.length === 1 ? 'Recovered' : '');
    await until(3700);
    assert.equal(asked(), 'a@3600 a@3630 a@3690');
  });

  it('pauses for all after a refusal, prompts included, and keeps only the lines that are current', async () => {
    const [a, b, resting] = [add('a'), add('b'), add('resting', { isBusy: false })];
    await until(0);
    requests = [];
    answer = failWith(new Refusal('Slow down', 200 * SECOND));
    await until(100);
    prompt(b);
    await until(229);
    assert.equal(asked(), 'a@30');
    assert.deepEqual([a.problem, b.problem, b.summary], ['Slow down', 'Slow down', undefined]);
    assert.equal(resting.summary?.text, 'Working on resting');
    answer = failWith(new Refusal('Wrong key'));
    await until(349);
    answer = (name) => name;
    await until(350);
    assert.equal(asked(), 'a@30 b@230 a@350 b@350');
  });

  it('lets the others go first after each pause that one session causes', async () => {
    answer = (name) => (name === 'huge' ? failWith(new Refusal('Too many tokens'))() : name);
    add('huge');
    add('small');
    await until(120);
    assert.equal(asked(), 'huge@0 small@60 huge@60 small@120 huge@120');
  });

  it('never overlaps requests or shows an earlier prompt’s line, and serves all in the end', async () => {
    const step = fc.record({ who: fc.nat(3), wait: fc.nat(70), takes: fc.nat(60), fails: fc.boolean() });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      stop();
      start();
      const subjects = ['0', '1', '2', '3'].map((name) => add(name));
      let [takes, fails, running] = [0, false, undefined as AbortSignal | undefined];
      const faults: string[] = [];
      for (const subject of subjects) {
        const settle = subject.settle.bind(subject);
        subject.settle = (hash, summary) => {
          if (summary?.text !== `After ${subject.promptAt}`) faults.push('stale');
          settle(hash, summary);
        };
      }
      answer = async (name) => {
        if (running?.aborted === false) faults.push('overlap');
        const signal = (running = requests.at(-1)!.signal);
        const reply = await after(takes, fails ? '' : `After ${subjects[Number(name)].promptAt}`);
        if (running === signal) running = undefined;
        return reply;
      };
      for (const next of steps) {
        ({ takes, fails } = next);
        prompt(subjects[next.who]);
        await clock.tickAsync(next.wait * SECOND);
      }
      [takes, fails] = [40, false];
      await clock.tickAsync(1200 * SECOND);
      assert.deepEqual(faults, []);
      for (const { summary, promptAt } of subjects) assert.equal(summary?.text, `After ${promptAt}`);
    });
    await fc.assert(property, { seed: 6, numRuns: 40 });
  });
});
