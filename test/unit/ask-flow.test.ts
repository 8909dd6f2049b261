import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createAsk, type Ask, type Outcome, type Subject } from '../../extension/asks/ask';
import { AskHistory } from '../../extension/asks/history';
import { AskFlow, type AskOptions } from '../../extension/window/ask-flow';
import { NEW_SESSION } from '../../extension/window/interview';
import { TOKENS } from '../support/made-up-secrets';
import { useTemporaryFolder } from '../support/temporary-folder';

const ignore = () => undefined;
const QUESTION = `Is ${TOKENS.github} valid?`;

describe('the way of an ask', () => {
  const at = useTemporaryFolder();
  const lines = (name: string, from: number, to: number, text = `${from} to ${to}`): Subject => ({
    excerpts: [{ source: at(name), lines: { from, to }, text, onDisk: true }],
  });

  /** By default the one session is picked, and takes the ask. */
  function openWindow(changes: object = {}) {
    const history = new AskHistory(at('asks'), { info: ignore, warn: assert.fail, error: assert.fail });
    const seen = { opening: '', sent: [] as Ask[], refusals: [] as string[], toldKept: 0 };
    const send = async (ask: Ask) => (seen.sent.push(ask), history.conclude(ask, { outcome: user.outcome }));
    const session = { id: '1-1', agentName: 'Codex', outbox: { send } };
    const user = {
      ...{ sessions: [session], pick: session as unknown, confirms: true, recovery: undefined },
      ...{ outcome: 'submitted' as Outcome, typed: undefined as string | undefined },
      ...changes,
    };
    const flow = new AskFlow({
      history,
      secretFiles: () => () => false,
      sessions: {
        all: () => user.sessions,
        refreshForAsk: ignore,
        unlinked: () => [],
        whyOutOfReach: ignore,
      },
      router: { decide: async () => ({}) },
      startSession: async () => ({ outcome: 'cancelled' }),
      dialogs: {
        async askQuestion(_topic, draft: string) {
          seen.opening = draft;
          return { action: user.typed === undefined ? 'cancel' : 'send', question: user.typed ?? draft };
        },
        editQuestion: async () => user.typed,
        pickSession: async () => user.pick,
        confirmSecrets: async (ask: Ask) => (user.confirms ? ask : undefined),
        offerRecovery: async () => user.recovery,
        showRefusal: (reason: string) => seen.refusals.push(reason),
        showKept: () => seen.toldKept++,
        showOutcome: ignore,
      },
    } as never);
    async function ask(subject: Subject, typed?: string, options?: AskOptions) {
      user.typed = typed;
      const { outcome } = await flow.run(subject, options);
      await nextTurn();
      return outcome;
    }
    const openingFor = async (subject: Subject) => (await ask(subject), seen.opening);
    return { flow, history, user, seen, session, ask, openingFor };
  }

  const DEAD_ENDS = {
    'there is no session': { sessions: [] },
    'the offer to start a session is taken and cancelled': { sessions: [], recovery: 'startSession' },
    'the picker is cancelled': { pick: undefined },
    'a new session is picked and cancelled': { pick: NEW_SESSION },
    'the dialog on secrets is cancelled': { confirms: false },
    'sending fails': { outcome: 'failed' },
  };
  for (const [what, changes] of Object.entries(DEAD_ENDS)) {
    it(`keeps the question for the same code alone when ${what}`, async () => {
      const { ask, openingFor, history, user, session } = openWindow(changes);
      await ask(lines('a.ts', 1, 4), QUESTION);
      assert.match(history.questions()[0], /^Is .+ valid\?$/);
      Object.assign(user, { sessions: [session], pick: session, confirms: true, outcome: 'submitted' });
      for (const other of [lines('b.ts', 1, 4), lines('a.ts', 4, 9), { excerpts: [] }])
        assert.equal(await openingFor(other), '');
      assert.equal(await ask(lines('b.ts', 1, 4), 'Something else?'), 'submitted');
      assert.equal(await openingFor(lines('a.ts', 1, 5)), QUESTION);
    });
  }

  it('says where the question is, and stores no token, when Start Session is cancelled', async () => {
    const { ask, history, seen } = openWindow({ pick: NEW_SESSION });
    assert.equal(await ask(lines('a.ts', 1, 4), QUESTION), 'cancelled');
    assert.deepEqual([history.questions(), seen.toldKept], [['Is [redacted] valid?'], 1]);
  });

  it('tells one terminal text from another, and finds code that has moved', async () => {
    const { ask, openingFor } = openWindow({ pick: undefined });
    const output = (text: string) => ({ excerpts: [{ source: 'text in a terminal', text, onDisk: false }] });
    await ask(output('one'), 'Output?');
    await ask(lines('a.ts', 1, 2, 'code'), 'Code?');
    assert.equal(await openingFor(output('two')), '');
    assert.equal(await openingFor(output('one')), 'Output?');
    assert.equal(await openingFor(lines('a.ts', 8, 9, 'code')), 'Code?');
  });

  it('keeps the question through a picker that comes before the box, and without its appendix', async () => {
    const { ask, openingFor, user } = openWindow({ outcome: 'failed' });
    await ask(lines('a.ts', 1, 2), 'Why?', { appendix: () => 'Comment 1' });
    user.pick = undefined;
    await ask(lines('a.ts', 1, 2), undefined, { choose: true });
    assert.equal(await openingFor(lines('a.ts', 1, 2)), 'Why?');
  });

  it('offers a question no more once it is sent again, or the recent asks are cleared', async () => {
    const { flow, ask, openingFor, history, user, session } = openWindow({ pick: undefined });
    await ask(lines('a.ts', 1, 2), QUESTION);
    const [{ ask: recent }] = history.list();
    await ask(lines('b.ts', 1, 2), QUESTION);
    await ask(lines('c.ts', 1, 2), QUESTION);
    user.pick = session;
    await flow.resend(recent);
    assert.equal(await openingFor(lines('a.ts', 1, 2)), '');
    assert.equal(await openingFor(lines('b.ts', 1, 2)), QUESTION);
    flow.clearRecent();
    assert.equal(await openingFor(lines('c.ts', 1, 2)), '');
  });

  it('offers a queued question only once it has failed', async () => {
    const { ask, openingFor, history, seen } = openWindow({ outcome: 'held' });
    await ask(lines('a.ts', 1, 2), 'Why?');
    assert.equal(await openingFor(lines('a.ts', 1, 2)), '');
    history.strand(seen.sent[0], 'It has exited.');
    assert.equal(await openingFor(lines('a.ts', 1, 2)), 'Why?');
  });

  it('keeps an edit of a queued question that is not confirmed, and lets none empty the ask', async () => {
    const { flow, history, user, seen, session } = openWindow({ confirms: false });
    const rewritten: unknown[] = [];
    const edit = async (_id, rewrite) =>
      void rewritten.push(await rewrite(createAsk({ excerpts: [] }, 'Old?')));
    for (user.typed of [QUESTION, '']) await flow.editQueued({ ...session, outbox: { edit } } as never, '');
    assert.deepEqual(rewritten, [undefined, undefined]);
    assert.deepEqual([history.questions(), seen.refusals.length], [['Is [redacted] valid?'], 1]);
  });

  it('refuses an ask with no question and no code, and says what to do', async () => {
    const { ask, seen, history } = openWindow();
    const blankLines = { excerpts: [{ source: at('a.ts'), lines: { from: 1, to: 1 }, onDisk: true }] };
    for (const subject of [{ excerpts: [] }, lines('a.ts', 1, 2, ' \n\t'), blankLines]) {
      assert.equal(await ask(subject, ' '), 'failed');
      assert.equal(await ask(subject, undefined, { question: '' }), 'failed');
    }
    assert.deepEqual([seen.sent, history.list(), seen.refusals.length], [[], [], 6]);
    assert.match(seen.refusals[0], /Select code, or type a question/);
  });

  it('sends a question alone, code alone, a file by its name, and comments', async () => {
    const { ask, seen } = openWindow();
    await ask({ excerpts: [] }, 'Why?');
    await ask(lines('a.ts', 1, 2), '');
    await ask({ excerpts: [{ source: at('a.png'), onDisk: true }] }, '');
    await ask(lines('a.ts', 1, 1, ''), undefined, { question: '', appendix: () => 'Comment 1' });
    assert.deepEqual(
      seen.sent.map(({ question }) => question),
      ['Why?', '', '', 'Comment 1'],
    );
  });
});
