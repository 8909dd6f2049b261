import assert from 'node:assert/strict';
import { anchorAt, marksOf, relocate, shifted } from '../../../extension/features/answers/anchor';

/** Each letter is a line, and a dot an empty one. Brackets hold the thread's lines. */
function parse(picture: string) {
  const lines = marksOf([...picture.replace(/[[\]]/g, '')].map((line) => line.replace('.', '')).join('\n'));
  return { lines, first: picture.indexOf('['), last: picture.indexOf(']') - 2 };
}

describe('finding a thread’s lines again', () => {
  const CASES = {
    'lines added above': ['ab[cd]ef', 'xyab[cd]ef'],
    'lines added right above and right below': ['ab[cd]ef', 'abx[cd]yef'],
    'one line with a new neighbour': ['ab[c]de', 'abx[c]de'],
    'lines added among them': ['ab[cde]fg', 'ab[cxyde]fg'],
    'all of them rewritten': ['ab[cd]ef', 'zab[uvw]ef'],
    'the first of them rewritten': ['ab[cde]fg', 'zzab[xde]fg'],
    'a move to another place': ['ab[cd]efgh', 'abefg[cd]h'],
    'a twin that is nearer than they are now': ['ab[r]cdefrgh', 'efrghzzab[r]cd'],
    'a file that is new altogether': ['ab[cd]ef', 'st[uv]wx'],
    'a file that has become shorter': ['abcd[ef]', 'x[y]'],
    'empty lines that are everywhere': ['a.b[.]c.d', 'x.a.b[.]c.d'],
  };
  for (const [name, [before, after]] of Object.entries(CASES))
    it(`copes with ${name}`, () => {
      const [old, now] = [parse(before), parse(after)];
      const { first, last } = relocate(anchorAt(old.lines, old.first, old.last), now.lines);
      assert.deepEqual([first, last], [now.first, now.last]);
    });

  it('needs no search for an edit above, below or among them', () => {
    const anchor = anchorAt(parse('abcdefgh').lines, 3, 5);
    const after = (from, to, gained) => {
      const moved = shifted(anchor, from, to, gained);
      return moved && [moved.first, moved.last];
    };
    assert.deepEqual(
      [after(0, 0, 2), after(6, 7, -1), after(4, 4, 1), after(3, 3, 0), after(2, 4, -2)],
      [[5, 7], [3, 5], [3, 6], [3, 5], undefined],
    );
  });
});
