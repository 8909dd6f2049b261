import assert from 'node:assert/strict';
import fc from 'fast-check';
import { SESSION_STATES } from '../../bridge/common/base/constants';
import { planFor, type Situation, type Urge } from '../../extension/asks/plan';
import { SOURCES } from '../../extension/status/signal';

const SIGHTS = {
  empty: { kind: 'empty' },
  draft: { kind: 'draft', text: 'half' },
  busy: { kind: 'busy', text: '' },
  busyWithNoBox: { kind: 'busy' },
  shell: { kind: 'shell' },
  dialog: { kind: 'dialog' },
  other: { kind: 'other' },
  hidden: { kind: 'hidden' },
  coming: { kind: 'unwatched', why: { kind: 'coming' } },
  unwatched: { kind: 'unwatched', why: { kind: 'unavailable', cause: 'No.', remedy: 'Do.' } },
  noReader: { kind: 'noReader' },
} as const;
const ASK = { origin: 'editor', question: 'Why?' } as const;
const USUAL = {
  isChannelReady: false,
  isUserTyping: false,
  isBoxDue: false,
  inForeground: true,
  knowsForeground: true,
  enterAllowed: true,
};
const CHANNEL = { isChannelReady: true };

describe('how an ask goes', () => {
  for (const [sight, state, urge, expected, changes = {}] of [
    ['empty', 'idle', 'new', 'type'],
    ['empty', 'idle', 'new', 'queue notReading', { isBoxDue: true }],
    ['empty', 'failed', 'new', 'type'],
    ['empty', 'idle', 'queued', 'queue userTyping', { isUserTyping: true }],
    ['empty', 'working', 'new', 'queue settling'],
    ['empty', 'idle', 'new', 'paste settingOff', { enterAllowed: false, ...CHANNEL }],
    ['empty', 'idle', 'new', 'paste noForeground', { knowsForeground: false }],
    ['empty', 'idle', 'now', 'queue inBackground', { inForeground: false, ...CHANNEL }],
    ['draft', 'idle', 'new', 'queue draft'],
    ['draft', 'idle', 'new', 'channel', CHANNEL],
    ['draft', 'idle', 'now', 'paste onRequest'],
    ['draft', 'idle', 'new', 'paste settingOff', { enterAllowed: false }],
    ['draft', 'idle', 'queued', 'queue draft', { enterAllowed: false }],
    ['shell', 'idle', 'anyway', 'queue shellMode'],
    ['shell', 'idle', 'new', 'channel', CHANNEL],
    ['busy', 'working', 'new', 'queue working', CHANNEL],
    ['busy', 'working', 'now', 'paste onRequest'],
    ['busyWithNoBox', 'working', 'now', 'queue working'],
    ['hidden', 'working', 'new', 'paste settingOff', { enterAllowed: false }],
    ['other', 'idle', 'now', 'queue otherScreen', CHANNEL],
    ['other', 'quiet', 'new', 'queue notReading', { isBoxDue: true }],
    ['other', 'idle', 'anyway', 'paste onRequest'],
    ['other', 'idle', 'anyway', 'channel', CHANNEL],
    ['coming', 'unknown', 'new', 'queue settling', CHANNEL],
    ['coming', 'idle', 'new', 'channel', CHANNEL],
    ['unwatched', 'idle', 'new', 'queue unwatched'],
    ['unwatched', 'waiting', 'now', 'queue dialog', CHANNEL],
    ['noReader', 'quiet', 'new', 'paste noReader'],
    ['noReader', 'working', 'new', 'queue working'],
  ] as const) {
    it(`${urge}, at ${sight} and ${state} ${Object.keys(changes).join(' ')}: ${expected}`, () => {
      const verdict = { state, source: 'hook' } as const;
      const plan = planFor(ASK, urge, { ...USUAL, sight: SIGHTS[sight], verdict, ...changes });
      const detail = plan.way === 'queue' ? plan.obstacle.kind : plan.way === 'paste' ? plan.why : '';
      assert.equal(`${plan.way} ${detail}`.trim(), expected);
    });
  }

  it('never types at a dialog or a shell, and submits only what the user asked in the editor', () => {
    const situations = fc.record({
      sight: fc.constantFrom(...Object.values(SIGHTS)),
      verdict: fc.record({ state: fc.constantFrom(...SESSION_STATES), source: fc.constantFrom(...SOURCES) }),
      ...Object.fromEntries(Object.keys(USUAL).map((name) => [name, fc.boolean()])),
    }) as fc.Arbitrary<Situation>;
    const asks = fc.record({
      origin: fc.constantFrom('editor', 'socket'),
      question: fc.constantFrom('Why?', ' '),
    });
    fc.assert(
      fc.property(
        asks,
        fc.constantFrom<Urge>('new', 'queued', 'now', 'anyway'),
        situations,
        (ask, urge, situation) => {
          const { way } = planFor(ask, urge, situation);
          const { sight, verdict, enterAllowed } = situation;
          if (sight.kind === 'dialog') assert.equal(way, 'queue');
          if (sight.kind === 'shell') assert.match(way, /queue|channel/);
          if (way === 'type') assert.equal(sight.kind, 'empty');
          if (way !== 'type' && way !== 'channel') return;
          assert.deepEqual([{ ...ask }, enterAllowed], [ASK, true]);
          assert.doesNotMatch(verdict.state, /working|waiting/);
        },
      ),
      { seed: 11, numRuns: 5000 },
    );
  });
});
