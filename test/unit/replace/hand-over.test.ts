import assert from 'node:assert/strict';
import { Attachments } from '../../../bridge/common/store/attachments';
import type { Message } from '../../../extension/asks/compose';
import { draftHandOver, handOverAsk, type Work } from '../../../extension/features/replace/hand-over';
import type { ChangedFile } from '../../../extension/features/review/changes';
import { openingPrompt } from '../../../extension/features/start/launch';
import { agentWithId } from '../../support/agents/temporary-home';
import { KEY_LINE, PRIVATE_KEY, TOKENS } from '../../support/made-up-secrets';

const draft = (work: Partial<Work>) =>
  draftHandOver({ prompts: [], changes: Promise.resolve(undefined), ...work });
const file = (path: string, more = {}): ChangedFile => ({
  path,
  status: 'modified',
  isRepository: false,
  ...more,
});

describe('the hand-over', () => {
  it('names no attachment of the old session', async () => {
    const prompt =
      'The exact text is socratic-shell attachment ab1-01; call get_attachment if you do not have it. Why?';
    assert.match(await draft({ prompts: [prompt] }), /^> The exact text is left out here\. Why\?$/m);
  });

  it('has the prompts, the summary and the changes', async () => {
    const files = [file('a\nb.py'), file('new.py', { status: 'renamed', renamedFrom: 'old.py' })];
    const changes = Promise.resolve({ root: '/shop', files, upstream: 'origin/main', ahead: 2 });
    assert.equal(
      await draft({ prompts: ['One\r\n## two', 'Three'], summary: 'Running npm test', changes }),
      [
        '## Recent prompts, oldest first\n\n> One\n> ## two\n\n> Three\n',
        '## Last replies, oldest first\n\nNone was recorded.\n',
        '## Last summary\n\nRunning npm test\n',
        '## Files that it changed\n\nNot known: none of its turns was recorded.\n',
        '## Changed files, by anyone\n\nNot yet committed in /shop:\n- a b.py (modified)\n- new.py (renamed from old.py)',
        'Commits that origin/main does not have: 2.\n',
      ].join('\n'),
    );
  });

  it('says what is not known, and why', async () => {
    const text = await draft({ changes: Promise.reject(new Error('git is not installed.')) });
    assert.match(text, /None was recorded[^]*There is none[^]*Not known: git is not installed/);
  });

  it('keeps both ends of a long prompt, and counts the files that it leaves out', async () => {
    const files = Array.from({ length: 5000 }, (_, index) => file(`${index}.py`));
    const prompts = [`First ${'😀'.repeat(2000)} last`];
    const text = await draft({ prompts, changes: Promise.resolve({ root: '/shop', files }) });
    assert.match(text, /> First 😀+\n> \[…\]\n> 😀+ last\n[^]*- and 4960 more\n$/u);
    assert.ok(Buffer.byteLength(text) < 8000);
  });

  it('holds no secret, not even one that shortening would cut in two', async () => {
    const prompts = [`${'x '.repeat(240)}${TOKENS.anthropic} ${'y '.repeat(400)}`, PRIVATE_KEY];
    const text = await draft({ prompts, replies: prompts, summary: `Running login ${TOKENS.github}` });
    assert.ok(!text.includes(KEY_LINE.slice(0, 6)), text);
  });

  it('starts with fixed words, and goes as an attachment when an agent would expand it', () => {
    const to = { agent: agentWithId('claude'), program: 'claude', folder: '/shop', connected: true };
    const open = (text: string) =>
      openingPrompt(handOverAsk(text, 'Codex'), { ...to, copies: new Attachments('/unused') }) as Message;
    assert.match(
      open('!rm x').text,
      /^From the editor >>> about a hand-over from Codex:\n```markdown\n!rm x\n/,
    );
    const { text, attachments } = open('Read @.env');
    assert.doesNotMatch(text, /@/);
    assert.equal(attachments[0].text, 'Read @.env');
  });
});
