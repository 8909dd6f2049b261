import assert from 'node:assert/strict';
import { conversationsOn } from '../../../extension/features/resume/recognition';
import { useTemporaryHome } from '../../support/agents/temporary-home';

describe('the conversation on a screen', () => {
  const home = useTemporaryHome();
  async function shown(screen: string[], turns: Record<string, [prompt: string, reply: string]>) {
    const candidates = Object.entries(turns).map(([id, [prompt, reply]]) => {
      const messages = [
        { role: 'user', text: prompt },
        { role: 'assistant', text: reply },
      ];
      return { id, transcript: home.write(id, JSON.stringify(messages)) };
    });
    return (await conversationsOn(screen, candidates, JSON.parse)).map(({ id }) => id);
  }

  it('is known by its reply, wrapped and rendered, when the prompt has scrolled away', async () => {
    const screen = ['• The factor in total() is', '  too small.', '› '];
    const turns = {
      mine: ['Why?', 'The **factor** in `total()` is too small.'],
      other: ['Why?', 'The tests pass now, all of them.'],
    };
    assert.deepEqual(await shown(screen, turns as never), ['mine']);
  });

  it('is told from one with the same reply by its prompt, and not from its twin', async () => {
    const [screen, reply] = [['› Fix the tests', '• All of that is done now.'], 'All of that is done now.'];
    assert.deepEqual(
      await shown(screen, { other: ['Fix the docs', reply], mine: ['Fix the tests', reply] }),
      ['mine'],
    );
    assert.equal(
      (await shown(screen, { one: ['Fix the tests', reply], twin: ['Fix the tests', reply] })).length,
      2,
    );
  });

  it('is not taken from a word or two', async () => {
    assert.deepEqual(await shown(['› yes', '• Done.'], { other: ['yes', 'Done.'] }), []);
  });
});
