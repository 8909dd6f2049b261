import assert from 'node:assert/strict';
import { keptArguments } from '../../../bridge/common/agents/kept-arguments';
import { qwen } from '../../../bridge/common/agents/qwen';
import { planLaunch } from '../../../bridge/common/setup/launch';
import { useTemporaryHome } from '../../support/agents/temporary-home';
import { loadRecordings, replay } from '../../support/screens/recordings';

describe('Qwen Code', () => {
  const home = useTemporaryHome();
  const [signals, screen, resumption] = [qwen.signals!, qwen.screen!, qwen.resumption!];

  describe('its screen', () => {
    it('shows trouble in the scenes of an error, and in no other', async () => {
      const message = (code: number) => `API Error: ${code} The mock model refuses.`;
      const TROUBLES = {
        'after an error': { kind: 'error', isRetrying: false, message: message(400) },
        'retrying: rate limit': { kind: 'rateLimit', isRetrying: true, message: message(429) },
      };
      const recordings = loadRecordings('qwen');
      for (const scene of Object.keys(TROUBLES)) assert.ok(recordings.some((each) => each.scene === scene));
      for (const recording of recordings.filter(({ tour }) => tour !== 'box'))
        assert.deepEqual(
          screen.readTrouble!(await replay(recording)),
          TROUBLES[recording.scene],
          recording.scene,
        );
    });

    const rule = '─'.repeat(40);
    const box = (row: string) => [rule, row, rule, '  ➜ project'];
    for (const [name, rows, kind] of [
      ['a start, at the frame of a dialog', ['  ⠏ Initializing...'], 'other'],
      ['a shell under the box that it left', [...box('>'), '$'], 'other'],
      ['a shell under a dialog', ['  ⠏ Waiting for user confirmation...', '$'], 'other'],
      [
        'a spinner that a long phrase has squeezed',
        ['  ⠴Why did (3s · esc to', '     cancel)', ...box('>')],
        'busy',
      ],
      ['a suggestion', box('> \x1b[39mr\x1b[90mun the tests'), 'empty'],
      ['a suggestion in wide letters', box('> \x1b[39m运\x1b[90m行测试'), 'empty'],
      ['a draft of one letter and a mention', box('> \x1b[39ma \x1b[35m@b.ts'), 'draft'],
      ['a draft in the colour of the theme', box('> \x1b[37mrun the tests'), 'draft'],
      ['a draft with no colour', box('> \x1b[39mrun the tests'), 'draft'],
      ['vim mode in Russian', box(">   Нажмите 'i' для режима ВСТАВКА и"), 'empty'],
    ] as const) {
      it(`is ${kind} for ${name}`, async () => {
        const drawing = rows.map((row) => `\x1b[35m${row}`).join('\n');
        assert.equal(screen.read(await replay({ size: { columns: 40, rows: 10 }, drawing })).kind, kind);
      });
    }
  });

  describe('its hooks', () => {
    it('tell a rate limit by its type, and count a loop as no error of the API', () => {
      const troubleOf = (error: string) =>
        signals.readHook('StopFailure', { error, error_details: 'No.' })!.trouble;
      assert.deepEqual(troubleOf('rate_limit'), { kind: 'rateLimit', isRetrying: false, message: 'No.' });
      assert.deepEqual([troubleOf('server_error')?.kind, troubleOf('loop_detected')], ['error', undefined]);
    });

    it('begin no turn for the upkeep of its memory', () => {
      const call = (file_path: string) => ({
        permission_mode: 'yolo',
        tool_name: 'edit',
        tool_input: { file_path },
      });
      for (const event of ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'])
        assert.equal(signals.readHook(event, call('/home/me/.qwen/memories/a.md')), undefined);
      const { state, activity } = signals.readHook('PreToolUse', call('a.ts'))!;
      assert.deepEqual([state, activity], [undefined, 'Editing a.ts']);
    });

    it("give the user's words without a reminder, and wait only for tasks that run", () => {
      const prompt = '<system-reminder>\nRestored.\n</system-reminder>\n\nWhy?';
      assert.equal(signals.readHook('UserPromptSubmit', { prompt })!.prompt, 'Why?');
      const background_tasks = ['completed', 'running'].map((status) => ({ id: status, status }));
      assert.deepEqual(signals.readHook('Stop', { background_tasks })!.backgroundTasks, ['running']);
    });

    it('say where the exact text is when angle brackets will be escaped', () => {
      assert.match(signals.addToTurn('a < b'), /a < b.*get_attachment/);
      assert.doesNotMatch(signals.addToTurn('a = b'), /get_attachment/);
    });

    it("give a command's folder", () => {
      const tool_input = { command: 'make', directory: '/api', is_background: true };
      assert.deepEqual(signals.tools.read({ tool_name: 'run_shell_command', tool_input }), {
        ...{ kind: 'shell', command: 'make', inBackground: true, folder: '/api' },
      });
    });
  });

  it('leaves thoughts and rewound turns out of its transcript, and names a deferred tool', () => {
    const user = (uuid: string) => ({
      uuid,
      type: 'user',
      provenance: 'real_user',
      message: { parts: [{ text: uuid }] },
    });
    const functionCall = { name: 'tool_call', args: { name: 'web_fetch', arguments: { url: 'a' } } };
    const records = [
      ...[user('Kept'), user('Undone'), { type: 'system', subtype: 'rewind', parentUuid: 'Kept' }],
      { type: 'assistant', message: { parts: [{ text: 'Hm', thought: true }, { functionCall }] } },
    ];
    assert.deepEqual(signals.readTranscript!(records.map((record) => JSON.stringify(record)).join('\n')), [
      { role: 'user', text: 'Kept' },
      { role: 'tool', text: 'Fetching a' },
    ]);
  });

  it("brings hooks to one launch only where that hides no administrator's defaults", async () => {
    const QWEN_CODE_SYSTEM_SETTINGS_PATH = home.path('system/settings.json');
    async function bringsHooks(environment: NodeJS.ProcessEnv) {
      const installation = { path: '/qwen', extraPath: [] };
      const plan = await planLaunch(qwen, installation, home.context(environment), { allowTools: false });
      assert.match(plan.args[0], /^--mcp-config=/);
      return 'QWEN_CODE_SYSTEM_DEFAULTS_PATH' in plan.environment;
    }
    assert.equal(await bringsHooks({ QWEN_CODE_SYSTEM_SETTINGS_PATH }), true);
    assert.equal(await bringsHooks({ QWEN_CODE_SYSTEM_DEFAULTS_PATH: '/theirs.json' }), false);
    home.write('system/system-defaults.json', '{}');
    assert.equal(await bringsHooks({ QWEN_CODE_SYSTEM_SETTINGS_PATH }), false);
  });

  it("resumes with the user's fences and none of a launch's options, and with no YOLO mode once a fence is lost", async () => {
    const context = home.context();
    const { args } = await planLaunch(qwen, { path: '/qwen', extraPath: [] }, context, { allowTools: true });
    const kept = (...own: string[]) => keptArguments(qwen, ['qwen', ...own, ...args], context.dataFolder);
    const { options, dropped } = kept('--yolo', '--exclude-tools', 'edit', 'agent');
    assert.deepEqual([options, dropped], [['--yolo', '--exclude-tools=edit', '--exclude-tools=agent'], []]);
    assert.deepEqual(kept('--yolo', '--max-tool-calls', '5').options, []);
  });

  it("finds a conversation in a second account's folder, and says that one has gone only when it is sure", async () => {
    const place = { home: home.path(), environment: { QWEN_HOME: '~/work' }, folder: '/my/shop' };
    home.write('work/sessions/8.json', JSON.stringify({ pid: 8, sessionId: 'kept' }));
    for (const name of ['kept.jsonl', 'empty.runtime.json'])
      home.write(`work/projects/-my-shop/chats/${name}`, '');
    assert.deepEqual(
      [await resumption.find!([7, 8], place), await resumption.find!([7], place)],
      [{ id: 'kept', transcript: home.path('work/projects/-my-shop/chats/kept.jsonl') }, undefined],
    );
    const conversations = [
      { id: 'kept' },
      { id: 'empty' },
      { id: 'moved' },
      { id: 'kept', transcript: home.path('gone') },
    ];
    assert.deepEqual(await Promise.all(conversations.map((each) => resumption.exists(each, place))), [
      'yes',
      'no',
      'unknown',
      'no',
    ]);
  });
});
