import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PLUGIN_EXPORT } from '../../bridge/common/agents/opencode/plugin';
import { Spool } from '../../bridge/common/store/spool';
import { NODE_22_PROGRAMS } from '../../scripts/agent-cache';
import { ChannelStage } from '../support/agents/channel-stage';
import { connect } from '../support/agents/checked-connect';
import { useRealAgents } from '../support/agents/in-editor';
import { DEFAULT_REPLY } from '../support/agents/mock-model';
import { prepareAgent, recipeWithId } from '../support/agents/recipes';
import { OWN_SETTINGS } from '../support/agents/recipes/opencode-2';
import { assertIncludes } from '../support/assertions';
import { isFullRun } from '../support/full-run';
import { Repository } from '../support/git';
import { clickInDialog } from '../support/setup-dialogs';
import { endedTurn } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const [first, second] = ['opencode', 'opencode-2'].map(recipeWithId);
const [ENTER, DOWN, SHIFT_TAB] = ['\r', '\x1b[B', '\x1b[Z'];
const inFullRun = (title: string, test: () => Promise<void>) => isFullRun && it(`${title} [slow]`, test);

describe('two terminals of opencode 2 on one server [slow]', () => {
  const agents = useRealAgents();
  afterEach(async () => {
    await agents.window.executeCommand('socraticShell.dismissAllThreads');
    await agents.window.executeCommand('socraticShell.clearTurns', { confirmed: true });
  });

  it('each have their own asks, state, tool calls and edits, and Stop ends only its own turn', async () => {
    const { editor, window } = agents;
    const root = editor.path('workspace/repository');
    rmSync(root, { recursive: true, force: true });
    Repository.create(root, { 'rates.py': 'rate = 1\n' });
    await connect(window, second);
    const starter = await agents.start(second, { cwd: 'repository', name: 'starter' });
    await starter.ready();
    const joiner = await agents.start(second, { cwd: 'repository', name: 'joiner' });
    await joiner.ready();
    await agents.assertClaimed(starter, joiner);
    const servers = async (agent) =>
      (await agent.processes()).filter(({ cmd }) => /--service/.test(cmd)).length;
    assert.deepEqual([await servers(starter), await servers(joiner)], [1, 0]);
    assert.deepEqual((await agents.diagnosis()).unlinked, []);

    const { model } = joiner;
    model.trickle('On and on #.\n\n');
    await starter.terminal.focus();
    await starter.prompt('Work for ever');
    await starter.waitForStatus('working');

    model.script(
      { bridgeTool: 'report_status', input: { state: 'working', summary: 'Raising the rate' } },
      { tool: 'write', input: { path: 'rates.py', content: 'rate = 2\n' } },
    );
    const finish = model.hang();
    await window.openFile('repository/rates.py', [1, 1]);
    const asked = window.executeCommand('socraticShell.ask', { question: 'Raise it' });
    await window.quickInput.pick('joiner');
    assert.equal(await asked, 'submitted');
    await window.waitForLog(/was given to the channel: taken/);
    await waitFor('both tools to have run', () => model.mainRequests.length === 4);
    assertIncludes(model.mainRequests[3].text, 'The user can see it.');
    assert.doesNotMatch(model.mainRequests[3].text, /Work for ever/);
    await eventually(async () => assert.equal((await joiner.session()).summary, 'Raising the rate'));
    finish({ text: 'It is two now.' });
    const turn = await endedTurn(editor, 'Raise it');
    assert.deepEqual(
      [turn.session, turn.reply, turn.files],
      [(await joiner.session()).id, 'It is two now.', [{ path: 'rates.py', status: 'modified' }]],
    );
    const { id, status, summary } = await starter.session();
    assert.deepEqual([status, summary], ['working', 'Work for ever']);

    await joiner.terminal.focus();
    await joiner.enter('/sessions');
    await joiner.until(/Sessions.* esc/);
    const spinners = async () => /[\u2801-\u28ff] Mock topic/.test(await joiner.terminal.screen());
    await waitFor('the other session to be listed as running', spinners);
    const stopped = window.executeCommand('socraticShell.stopSession', { sessionId: id });
    await clickInDialog(window, 'Stop');
    assert.equal(await stopped, 'stopped');
    await waitFor('its turn to end on the server', async () => !(await spinners()));
    await joiner.press(['\x1b']);
    await agents.assertClaimed(joiner);
    await joiner.turn(() => joiner.prompt('Still there?'));
  });

  inFullRun(
    "are offered an update of an earlier release's plugin, which connects them as they run",
    async () => {
      const { editor, window } = agents;
      await connect(window, second);
      const plugins = join(editor.home, '.config/opencode/plugins');
      const plugin = join(plugins, 'socratic-shell.js');
      writeFileSync(plugin, readFileSync(plugin, 'utf8').replace(PLUGIN_EXPORT, 'export { server };'));
      rmSync(join(plugins, 'socratic-shell/tui.js'));
      rmSync(join(editor.home, '.socratic-shell/update-offers.json'), { force: true });
      await window.reload();
      const agent = await agents.start(second, { cwd: 'repository' });
      await agent.ready();
      await agents.assertClaimed();
      await window.notifications.click(/support for opencode 2/, 'Update…');
      await clickInDialog(window, 'Update');
      await agents.assertClaimed(agent);
    },
  );
});

describe('opencode on a bare terminal', function () {
  this.timeout(180_000);
  let stage: ChannelStage;
  afterEach(() => stage.close());

  const reports = () => {
    const spool = new Spool(stage.dataFolder);
    const events = spool.read([...spool.byEmitter().values()].flat());
    return events.flatMap(
      ({ event, payload }) => stage.agent.signals!.readHook(event, JSON.parse(payload)) ?? [],
    );
  };
  const conversation = () => reports().findLast((report) => report.conversation)?.conversation;

  async function turn(question: string) {
    const reply = `Answer to ${question}`;
    stage.model.script({ text: reply });
    assert.deepEqual(await stage.send(question), { kind: 'taken' });
    await stage.pty.until(() => reports().some((report) => report.reply === reply));
    await stage.pty.settled();
    return stage.model.mainRequests.at(-1)!;
  }

  async function launch(...args: string[]) {
    await stage.pty?.close();
    await stage.launch(...args);
    await stage.openChannel();
    await stage.pty.settled();
  }

  /** By a Node that has SQLite, as the editor's has. */
  function askResumption(method: string, argument: unknown) {
    const module = JSON.stringify(require.resolve('../../bridge/common/agents/opencode/resumption'));
    const args = JSON.stringify([argument, { home: stage.home, environment: {}, folder: stage.folder }]);
    const script = `require(${module}).resumption.${method}(...${args}).then(JSON.stringify).then(console.log)`;
    const flags = ['--no-warnings', '--require', 'tsx/cjs', '-e', script];
    return JSON.parse(execFileSync(join(NODE_22_PROGRAMS, 'node'), flags, { encoding: 'utf8' }));
  }

  for (const recipe of [first, second]) {
    inFullRun(`${recipe.id}: names the conversation on screen, and resumes it`, async () => {
      stage = await new ChannelStage(recipe).prepare();
      await stage.connect();
      await launch();
      const input = { agent: 'general', subagent_type: 'general', description: 'Look', prompt: 'Look' };
      stage.model.script({ tool: recipe === first ? 'task' : 'subagent', input }, { text: 'Looked' });
      await turn('Apples');
      const apples = conversation()!;
      assert.deepEqual(new Set(reports().flatMap((report) => report.conversation ?? [])), new Set([apples]));

      const latest = [
        { role: 'user', text: 'Apples' },
        { role: 'assistant', text: 'Answer to Apples' },
      ];
      assert.deepEqual(askResumption('writtenSince', 0), [{ id: apples, latest }]);
      assert.deepEqual(askResumption('writtenSince', Date.now() + 60_000), []);

      await stage.pty.submit('/new');
      await stage.pty.until(() => !stage.pty.screen.includes('Answer to'));
      await turn('Pears');
      assert.notEqual(conversation(), apples);
      await stage.pty.submit('/sessions');
      await stage.pty.until(/Sessions.* esc/);
      await stage.pty.settled();
      await stage.pty.press([DOWN, ENTER]);
      await stage.pty.until(() => conversation() === apples);

      const asked = stage.model.mainRequests.length;
      await launch(...stage.agent.resumption!.args(apples));
      assert.deepEqual(
        [apples, 'ses_gone'].map((id) => askResumption('exists', { id })),
        ['yes', 'no'],
      );
      assert.deepEqual((await turn('Plums')).text.match(/Answer to \w+/g), ['Answer to Apples']);
      assert.equal(stage.model.mainRequests.length, asked + 1);
    });
  }

  inFullRun('goes on after an upgrade with no new Connect, in the same conversation', async () => {
    stage = await new ChannelStage(first).prepare();
    await stage.connect();
    await launch();
    await turn('Apples');
    await stage.pty.close();

    const { home, folder, model } = stage;
    const upgraded = { ...second, environment: first.environment };
    const { program } = prepareAgent(upgraded, { home, folders: [folder], modelUrl: model.url });
    const { shellLine } = stage.prepared;
    const old = stage.prepared.program;
    stage.prepared = {
      ...stage.prepared,
      program,
      shellLine: (...all) => shellLine(...all).replace(old, program),
    };
    const apples = conversation()!;
    // It takes up the earlier conversations only once it has started.
    await launch();
    await turn('Plums');
    await launch(...stage.agent.resumption!.args(apples));
    await stage.pty.until(/Answer to Apples/);
    assertIncludes((await turn('Pears')).text, 'Answer to Apples');
    assert.doesNotMatch(stage.pty.screen, /plugins? failed/i);
  });

  inFullRun(
    'opencode-2: follows the choice of agent, model and variant, in settings of its own form',
    async () => {
      stage = await new ChannelStage(second).prepare();
      const own = join(stage.home, OWN_SETTINGS);
      const settings = JSON.parse(readFileSync(own, 'utf8'));
      settings.provider.mock.models.other = {
        name: 'Other Model',
        variants: { deep: { reasoningEffort: 'high' } },
      };
      writeFileSync(own, JSON.stringify(settings));
      const shared = join(stage.home, '.config/opencode/opencode.json');
      mkdirSync(dirname(shared), { recursive: true });
      const permissions = [{ action: 'socratic-shell_send_message', resource: '*', effect: 'ask' }];
      writeFileSync(shared, JSON.stringify({ mcp: { servers: {} }, plugins: [], permissions }));
      await stage.connect();
      await launch();
      assert.doesNotMatch((await turn('First')).text, /plan mode/i);

      const { pty, model } = stage;
      await pty.press([SHIFT_TAB]);
      await pty.submit('/models');
      await pty.until(/Select model/);
      assert.equal((await stage.send('Refused')).kind, 'notTaken');
      await pty.press(['Other', ENTER]);
      await pty.until(/Select variant/);
      await pty.press(['deep', ENTER]);
      await pty.until(/Plan · Other Model mock · deep/);
      const request = await turn('Second');
      assert.match(request.text, /plan mode/i);
      assert.match(JSON.stringify(request.body), /"model":"other".*"reasoning_effort":"high"/);

      model.script({ bridgeTool: 'send_message', input: { to: 'nobody', text: 'Hello' } });
      await stage.send('Write to it');
      await pty.until(second.dialog);
      await pty.settled();
      await pty.press(second.keys.approve);
      await pty.until(() => pty.screen.includes(DEFAULT_REPLY));
      assertIncludes(model.mainRequests.at(-1)!.text, 'No editor is in reach');
    },
  );
});
