import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { openProcessTable } from '../../bridge/common/platform/system';
import { sessionIdOf } from '../../bridge/common/store/folders';
import { createAsk } from '../../extension/asks/ask';
import type { Plan } from '../../extension/asks/plan';
import { explainProspect } from '../../extension/asks/wording';
import type { Session } from '../../extension/sessions/session';
import { Drafts } from '../../extension/window/drafts';
import { ReturningSessions } from '../../extension/window/returning-sessions';
import { hurriedClock } from '../support/clock';
import { TOKENS } from '../support/made-up-secrets';
import { useTemporaryFolder } from '../support/temporary-folder';

describe('what the question box foretells', () => {
  const bare: Plan = { way: 'paste', why: 'noQuestion' };
  const cases: [Plan, action: string, needsUser: boolean, RegExp][] = [
    [{ way: 'channel' }, 'Send', false, /^Enter sends your question\.$/],
    [{ way: 'queue', obstacle: { kind: 'userTyping' } }, 'Send', false, /sends your question in a moment/],
    [
      { way: 'queue', obstacle: { kind: 'working' } },
      'Queue',
      false,
      /queues your question\. Codex is working/,
    ],
    [{ way: 'queue', obstacle: { kind: 'draft' } }, 'Queue', true, /queues your question\. .*has text in it/],
    [
      { way: 'paste', why: 'noReader' },
      'Paste',
      true,
      /only pastes your question\. .*cannot read the screen/,
    ],
  ];
  for (const [plan, action, needsUser, words] of cases) {
    it(`is "${action}" for ${JSON.stringify(plan)}, and says what no question would do`, () => {
      const foretell = (question: string) =>
        explainProspect((text) => (text === '' ? bare : plan), question, 'Enter', 'Codex');
      const { sentences, ...rest } = foretell('Why?');
      assert.deepEqual(rest, { action, needsUser });
      assert.match(sentences, words);
      assert.equal(foretell(' ').sentences, `${sentences} With no question, the code is only pasted.`);
    });
  }
});

describe('a question that is being written', () => {
  const inFolder = useTemporaryFolder();
  const log = { info: assert.fail, warn: assert.fail, error: assert.fail };
  const openWindow = () => new Drafts(inFolder(), () => (source) => source === '.env', log);
  const excerpts = ['.env', 'code.py'].map((source) => ({ source, text: 'text', onDisk: true }));

  it('is left to the next window once, without its secrets, though the closing window cancels it', () => {
    const drafts = openWindow();
    const draft = drafts.open(createAsk({ excerpts }, ''));
    draft.update(`Is\n${TOKENS.github} valid?`);
    drafts.dispose();
    draft.dispose();
    const [left, ...others] = openWindow().takeLeftOver();
    assert.deepEqual([left.question, left.excerpts, others], ['Is\n[redacted] valid?', [excerpts[1]], []]);
    assert.deepEqual(openWindow().takeLeftOver(), []);
  });

  it('leaves nothing once it has been sent or cancelled', () => {
    const drafts = openWindow();
    const draft = drafts.open(createAsk({ excerpts }, ''));
    draft.update('Why?');
    draft.dispose();
    drafts.dispose();
    assert.deepEqual(readdirSync(inFolder()), []);
  });
});

describe('the sessions from before a reload', () => {
  const inFolder = useTemporaryFolder();
  const idOf = async (pid: number) => sessionIdOf((await openProcessTable().get(pid))!);

  function openWindow() {
    const clock = hurriedClock();
    const present: Session[] = [];
    let onAdded: (session: Session) => unknown;
    const follow = (listener: typeof onAdded) => ((onAdded = listener), { dispose() {} });
    const returning = new ReturningSessions({ all: () => present, follow }, inFolder('sessions.json'), clock);
    const add = (id: string) => onAdded(present[present.push({ id } as Session) - 1]);
    return { returning, add, clock };
  }

  it('are pending until the last that is alive is back', async () => {
    const [first, second, ended] = [await idOf(process.pid), await idOf(process.ppid), `${process.pid}-1`];
    [first, second, ended].forEach(openWindow().add);
    const { returning, add } = openWindow();
    add(first);
    assert.equal(await returning.arePending(), true);
    add(second);
    assert.equal(await returning.arePending(), false);
  });

  it('hold asks up only for the first half minute, if one does not come', async () => {
    openWindow().add(await idOf(process.pid));
    const { returning, clock } = openWindow();
    clock.tick(29_000);
    await returning.waitFor();
    assert.equal(clock.elapsed(), 30_000);
    assert.equal(await returning.arePending(), false);
  });
});
