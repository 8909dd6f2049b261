import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { extensionsFolder, userDataFolder } from '../../scripts/editors/profile';
import { fixtureOf } from '../support/agents/recorded-transcripts';
import { askAndReceive, assertIncludes, type StartedAgent } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { Repository } from '../support/git';
import { httpStatus, MockEndpoint, silence } from '../support/mock-endpoint';
import { SessionsView } from '../support/sessions-view';
import { expandRow } from '../support/tree-rows';
import { hooksOf } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const KEY = 'made-up-key-of-the-endpoint';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

describe('summaries and what changed', () => {
  let window: EditorWindow, view: SessionsView, agent: StartedAgent, hooks: ReturnType<typeof hooksOf>;
  let endpoint: MockEndpoint, clone: Repository;

  const editor = useEditor({}, async () => {
    endpoint = await MockEndpoint.start();
    // An extension can register a model only for a vendor that its manifest declares.
    const file = path.join(extensionsFolder(editor.profile), 'socratic-shell.test-driver-0.0.0/package.json');
    const contributes = { languageModelChatProviders: [{ vendor: 'test', displayName: 'Test' }] };
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), contributes }));

    const origin = Repository.create(editor.path('origin'), {
      'src/router.ts': 'oldRoute\n',
      'gone.txt': 'farewell\n',
    });
    clone = origin.clone(editor.path('clone'));
    origin.commit('Their work', { 'theirs.txt': 'upstreamLine\n' });
    clone.git('fetch');
    const workspaceSettings = {
      'socraticShell.summaries.provider': 'endpoint',
      'socraticShell.summaries.endpoint': `${endpoint.url}/of-the-workspace`,
      'socraticShell.summaries.model': 'small',
    };
    editor.writeFiles({ 'project/.vscode/settings.json': JSON.stringify(workspaceSettings) });

    window = await editor.openWindow('project');
    agent = await window.startAgent({ name: 'api', cwd: clone.root });
    hooks = hooksOf(agent);
    view = await new SessionsView(window).show();
  });
  after(() => endpoint?.close());

  const shows = (summary: string) =>
    eventually(async () => {
      assert.ok((await view.text()).split('\n').includes(`  ${summary}`), await view.text());
      assert.equal((await editor.waitForSession(agent.terminal)).summary, summary);
    });
  const configure = (name: string, value: unknown) =>
    window.evaluate(
      (vscode, [key, to]) =>
        vscode.workspace.getConfiguration('socraticShell.summaries').update(key, to, true),
      [name, value] as [string, unknown],
    );

  describe('what changed', () => {
    const isActiveTab = (tab: string) =>
      window.page.locator('.tabs-container .tab.active', { hasText: tab }).isVisible();
    const showsDiff = (tab: string, ...texts: string[]) =>
      eventually(async () => {
        assert.ok(await isActiveTab(tab), `${tab} is not the active tab.`);
        const shown = (
          await window.page.locator('.editor-instance .view-lines:visible').allInnerTexts()
        ).join();
        for (const text of texts) assertIncludes(shown, text);
      });
    async function opensDiff(row: string | RegExp, tab: string, ...texts: string[]) {
      await view.click(row, () => isActiveTab(tab));
      await showsDiff(tab, ...texts);
    }

    it('is listed once the turn is over, for a worktree outside the workspace', async () => {
      await hooks.prompt('Change the route');
      await view.waitFor(/working/);
      clone.commit('Add $(bug) notes', { 'notes.txt': 'committedLine\n' });
      clone.write({ 'src/router.ts': 'newRoute\n', 'new #1.txt': 'untrackedLine\n' });
      rmSync(path.join(clone.root, 'gone.txt'));
      assert.doesNotMatch(await view.text(), /change[ds]|commit/);
      await hooks.stop();
      await view.waitFor(/3 changed files\n +1 commit ahead of origin\/main\n +1 commit behind origin\/main/);
    });

    it('opens all the diffs, a file’s or a commit’s, with one click', async () => {
      const status = clone.git('status', '--porcelain', '--branch');
      await opensDiff('3 changed files', 'Changes of api', 'farewell', 'untrackedLine');
      for (const label of ['3 changed files', '1 commit ahead']) await expandRow(view.row(label));
      await view.waitFor(/gone.txt \| deleted\n +new #1.txt \| untracked\n +router.ts \| src · modified/);
      await opensDiff('router.ts', 'router.ts', 'oldRoute', 'newRoute');
      await opensDiff(/Add \$.\(bug\) notes/, 'notes', 'committedLine');
      await opensDiff('1 commit behind', '1 commit behind', 'upstreamLine');
      assert.equal(clone.git('status', '--porcelain', '--branch'), status);
    });

    it('names the revision and the place of a deleted file in an ask', async () => {
      await opensDiff('gone.txt', 'gone.txt', 'farewell');
      await window.page
        .locator('.editor-instance .editor.original .view-line', { hasText: 'farewell' })
        .click();
      await waitFor('the old side', () =>
        window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() === 'farewell\n'),
      );
      const message = await askAndReceive(window, agent, 'Why is this gone?');
      assert.match(message, /about gone\.txt:1 \(.*at git revision HEAD/);
    });

    it('is the commits, once the agent has committed everything', async () => {
      await hooks.prompt('Commit it');
      await view.waitFor(/working/);
      clone.commit('Change the route');
      await hooks.stop();
      await view.waitFor(/No uncommitted changes\n +2 commits ahead/);
      await window.runFromPalette('Show a Session’s Changes');
      await window.quickInput.pick('api');
      await showsDiff('Changes of api', 'farewell', 'untrackedLine');
      await window.executeCommand('workbench.action.closeAllEditors');
    });
  });

  describe('with an endpoint', () => {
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

    it('stays local whatever the workspace’s settings say', async () => {
      await hooks.prompt('Run the tests');
      await hooks.tool('npm test');
      await shows('Running npm test');
      assert.deepEqual(endpoint.requests, []);
    });

    it('stays local if the trial fails', async () => {
      endpoint.answer = httpStatus(401);
      await setUp();
      await window.notifications.waitFor(/Summaries stay local.*refused the key/);
      assert.equal(endpoint.requests.length, 1);
      assert.doesNotMatch(endpoint.last.text, /npm test/);
      await window.executeCommand('notifications.clearAll');
    });

    it('writes a line as soon as it is set up, and keeps the key out of the settings', async () => {
      endpoint.answer = 'Checking the test suite';
      await setUp();
      await shows('Checking the test suite');
      const { url, authorization, model, text } = endpoint.last;
      assert.deepEqual([url, authorization, model], ['/v1/chat/completions', `Bearer ${KEY}`, 'small']);
      assertIncludes(text, 'Running npm test');
      const folder = path.join(userDataFolder(editor.profile), 'User');
      const settings = readFileSync(path.join(folder, 'settings.json'), 'utf8');
      assertIncludes(settings, endpoint.url);
      assert.ok(!settings.includes(KEY));
      await window.executeCommand('notifications.clearAll');
    });

    it('sends the transcript, the new prompt and the reply in progress, without secrets', async () => {
      endpoint.answer = 'Rotating $(key) <b>the</b> token';
      await agent.print(`\r\nHalf of a reply ${TOKEN.slice(0, 22)}\r\n${TOKEN.slice(22)}\r\n`);
      // The editor shows output before it passes it on, so an early prompt's request has no screen yet.
      let prompts = 0;
      await eventually(async () => {
        const mark = `(prompt ${++prompts})`;
        await agent.hook('claude', 'UserPromptSubmit', {
          prompt: `Rotate ${TOKEN} ${mark}`,
          transcript_path: fixtureOf('claude'),
        });
        await waitFor('the request', () => endpoint.last.text.includes(mark));
        assert.match(
          endpoint.last.text,
          /Running touch made[^]*It is empty[^]*Rotate \[redacted\][^]*Half of a reply/,
        );
      });
      await view.waitFor(/^ {2}Rotating \$.\(key\) <b>the<\/b> token$/m);
      for (const { text } of endpoint.requests) assert.doesNotMatch(text, /a1B2/);
    });

    it('gives way to report_status until the next prompt', async () => {
      await agent.callTool('report_status', { state: 'working', summary: 'My own words' });
      await shows('My own words');
      endpoint.answer = 'Renaming the module';
      await hooks.prompt('Rename it');
      await shows('Renaming the module');
    });

    it('drops the request about an earlier prompt, and rejects a placeholder', async () => {
      endpoint.answer = silence;
      await hooks.prompt('An earlier prompt');
      const earlier = await waitFor(
        'the request',
        () => endpoint.last.text.includes('An earlier') && endpoint.last,
      );
      endpoint.answer = 'Awaiting next task';
      await hooks.prompt('A later prompt');
      await waitFor('the next request', () => earlier.abandoned && endpoint.last !== earlier);
      await shows('A later prompt');
    });

    for (const [name, answer, problem] of [
      ['a time-out', silence, /did not answer within 2 s/],
      ['an empty reply', '', /reply was empty/],
      ['a 401', httpStatus(401, {}, `Wrong key ${KEY}`), /refused the key \(HTTP 401\)/],
      ['a 429', httpStatus(429, { 'retry-after': '120' }), /limiting requests \(HTTP 429\)/],
    ] as const) {
      it(`leaves the local summary after ${name}, and says why`, async () => {
        // A change of settings ends the back-off of the test before.
        endpoint.answer = `Written before ${name}`;
        await configure('timeoutSeconds', answer === silence ? 2 : 30);
        await configure('model', name);
        await shows(`Written before ${name}`);
        endpoint.answer = answer;
        await hooks.prompt(`Prompted for ${name}`);
        await view.waitFor(new RegExp(`No summary from the model \\| .*${problem.source}`));
        await shows(`Prompted for ${name}`);
        assert.doesNotMatch(await window.waitForLog(problem), new RegExp(`${KEY}|Prompted`));
      });
    }

    it('does not send the key to a changed URL', async () => {
      endpoint.answer = 'Written elsewhere';
      await configure('endpoint', `${endpoint.url}/other`);
      await shows('Written elsewhere');
      assert.deepEqual(
        [endpoint.last.url, endpoint.last.authorization],
        ['/v1/other/chat/completions', undefined],
      );
    });

    it('keeps the line through a reload, and takes it away when turned off', async () => {
      await hooks.stop('All renamed.');
      await view.waitFor(/idle/);
      endpoint.answer = 'Renamed the module';
      await configure('endpoint', endpoint.url);
      await shows('Renamed the module');
      endpoint.answer = httpStatus(500);
      const asked = endpoint.requests.length;
      await window.reload();
      await view.show();
      await shows('Renamed the module');
      await configure('provider', 'none');
      await shows('All renamed.');
      assert.equal(endpoint.requests.length, asked);
    });
  });

  describe('with one of the editor’s models', () => {
    const answerWith = (answer: string) =>
      window.evaluate((_vscode, text, state) => void (state.answer = text), answer);
    const requests = (): Promise<string[]> => window.evaluate((_vscode, _none, state) => state.requests);

    before(() =>
      window.evaluate((vscode, _none, state) => {
        state.requests = [];
        // Our types are those of 1.99, which cannot register a model.
        vscode.lm['registerLanguageModelChatProvider']('test', {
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
      }),
    );

    it('sends nothing until the user has tried the model', async () => {
      await configure('model', 'test/tiny');
      await configure('provider', 'editor');
      await view.waitFor(/Tiny needs your permission/);
      assert.deepEqual(await requests(), []);
    });

    it('writes a line once it is chosen, and after each prompt, within the model’s limit', async () => {
      await answerWith('Answered two questions');
      await view.click('No summary from the model', () => window.quickInput.isOpen());
      await window.quickInput.rows();
      await window.quickInput.pick('One of the editor’s models');
      await window.quickInput.pick('Tiny');
      await shows('Answered two questions');
      assert.match((await requests()).at(-1)!, /<transcript>\n.*Make a file[^]*<\/transcript>/);

      await answerWith('Reading a long prompt');
      await hooks.prompt(`Read this: ${'word '.repeat(790)}`);
      await shows('Reading a long prompt');
      assert.ok((await requests()).at(-1)!.length < 4000);
    });

    it('stops asking once the permission is taken back', async () => {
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
