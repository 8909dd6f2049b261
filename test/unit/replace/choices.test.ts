import assert from 'node:assert/strict';
import {
  route,
  withChoice,
  withSuccessor,
  type Candidate,
  type Choice,
} from '../../../extension/routing/rules';

const place = { path: '/shop', key: '/shop/' };
const session = (id: string, agent: string): Candidate => ({
  id,
  agent,
  place,
  isActive: false,
  lastAskedAt: 0,
});
const [old, other, successor] = [
  session('old', 'claude'),
  session('other', 'gemini'),
  session('new', 'codex'),
];
const [earlier, fourth] = [session('earlier', 'claude'), session('fourth', 'opencode')];
const chose = (chosen: Candidate, ...among: Candidate[]) => withChoice([], place.key, chosen, among);

/** The remembered choice, the sessions beside the two, and who gets an ask after the replacement. */
const CASES: Record<string, [Choice[], Candidate[], string]> = {
  'the old agent was chosen': [chose(old, other), [other], 'new'],
  'it was chosen over the new one': [chose(old, other, successor), [other], 'new'],
  'it was chosen before a restart': [chose(earlier, other), [other], 'new'],
  'it was passed over': [chose(other, old), [other], 'other'],
  'it was passed over before a restart': [chose(other, earlier), [other], 'other'],
  'the new one was chosen meanwhile': [chose(successor, old, other), [other], 'new'],
  'the user has yet to decide about it': [chose(other, fourth), [other, fourth], 'pick'],
  'the user has yet to decide about a third': [chose(old, other), [other, fourth], 'pick'],
};

describe('remembered choices after a replacement', () => {
  for (const [title, [before, beside, expected]] of Object.entries(CASES)) {
    it(`give "${expected}" when ${title}`, () => {
      const choices = withSuccessor(before, old, successor, [old, successor, ...beside]);
      const decided = route({ place, choices, candidates: [successor, ...beside] });
      assert.equal(decided.kind === 'session' ? decided.candidate.id : decided.kind, expected);
    });
  }
});
