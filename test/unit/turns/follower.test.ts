import assert from 'node:assert/strict';
import { TurnFollower, type Span } from '../../../extension/features/turns/follower';
import { useTemporaryFolder } from '../../support/temporary-folder';

const prompt = (text: string, turnKey?: string) => ({ state: 'working', prompt: text, turnKey });
const stop = (reply: string, turnKey?: string) => ({ state: 'idle', ending: 'normal', reply, turnKey });
const command = (text: string) => ({
  state: 'working',
  call: { kind: 'shell', command: text, inBackground: false },
});
const RELOAD = Symbol('reload');

describe('following turns', () => {
  const inFolder = useTemporaryFolder();

  /** A text is a state that the status gives. Each turn comes back as its prompts, its reply and its marks. */
  function follow(events, hasHooks = true) {
    const turns = new Map<string, Span & { reply?: string }>();
    const note = (span: Span) => void turns.set(span.id, { reply: turns.get(span.id)?.reply, ...span });
    const onReply = ({ id }: Span, reply?: string) => Object.assign(turns.get(id)!, { reply });
    const start = () => new TurnFollower(inFolder(), { onRunning: note, onEnd: note, onReply });
    let follower = start();
    for (const event of events) {
      if (event === RELOAD) follower = start();
      else if (typeof event === 'string')
        follower.hearStatus(event, hasHooks, hasHooks ? undefined : 'typed');
      else follower.hearHook({ ...event, at: Date.now() });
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
    'a long silence': [[prompt('a'), 'quiet', 'unknown'], ['a running']],
    'a prompt that joins a turn': [[prompt('a', '1'), prompt('b', '1'), stop('B', '1')], ['a+b B']],
    'a queued prompt that is told of at once': [
      [prompt('a', '1'), prompt('b', '2'), stop('A', '1'), stop('B', '2')],
      ['a A', 'b B'],
    ],
    'a queued prompt that is told of under the turn before': [
      [prompt('a', '1'), prompt('b', '1'), stop('A', '1'), stop('B', '2')],
      ['a+b A', 'b B'],
    ],
    'a command that goes on in the background': [[prompt('a'), command('make &'), stop('A')], ['a A loose']],
    'an error that two hooks tell of': [[prompt('a'), { state: 'failed' }, { state: 'failed' }], ['a']],
  };
  for (const [name, [events, turns]] of Object.entries(CASES))
    it(`gets ${name} right`, () => assert.deepEqual(follow(events), turns));

  it('goes by the status without hooks, with the text of the box for a prompt', () => {
    assert.deepEqual(follow(['waiting', 'idle', 'working', 'waiting', 'working', 'idle'], false), [
      'typed loose',
    ]);
  });

  it('makes one turn of a first one that the screen shows before its hook', () => {
    assert.deepEqual(follow(['working', prompt('a'), stop('A')], false), ['a A']);
  });
});
