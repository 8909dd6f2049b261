import assert from 'node:assert/strict';
import { TurnFollower, type Span } from '../../../extension/features/turns/follower';
import { useTemporaryFolder } from '../../support/temporary-folder';

const prompt = (text: string, turnKey?: string) => ({ state: 'working', prompt: text, turnKey });
const stop = (reply: string, turnKey?: string) => ({ state: 'idle', ending: 'normal', reply, turnKey });
const command = (text: string, turnKey?: string) => ({
  state: 'working',
  turnKey,
  call: { kind: 'shell', command: text, inBackground: false },
});
const RELOAD = Symbol('reload');

describe('following turns', () => {
  const inFolder = useTemporaryFolder();

  /** A text is a state that the status gives. Each turn comes back as its prompts, its reply and its marks. */
  function follow(events, { hasHooks = true, tellsOfQueued = true } = {}) {
    const turns = new Map<string, Span & { reply?: string }>();
    const note = (span: Span) => void turns.set(span.id, { reply: turns.get(span.id)?.reply, ...span });
    const onReply = ({ id }: Span, reply?: string) => Object.assign(turns.get(id)!, { reply });
    const start = () => new TurnFollower(inFolder(), { onRunning: note, onEnd: note, onReply });
    let follower = start();
    for (const event of events) {
      if (event === RELOAD) follower = start();
      else if (typeof event === 'string')
        follower.hearStatus(event, hasHooks, hasHooks ? undefined : 'typed');
      else follower.hearHook({ ...event, at: Date.now() }, tellsOfQueued);
    }
    return [...turns.values()].map(({ prompts, reply, ended, looseFrom }) =>
      [prompts.join('+'), reply, !ended && 'running', looseFrom && 'loose'].filter(Boolean).join(' '),
    );
  }

  const CASES = {
    'a turn that ends after a reload': [[prompt('a'), RELOAD, stop('A')], ['a A']],
    'a spinner that outlasts the last hook': [[prompt('a'), stop('A'), 'working', 'idle'], ['a A']],
    'an interrupt, which no hook tells of': [
      [prompt('a'), 'idle', prompt('b')],
      ['a', 'b running'],
    ],
    'a turn that only seemed to have ended': [[prompt('a'), 'idle', command('make'), stop('A')], ['a A']],
    'an error that the agent gets over': [
      [prompt('a'), { state: 'failed', trouble: { isRetrying: true } }, stop('A')],
      ['a A'],
    ],
    'a long silence': [[prompt('a'), 'quiet', 'unknown'], ['a running']],
    'a queued prompt that joins a turn at a tool': [
      [prompt('a', '1'), prompt('b', '1'), command('make', '1'), stop('B', '1')],
      ['a+b B'],
    ],
    'queued prompts that get one turn of their own': [
      [prompt('a', '1'), prompt('b', '1'), prompt('c', '1'), RELOAD, stop('A', '1'), 'idle', stop('C', '2')],
      ['a A', 'b+c C'],
    ],
    'queued prompts that have keys of their own': [
      [
        prompt('a', '1'),
        prompt('b', '2'),
        prompt('c', '3'),
        command('make', '1'),
        ...['A', 'B', 'C'].map((reply, index) => stop(reply, `${index + 1}`)),
      ],
      ['a A', 'b B', 'c C'],
    ],
    'a queued prompt with no key': [[prompt('a'), prompt('b'), stop('B')], ['a+b B']],
    'a queued prompt that an interrupt took back': [
      [prompt('a', '1'), prompt('b', '1'), 'idle', prompt('c', '2'), stop('C', '2')],
      ['a', 'c C'],
    ],
    'a prompt after an interrupt that nothing showed': [
      [prompt('a', '1'), prompt('b', '2'), command('make', '2'), stop('B', '2')],
      ['a', 'b B'],
    ],
    'a command that goes on in the background': [[prompt('a'), command('make &'), stop('A')], ['a A loose']],
    'an error that two hooks tell of': [[prompt('a'), { state: 'failed' }, { state: 'failed' }], ['a']],
  };
  for (const [name, [events, turns]] of Object.entries(CASES))
    it(`gets ${name} right`, () => assert.deepEqual(follow(events), turns));

  it('goes by the status without hooks, with the text of the box for a prompt', () => {
    assert.deepEqual(
      follow(['waiting', 'idle', 'working', 'waiting', 'working', 'idle'], { hasHooks: false }),
      ['typed loose'],
    );
  });

  it('makes one turn of a first one that the screen shows before its hook', () => {
    assert.deepEqual(follow(['working', prompt('a'), stop('A')], { hasHooks: false }), ['a A']);
  });

  it('begins a turn at a prompt that is told of when it is taken up, unless it has the turn’s key', () => {
    const events = [prompt('a'), prompt('b', '1'), prompt('c', '1'), stop('C', '1')];
    assert.deepEqual(follow(events, { tellsOfQueued: false }), ['a', 'b+c C']);
  });
});
