import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { anchorOfText } from '../../../extension/features/answers/anchor';
import { askBehind } from '../../../extension/features/answers/matching';
import { Threads } from '../../../extension/features/answers/threads';
import { bySession } from '../../../extension/features/comments/review-prompt';
import { Collection } from '../../../extension/features/sources/collection';
import { useTemporaryFolder } from '../../support/temporary-folder';

const spot = { uri: 'file:///a.ts', anchor: anchorOfText('a', 0) };

describe('threads', () => {
  const inFolder = useTemporaryFolder();

  function withComments() {
    const threads = new Threads(inFolder('threads'));
    for (const number of [threads.takeNumber(), threads.takeNumber(), threads.takeNumber()]) {
      const session = { id: '1-1', name: 'api', agentName: 'Codex', folder: '/' };
      threads.save({ id: `t${number}`, spot, session, number, exchanges: [{ askId: 'x', question: '?' }] });
    }
    return threads;
  }
  const answersIn = () =>
    new Threads(inFolder('threads')).all().map(({ exchanges: [first] }) => first.answer ?? first.answeredAt);

  it('show the turn’s reply once, at the first comment that the agent has not answered', () => {
    const threads = withComments();
    threads.answerComment('1-1', 1, 'Fixed.');
    assert.ok(threads.answerAsk('x', 'All done.'));
    assert.deepEqual(answersIn(), ['Fixed.', 'All done.', 2]);
  });

  it('keep what another window on the workspace has added or dismissed', () => {
    const here = withComments();
    const there = new Threads(inFolder('threads'));
    here.answerComment('1-1', 1, 'Fixed.');
    here.remove(['t3']);
    there.save({ ...there.get('t1')!, spot: { ...spot, uri: 'file:///moved.ts' } });
    there.answerAsk('x', 'All done.');
    assert.deepEqual(answersIn(), ['Fixed.', 'All done.']);
  });

  it('take an answer only from the comment’s own session, and never reuse a number', () => {
    const threads = withComments();
    assert.throws(() => threads.answerComment('2-2', 1, 'Mine.'), /No comment 1 is open for you/);
    assert.throws(() => threads.answerComment('1-1', 9, 'Fixed.'), /The latest are 1, 2, 3/);
    threads.remove(['t1', 't2', 't3']);
    assert.equal(new Threads(inFolder('threads')).takeNumber(), 4);
  });
});

describe('the ask behind a prompt', () => {
  const record = (id: string, question: string, line: number, more = {}) => ({
    ask: {
      id,
      question,
      origin: 'editor',
      excerpts: [{ source: '/w/a.ts', lines: { from: line, to: line } }],
    },
    ...{ outcome: 'submitted', session: { id: '1-1' }, ...more },
  });
  const behind = (prompt: string, ...records) => askBehind(prompt, '1-1', () => records)?.ask.id;
  const PROMPT =
    '<pasted_content id="1">From the editor >>> about a.ts:3:\n```\nwhy\n```\nWhy    so?</pasted_content>';

  it('has its question and its place, whatever the agent adds', () => {
    assert.equal(
      behind(PROMPT, record('a', 'Why\tso?', 4), record('b', 'Why', 3), record('c', 'Why\tso?', 3)),
      'c',
    );
  });

  it('is not one that is still queued, is another session’s, or has its answer while a twin has none', () => {
    const others = [{ outcome: 'held' }, { session: { id: '2-2' } }, { answer: 'So.' }].map((more) =>
      record('a', 'Why so?', 3, more),
    );
    assert.equal(behind(PROMPT, ...others, record('b', 'Why so?', 3)), 'b');
  });

  it('is none for what the user typed in the terminal', () => {
    assert.equal(behind('a.ts:3 Why so?', record('a', 'Why so?', 3)), undefined);
  });
});

describe('comments in the Collected list', () => {
  const inFolder = useTemporaryFolder();
  const open = () => new Collection(inFolder('collected'), () => (file) => file.endsWith('.env'));
  const excerpt = { source: '/w/.env', text: 'KEY=1', onDisk: true };

  it('join a list that the first release stored', () => {
    const item = { id: 'a', excerpt: { ...excerpt, source: '/w/a.ts' } };
    writeFileSync(inFolder('collected.json'), JSON.stringify({ version: 1, items: [item] }));
    open().add([{ excerpts: [item.excerpt] }], { text: 'Why?', spot });
    assert.deepEqual(
      open().items.map(({ comment }) => comment?.text),
      [undefined, 'Why?'],
    );
  });

  it('outlive a reload without the secret that they are on', () => {
    open().add([{ excerpts: [excerpt] }], { text: 'Rotate this', spot });
    assert.deepEqual(
      open().items.map((item) => [item.comment?.text, item.excerpt.text]),
      [['Rotate this', undefined]],
    );
  });

  it('go to the session of each, and those of none go with the only one', () => {
    const parted = (...items: string[]) => [...bySession(items, (item) => item[1]).values()];
    assert.deepEqual(parted('a1', 'b', 'c1'), [['a1', 'b', 'c1']]);
    assert.deepEqual(parted('a1', 'b', 'c2'), [['a1'], ['b'], ['c2']]);
  });
});
