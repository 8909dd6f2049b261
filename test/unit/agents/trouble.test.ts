import assert from 'node:assert/strict';
import { troubleFrom } from '../../../bridge/common/agents/trouble';
import { agentWithId } from '../../support/agents/temporary-home';
import { READERS } from '../../support/screens/readers';
import { loadRecordings, replay } from '../../support/screens/recordings';

describe('the words of an API error', () => {
  const limits = [
    '429 The mock model refuses.',
    'exceeded retry limit, last status: 429 Too Many Requests',
    '{"error":{"code":429,"message":"No."}}',
    "You've hit your weekly limit · resets 3pm",
    'You exceeded your current quota.',
    'RESOURCE_EXHAUSTED',
    '{"type":"rate_li mit_error"}',
    'Credit balance is too low',
  ];
  const others = [
    '500 Internal Server Error, url: http://127.0.0.1:429/v1',
    '401 Unauthorized, request id: req_429a',
    'The prompt is too long: 201,429 tokens',
    'exceeded retry limit, last status: 503',
    'You have reached your context limit',
    '529 Overloaded',
  ];
  for (const words of [...limits, ...others]) {
    const kind = limits.includes(words) ? 'rateLimit' : 'error';
    it(`${kind}: ${words}`, () => assert.equal(troubleFrom(words, false).kind, kind));
  }

  it('count a code that comes apart from them, and may be missing', () => {
    assert.deepEqual(troubleFrom('No.', true, 429), { kind: 'rateLimit', isRetrying: true, message: 'No.' });
    assert.deepEqual(troubleFrom(undefined, false, 'rate_limit'), { kind: 'rateLimit', isRetrying: false });
  });

  it('become one line, with the sentence of a JSON body in its place', () => {
    const body = JSON.stringify({ error: { message: JSON.stringify({ message: 'Slow\ndown.' }) } });
    assert.equal(troubleFrom(`API Error:\n  ${body} Wait.`, false).message, 'API Error: Slow down. Wait.');
    assert.equal(troubleFrom('{"error": {"mess', false).message, '{"error": {"mess');
  });
});

for (const id of ['claude', 'codex', 'gemini', 'copilot']) {
  describe(`trouble on the screens of ${id}`, () => {
    const reader = READERS[id];
    const recordings = loadRecordings(id);

    /** Gemini CLI's error is off the top of a low panel, and Copilot CLI shows no wait for a limit. */
    function expected(scene: string, rows: number) {
      const [kind, detail] = scene.split(': ');
      const isAsked = kind === 'question' && /limit|500/.test(detail);
      if (detail === 'unseen' || !(isAsked || kind === 'retrying' || kind === 'after an error'))
        return undefined;
      const isCut = id === 'gemini' && kind === 'after an error' && rows === 12;
      return {
        kind: /limit/.test(detail) && !isCut ? 'rateLimit' : 'error',
        isRetrying: kind === 'retrying',
      };
    }

    it('is found where it is, and nowhere else', async () => {
      for (const { scene, size, drawing } of recordings) {
        const view = await replay({ size, drawing });
        const { message = '', ...trouble } = reader.readTrouble!(view) ?? {};
        const where = `"${scene}" at ${size.columns}x${size.rows}:\n${view.lines.join('\n')}`;
        assert.deepEqual(trouble, expected(scene, size.rows) ?? {}, where);
        assert.doesNotMatch(message, /attempt \d|retrying in|effort|esc to|[┃│]/i, where);
      }
    }).timeout(60_000);

    it('has the words of the error, also where they are wrapped', async () => {
      const narrow = recordings.find(({ scene, size }) => scene.endsWith(': 401') && size.columns === 45)!;
      const { message } = reader.readTrouble!(await replay(narrow))!;
      assert.match(message!, /The mock model refuses|\(HTTP 401\)\. Check your/);
    });
  });
}

it("Claude Code's own marker before a command's output makes no trouble", () => {
  const rule = '─'.repeat(40);
  const lines = ['! cat log', '  ⎿  API Error: 429', rule, '❯', rule];
  const view = { lines, strongLines: lines };
  assert.deepEqual(
    [READERS.claude.read(view), READERS.claude.readTrouble!(view)],
    [{ kind: 'empty' }, undefined],
  );
});

it("Copilot CLI's count of what it has received moves only once a retry has worked", async () => {
  const counts = async (name: string) => {
    const recordings = loadRecordings('copilot').filter(({ scene }) => scene === name);
    return new Set((await Promise.all(recordings.map(replay))).map(READERS.copilot.readReceived!));
  };
  assert.deepEqual(await counts('retrying: unseen'), new Set([undefined]));
  const moving = await counts('streaming a paragraph');
  assert.ok(moving.size > 1 && !moving.has(undefined));
});

describe('trouble in a hook', () => {
  const troubleIn = (id: string, event: string, payload: object) =>
    agentWithId(id).signals!.readHook(event, payload)?.trouble;

  it('of Claude Code goes by the type of the error', () => {
    const payload = { error: 'rate_limit', last_assistant_message: 'Not now.' };
    const trouble = { kind: 'rateLimit', isRetrying: false, message: 'Not now.' };
    assert.deepEqual(troubleIn('claude', 'StopFailure', payload), trouble);
    assert.equal(troubleIn('claude', 'Stop', { last_assistant_message: 'API Error: 429' }), undefined);
  });

  it("of Copilot CLI is only that of a model's call", () => {
    const error = { message: '{"code":429,"message":"Not now."}' };
    const [model, system] = ['model_call', 'system'].map((errorContext) =>
      troubleIn('copilot', 'errorOccurred', { errorContext, recoverable: true, error }),
    );
    assert.deepEqual(
      [model, system],
      [{ kind: 'rateLimit', isRetrying: true, message: 'Not now.' }, undefined],
    );
  });
});
