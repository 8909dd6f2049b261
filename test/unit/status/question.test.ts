import assert from 'node:assert/strict';
import { questionOn } from '../../../bridge/common/agents/dialog-question';
import { toolActivity } from '../../../bridge/common/agents/readers';
import { withSignal } from '../../../extension/status/evidence';
import { questionOf } from '../../../extension/status/question';
import type { Signal } from '../../../extension/status/signal';
import { READERS } from '../../support/screens/readers';
import { loadRecordings, replay } from '../../support/screens/recordings';

describe('what a waiting agent asks', () => {
  const EXPECTED: Record<string, RegExp> = {
    'busy/shell permission': /^Run touch made; sleep 8\?$/,
    'dialogs/edit permission': /^(Edit|Create) \S*b\.ts\?$/,
    'dialogs/tool permission': /send.message|^Use this tool\?$/i,
    'dialogs/question': /^Which one\?$/,
    'extensions/question': /^Which one\?$/,
    'dialogs/hook review': /^Trust the new hooks\?$/,
    'first-run/trust': /trust .*this folder\?$/i,
  };

  for (const [id, reader] of Object.entries(READERS))
    it(`is read from the recorded dialogs of ${id}`, async () => {
      const dialogs = loadRecordings(id).filter(
        ({ tour, scene, size }) => `${tour}/${scene}` in EXPECTED && size.columns === 80 && size.rows === 24,
      );
      assert.ok(dialogs.length >= 2);
      for (const dialog of dialogs) {
        const { lines } = await replay(dialog);
        assert.match(
          questionOn(lines, reader.dialogPhrases) ?? '',
          EXPECTED[`${dialog.tour}/${dialog.scene}`],
        );
      }
    });

  it('is not taken from the conversation above the dialog', () => {
    const rows = ['❯ Why is it slow?', '$ ls', '─'.repeat(40), ' Pick a colour', ' ❯ 1. Red', '   2. Blue'];
    assert.equal(questionOn(rows), undefined);
  });

  it('has no piece of a token that the screen has wrapped or cut', () => {
    const [head, tail] = ['ghp_a1B2c3D4e5F6g7H8', 'i9J0k1L2m3N4o5P6q7R8'];
    const wrapped = ['Bash command', '╌╌╌', `login ${head}`, tail, '╌╌╌', '❯ 1. Yes'];
    assert.equal(questionOn(wrapped, READERS.claude.dialogPhrases), 'Run login [redacted] [redacted]?');
    assert.equal(questionOn([`$ login ${head}`, tail, '› 1. Yes']), 'Run login [redacted]?');
    assert.equal(
      questionOn([`Log in with ${head}`, `${tail}?`, '› 1. Yes']),
      'Log in with [redacted] [redacted]?',
    );
  });

  const after = (signals: object[], onScreen?: string) =>
    questionOf(
      signals.reduce(
        (evidence, signal, sequence) =>
          withSignal(evidence, { source: 'hook', at: 0, sequence, ...signal } as Signal),
        {},
      ),
      onScreen,
    );
  const asks = (summary?: string) => ({ state: 'waiting', summary });

  it('comes from a hook that names the command or file, and else from the screen', () => {
    assert.equal(after([asks('Running npm test')], 'Proceed?'), 'Run npm test?');
    assert.equal(
      after([asks('Editing a.ts'), asks(), { summary: 'Running a sub-agent’s ls' }]),
      'Edit a.ts?',
    );
    assert.equal(after([asks('Using ExitPlanMode')], 'Exit plan mode?'), 'Exit plan mode?');
    assert.equal(after([{ state: 'working', summary: 'Running make' }, asks()]), 'Run make?');
    const question = toolActivity({}, 'ask', { questions: [{ question: 'Which one?' }] }, undefined);
    assert.equal(after([asks(question)]), 'Which one?');
  });

  it('is never that of an earlier dialog, a prompt or a reply', () => {
    assert.equal(after([asks('Running rm x'), { source: 'area', state: 'idle' }], 'Sign in'), 'Sign in');
    assert.equal(after([asks('Running rm x'), { state: 'working' }, asks()]), undefined);
    assert.equal(after([{ state: 'working', prompt: 'Go', summary: 'Go' }, asks()]), undefined);
    assert.equal(after([{ state: 'idle', summary: 'Done.' }]), undefined);
  });
});
