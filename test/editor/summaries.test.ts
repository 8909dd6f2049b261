import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { settingsFile } from '../../scripts/editors/profile';
import { fixtureOf } from '../support/agents/recorded-transcripts';
import { assertIncludes, type StartedAgent } from '../support/assertions';
import { isFullRun } from '../support/full-run';
import { TOKENS } from '../support/made-up-secrets';
import { httpStatus, MockEndpoint, silence } from '../support/mock-endpoint';
import { SessionsView } from '../support/sessions-view';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const KEY = 'made-up-key-of-the-endpoint';

describe('summaries', () => {
  const { editor, window, applySettings, reset } = useSharedEditor({}, () => view.show());
  const view = new SessionsView(window);
  let agent: StartedAgent, hooks: ReturnType<typeof hooksOf>, endpoint: MockEndpoint;

  beforeEach(async () => {
    endpoint = await MockEndpoint.start();
    // The editor shows output before it passes it on, so only an extension can tell when extensions have it.
    await window.evaluate((vscode, _none, state) => {
      state.output = '';
      const listener = vscode.window.onDidStartTerminalShellExecution(async ({ execution }) => {
        for await (const chunk of execution.read()) state.output += chunk;
      });
      state.disposables.push(listener);
    });
    agent = await window.startAgent({ name: 'api' });
    hooks = hooksOf(agent);
  });

  afterEach(async () => {
    await reset();
    await endpoint.close();
  });

  const shows = (summary: string) =>
    eventually(async () => {
      assert.ok((await view.text()).split('\n').includes(`  ${summary}`), await view.text());
      assert.equal((await editor.waitForSession(agent.terminal)).summary, summary);
    });
  const configure = (name: string, value: unknown) =>
    window.configure(`socraticShell.summaries.${name}`, value);
  const endpointSettings = (url = endpoint.url) => ({
    'socraticShell.summaries.provider': 'endpoint',
    'socraticShell.summaries.endpoint': url,
    'socraticShell.summaries.model': 'small',
  });

  describe('setting up an endpoint', () => {
    async function setUp() {
      await window.runFromPalette('Set Up Summaries…');
      await window.quickInput.pick('An OpenAI-compatible endpoint');
      for (const [prompt, answer] of [
        [/base URL/, endpoint.url],
        [/model’s name/, 'small'],
        [/The key/, KEY],
      ] as const) {
        await eventually(async () => assert.match(await window.quickInput.prompt(), prompt));
        await window.quickInput.answer(answer);
      }
    }

    it('stays local whatever the workspace’s settings say, and if the trial fails', async () => {
      await applySettings({ workspaceSettings: endpointSettings(`${endpoint.url}/of-the-workspace`) });
      await hooks.prompt('Run the tests');
      await hooks.tool('npm test');
      await shows('Running npm test');
      assert.equal(endpoint.requests.length, 0);

      endpoint.answer = httpStatus(401);
      await setUp();
      await window.notifications.waitFor(/Summaries stay local.*refused the key/);
      assert.equal(endpoint.requests.length, 1);
      assert.doesNotMatch(endpoint.last.text, /npm test/);
    });

    it('writes a line at once, and keeps the key from the settings, the log and a changed URL', async () => {
      await hooks.prompt('Run the tests');
      await hooks.tool('npm test');
      endpoint.answer = 'Checking the test suite';
      await setUp();
      await shows('Checking the test suite');
      const { url, authorization, model, text } = endpoint.last;
      assert.deepEqual([url, authorization, model], ['/v1/chat/completions', `Bearer ${KEY}`, 'small']);
      assertIncludes(text, 'Running npm test');
      const settings = readFileSync(settingsFile(editor.profile), 'utf8');
      assertIncludes(settings, endpoint.url);
      assert.ok(!settings.includes(KEY));

      endpoint.answer = 'Written elsewhere';
      await configure('endpoint', `${endpoint.url}/other`);
      await shows('Written elsewhere');
      assert.deepEqual(
        [endpoint.last.url, endpoint.last.authorization],
        ['/v1/other/chat/completions', undefined],
      );
      assert.ok(!(await window.log()).includes(KEY));
    });
  });

  describe('with an endpoint', () => {
    beforeEach(() => applySettings({ settings: endpointSettings() }));

    const requestWith = (text: string) =>
      waitFor(`a request with ${text}`, () => endpoint.requests.find((each) => each.text.includes(text)));

    it('sends the transcript, the new prompt and the reply in progress, without secrets', async () => {
      const [head, tail] = [TOKENS.github.slice(0, 22), TOKENS.github.slice(22)];
      endpoint.answer = 'Rotating $(key) <b>the</b> token';
      await agent.print(`\r\nHalf of a reply ${head}\r\n${tail}\r\n`);
      await waitFor('the output to reach extensions', () =>
        window.evaluate((_vscode, end, state) => state.output.includes(end), tail),
      );
      await agent.hook('claude', 'UserPromptSubmit', {
        prompt: `Rotate ${TOKENS.github}`,
        transcript_path: fixtureOf('claude'),
      });
      assert.match(
        (await requestWith('Rotate')).text,
        /Running touch made[^]*It is empty[^]*Rotate \[redacted\][^]*Half of a reply/,
      );
      await view.waitFor(/^ {2}Rotating \$.\(key\) <b>the<\/b> token$/m);
      for (const { text } of endpoint.requests) assert.doesNotMatch(text, /a1B2/);
    });

    it('gives way to report_status until the next prompt', async () => {
      await hooks.prompt('Look around');
      await shows('Trying things out');
      await agent.callTool('report_status', { state: 'working', summary: 'My own words' });
      await shows('My own words');
      endpoint.answer = 'Renaming the module';
      await hooks.prompt('Rename it');
      await shows('Renaming the module');
    });

    it('drops the request about an earlier prompt, and rejects a placeholder', async () => {
      endpoint.answer = silence;
      await hooks.prompt('An earlier prompt');
      const earlier = await requestWith('An earlier');
      endpoint.answer = 'Awaiting next task';
      await hooks.prompt('A later prompt');
      await requestWith('A later');
      await waitFor('the earlier request to be dropped', () => earlier.abandoned);
      await shows('A later prompt');
    });

    const failures = [
      ['a time-out', silence, /did not answer within 1 s/],
      ['a 401', httpStatus(401, {}, `Wrong key ${KEY}`), /wants a key for this URL \(HTTP 401\)/],
      ['an empty reply', '', /reply was empty/],
      ['a 429', httpStatus(429, { 'retry-after': '120' }), /limiting requests \(HTTP 429\)/],
    ] as const;
    // The unit tests of the endpoint and the loop have every failure.
    for (const [name, answer, problem] of isFullRun ? failures : failures.slice(0, 2)) {
      it(`leaves the local summary after ${name}, and says why`, async () => {
        await hooks.prompt('Look around');
        await shows('Trying things out');
        if (answer === silence) await configure('timeoutSeconds', 1);
        endpoint.answer = answer;
        await hooks.prompt(`Prompted for ${name}`);
        await view.waitFor(new RegExp(`No summary from the model \\| .*${problem.source}`));
        await shows(`Prompted for ${name}`);
        const logged = new RegExp(`\\b${agent.pid}-.*${problem.source}`);
        assert.doesNotMatch(await window.waitForLog(logged), new RegExp(`${KEY}|Prompted`));
      });
    }
  });

  describe('with one of the editor’s models', () => {
    const answerWith = (answer: string) =>
      window.evaluate((_vscode, text, state) => void (state.answer = text), answer);
    const requests = (): Promise<string[]> => window.evaluate((_vscode, _none, state) => state.requests);

    beforeEach(() =>
      window.evaluate((vscode, _none, state) => {
        state.requests = [];
        // Our types are those of 1.99, which cannot register a model.
        const provider = vscode.lm['registerLanguageModelChatProvider']('test', {
          provideLanguageModelChatInformation: () => [
            {
              id: 'tiny',
              name: 'Tiny',
              family: 'tiny',
              version: '1',
              maxInputTokens: 1000,
              maxOutputTokens: 99,
              capabilities: {},
            },
          ],
          provideTokenCount: async () => 1,
          async provideLanguageModelChatResponse(_model, messages, _options, progress) {
            state.requests.push(messages[0].content[0].value);
            if (state.answer === 'deny') throw vscode.LanguageModelError.NoPermissions('Taken back');
            for (const part of state.answer.split(/(?= )/))
              progress.report(new vscode.LanguageModelTextPart(part));
          },
        });
        state.disposables.push(provider);
      }),
    );

    it('asks it, within its limit, only from when the user has tried it until the permission is taken back', async () => {
      await agent.hook('claude', 'UserPromptSubmit', {
        prompt: 'Go on',
        transcript_path: fixtureOf('claude'),
      });
      await configure('model', 'test/tiny');
      await configure('provider', 'editor');
      await view.waitFor(/Tiny needs your permission/);
      assert.deepEqual(await requests(), []);

      await answerWith('Answered two questions');
      await view.click('No summary from the model');
      await window.quickInput.pick('One of the editor’s models');
      await window.quickInput.pick('Tiny');
      await shows('Answered two questions');
      assert.match((await requests()).at(-1)!, /<transcript>\n.*Make a file[^]*<\/transcript>/);

      await answerWith('Reading a long prompt');
      await hooks.prompt(`Read this: ${'word '.repeat(790)}`);
      await shows('Reading a long prompt');
      assert.ok((await requests()).at(-1)!.length < 4000);

      await answerWith('deny');
      await hooks.prompt('One more');
      await view.waitFor(/Tiny failed: Taken back/);
      await shows('One more');
      const asked = (await requests()).length;
      await configure('timeoutSeconds', 31);
      await view.waitFor(/Tiny needs your permission/);
      assert.equal((await requests()).length, asked);
    });
  });
});
