import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { fixtureOf } from '../support/agents/recorded-transcripts';
import { assertNothingTyped, receive, type StartedAgent } from '../support/assertions';
import { lookAway, noticesSoFar } from '../support/attention';
import { isRunning } from '../support/fake-agent/fake-agent';
import { installFakeAgent } from '../support/fake-agent/installed';
import { MockEndpoint } from '../support/mock-endpoint';
import { SessionsView } from '../support/sessions-view';
import { pickAgentAndFolder } from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf, waitForStatus } from '../support/turns';
import { waitFor } from '../support/wait';

describe('after a reload [slow]', () => {
  let endpoint: MockEndpoint, started: StartedAgent, startedId: string, oldSocket: string;
  const probed = () => editor.path('probed');
  const mirror = () => path.join(editor.home, '.socratic-shell/agents.json');
  const settings = {
    'socraticShell.agents': [{ id: 'absent', name: 'Absent', command: 'socratic-test-absent' }],
    'socraticShell.notifications.longTurnSeconds': 0,
    'socraticShell.summaries.model': 'small',
  };

  const stage = useSharedEditor({ files: { 'shop/code.txt': 'some code\n' }, settings }, async () => {
    await view.show();
    await startFromTheEditor();
    const done = await window.startAgent({ name: 'done', cwd: 'done', box: false });
    const busy = await window.startAgent({ name: 'busy', cwd: 'busy', box: false });
    await done.hook('claude', 'UserPromptSubmit', {
      prompt: 'Quick job',
      transcript_path: fixtureOf('claude'),
    });
    await hooksOf(busy).prompt('Slow job');
    await view.waitFor(/Slow job/);
    await lookAway(window);
    await hooksOf(done).stop('Quickly done');
    await window.notifications.waitFor('Quickly done');
    await haveSummariesWritten();
    programs.install('claude', `touch ${probed()}; exit 127`);
    rmSync(mirror());
    oldSocket = window.endpoint()!.file;
    await reloadWhile(() => hooksOf(busy).stop('Slowly done'));
    for (const { terminal } of [started, done, busy]) await editor.waitForSession(terminal);
    await view.show();
  });
  const { editor, window, programs } = stage;
  const view = new SessionsView(window);
  after(() => endpoint?.close());

  async function startFromTheEditor() {
    const agent = installFakeAgent(stage, 'claude', { hooks: true });
    const ending = window.executeCommand('socraticShell.startSession');
    const terminal = await pickAgentAndFolder(window, 'Claude Code', 'shop');
    assert.equal(await ending, 'started');
    started = Object.assign(await agent.started(), { terminal });
    startedId = (await waitForStatus(started, 'idle')).id;
  }

  async function haveSummariesWritten() {
    endpoint = await MockEndpoint.start();
    endpoint.answer = 'Written earlier';
    await window.configure('socraticShell.summaries.endpoint', endpoint.url);
    await window.configure('socraticShell.summaries.provider', 'endpoint');
    await view.waitFor(/(Written earlier[^]*){2}/);
    endpoint.answer = 'Written anew';
    endpoint.requests.length = 0;
  }

  /** Holds the page back, so that the action falls between two extension hosts. */
  async function reloadWhile(action: () => Promise<unknown>) {
    const oldHost = window.extensionHostPid;
    await window.page.route(
      '**/workbench.js',
      async (route) => {
        await waitFor('the extension host to end', () => !isRunning(oldHost));
        await action();
        await route.continue();
      },
      { times: 1 },
    );
    await window.reload();
  }

  it('a session has its events from before and during it', async () => {
    await view.waitFor(/^done \| idle .*unread/m);
    await view.waitFor(/^busy \| idle .*unread/m);
  });

  it('a model’s line is kept with no new request, until summaries are turned off', async () => {
    await view.waitFor(/^done \|.*\n.*\n {2}Written earlier$/m);
    await view.waitFor(/^busy \|.*\n.*\n {2}Written anew$/m);
    await window.configure('socraticShell.summaries.provider', 'none');
    await view.waitFor(/^done \|.*\n.*\n {2}Quickly done$/m);
    await view.waitFor(/^busy \|.*\n.*\n {2}Slowly done$/m);
    assert.deepEqual(
      endpoint.requests.filter(({ text }) => text.includes('Make a file')),
      [],
    );
  });

  it('a started agent is the same session, and an ask is sent to it', async () => {
    assert.equal((await waitForStatus(started, 'idle')).id, startedId);
    await window.openFile('code.txt');
    const asked = window.executeCommand('socraticShell.askChoosingSession', { question: 'Still there?' });
    await window.quickInput.pick('shop');
    assert.equal(await asked, 'submitted');
    await receive(started, 'Still there?');
    await assertNothingTyped(started);
  });

  it('the old socket is gone', () => {
    assert.deepEqual([oldSocket, window.endpoint()!.file].map(existsSync), [false, true]);
  });

  it('no notification is repeated', async () => {
    assert.deepEqual(await noticesSoFar(window), []);
  });

  it('the command line knows the catalog, and no agent is run until the user looks at it', async () => {
    await waitFor('the mirror of the setting', () => existsSync(mirror()));
    assert.ok(!existsSync(probed()));
    const shown = window.executeCommand('socraticShell.showAgents');
    await waitFor('the probe', () => existsSync(probed()));
    await window.quickInput.cancel();
    await shown;
  });

  it('an agent that does not draw its screen again is listed with the remedy', async () => {
    await view.waitFor(/^done \|.*(\n {2}.*)*\n {2}Screen not watched\n {2}Resize its terminal/m);
  });
});
