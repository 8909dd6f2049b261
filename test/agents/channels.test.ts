import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Attachments, mentionAttachment } from '../../bridge/common/store/attachments';
import { ChannelStage } from '../support/agents/channel-stage';
import { DEFAULT_REPLY } from '../support/agents/mock-model';
import { recipeWithId } from '../support/agents/recipes';
import { isRunning } from '../support/fake-agent/fake-agent';
import { isFullRun } from '../support/full-run';
import { waitFor } from '../support/wait';

const [TAB, SHIFT_TAB, ENTER, LEFT, DOWN, CTRL_U] = ['\t', '\x1b[Z', '\r', '\x1b[D', '\x1b[B', '\x15'];
const ATTACHMENT = { id: 'stamp-1', text: 'The prompt hook added this.' };
const AWKWARD = `From the editor >>> Why?\n\t!touch ran\n/exit @names.py cafe\u0301 😀\n${mentionAttachment(ATTACHMENT.id)} \\`;

/** How each agent enters Plan mode, and how that shows on its screen and to its model. */
const PLAN_MODES = {
  claude: { keys: [SHIFT_TAB, SHIFT_TAB], screen: /plan mode on/, request: /plan mode/i },
  opencode: { keys: [TAB], screen: /┃ +Plan ·/, request: /plan mode/i },
  'opencode-2': { keys: [SHIFT_TAB], screen: /┃ +Plan ·/, request: /plan (mode|agent)/i },
  copilot: { keys: [SHIFT_TAB], screen: /\bPlan ·/, request: /\[\[PLAN\]\]|plan mode/i },
};

describe('the channels of real agents', function () {
  this.timeout(120_000);
  const inFullRun = (title: string, test: () => Promise<void>) => isFullRun && it(title, test);
  let stage: ChannelStage;

  afterEach(() => stage.close());

  async function start(id: string, how: 'connected' | 'launched', prepare?: () => unknown) {
    stage = await new ChannelStage(recipeWithId(id)).prepare();
    if (how === 'connected') await stage.connect();
    else if (id === 'copilot')
      editSettings('.copilot/settings.json', (settings) => (settings.experimental = true));
    await prepare?.();
    await stage.launch();
    await stage.openChannel();
    await stage.pty.settled();
    return stage;
  }

  function editSettings(name: string, edit: (settings) => unknown) {
    const file = join(stage.home, name);
    const settings = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    edit(settings);
    writeFileSync(file, JSON.stringify(settings));
  }

  /** One turn, whose reply shows on the screen. Gives its request. */
  async function turn(question: string, prompt = `From the editor >>> ${question}`) {
    const reply = `Answer to ${question}`;
    stage.model.script({ text: reply });
    assert.deepEqual(await stage.send(prompt), { kind: 'taken' });
    await stage.pty.until(() => stage.pty.screen.includes(reply));
    await stage.pty.settled();
    return stage.requestWith(prompt);
  }

  async function assertRefused(reason: RegExp) {
    const receipt = await stage.send('From the editor >>> Refused');
    assert.match(receipt.kind === 'notTaken' ? receipt.reason : receipt.kind, reason);
  }

  /** The end of a session that has left the screen may refuse a prompt before the next end is there. */
  async function reopened() {
    await stage.pty.settled();
    await stage.openChannel();
  }

  async function assertAllEnd(end: (pids: number[]) => unknown) {
    const pids = stage.pty.processes().flatMap(({ pid }) => (pid === stage.serverPid ? [] : pid));
    await end(pids);
    await waitFor('the agent and its children to end', () => !pids.some(isRunning));
  }

  for (const [id, plan] of Object.entries(PLAN_MODES)) {
    const test = recipeWithId(id).agentId ? inFullRun : it;
    test(`${id}: takes a prompt once and whole as the user's, keeps draft and Plan mode, and leaves no process`, async () => {
      const { pty, model, storage } = await start(id, 'connected');
      new Attachments(storage).add([ATTACHMENT]);
      await pty.press([...plan.keys, 'my draft']);
      await pty.until(/my draft/);
      const request = await turn('Why?', AWKWARD);

      const holders = request.body.messages!.filter((message) => JSON.stringify(message).includes('Why?'));
      assert.deepEqual(
        holders.map(({ role }) => role),
        ['user'],
      );
      assert.deepEqual([model.mainRequests.length, request.text.split(AWKWARD).length], [1, 2]);
      assert.doesNotMatch(request.text, /my draft|plugin sent a message/);
      assert.ok(request.text.includes(ATTACHMENT.text), "the prompt hook's output joins the turn");
      assert.match(request.text, plan.request);
      assert.match(pty.screen, plan.screen);
      assert.match(pty.screen, /my draft/);

      await pty.press([CTRL_U]);
      await pty.until(() => !pty.screen.includes('my draft'));
      await assertAllEnd(() => pty.submit('/exit'));
    });

    inFullRun(
      `${id}: has it from Start Session, and again after a reload and a new conversation`,
      async () => {
        const { pty } = await start(id, 'launched');
        await turn('First');
        await stage.openChannel();
        assert.match((await turn('Second')).text, /Answer to First/);
        await pty.submit(id.startsWith('opencode') ? '/new' : '/clear');
        await pty.until(() => !pty.screen.includes('Answer to'));
        await reopened();
        assert.doesNotMatch((await turn('Third')).text, /Answer to/);
        // Copilot CLI's loader does not pass a SIGKILL on.
        await assertAllEnd((pids) => process.kill(pids[id === 'copilot' ? 1 : 0], 'SIGKILL'));
      },
    );

    inFullRun(`${id}: works, also headless, with no editor and once our folder is deleted`, async () => {
      stage = await new ChannelStage(recipeWithId(id)).prepare();
      await stage.connect();
      const { program, environment } = stage.prepared;
      const headless = promisify(execFile)(
        program,
        [id.startsWith('opencode') ? 'run' : '-p', 'Hello there'],
        {
          env: environment,
          cwd: stage.folder,
        },
      );
      headless.child.stdin!.end();
      assert.ok((await headless).stdout.includes(DEFAULT_REPLY));

      rmSync(stage.dataFolder, { recursive: true });
      await stage.launch();
      await stage.pty.settled();
      await stage.pty.submit('Hello again');
      await stage.pty.until(() => stage.pty.screen.includes(DEFAULT_REPLY));
      assert.doesNotMatch(
        stage.pty.screen,
        /(plugin|extension|hook|mod)\b.*(error|fail)|fail.*(plugin|extension)/i,
      );
      await assertAllEnd(() => stage.pty.submit('/exit'));
    });
  }

  it('claude: refuses a prompt during a turn and after Escape, and takes one after the next typed prompt', async () => {
    const { pty, model, recipe } = await start('claude', 'launched');
    model.hang();
    await stage.send('From the editor >>> Endless');
    await stage.requestWith('Endless');
    await assertRefused(/not at rest/);
    await pty.press(recipe.keys.interrupt);
    await pty.until(() => !pty.screen.includes('esc to interrupt'));
    await pty.settled();
    await assertRefused(/dropped/);
    await pty.press([CTRL_U]);
    await pty.submit('Typed');
    await pty.until(() => pty.screen.includes(DEFAULT_REPLY));
    await pty.settled();
    assert.doesNotMatch((await turn('Next')).text, /Refused/);
  });

  inFullRun('claude: refuses a prompt once its conversation has moved to another process', async () => {
    const { pty } = await start('claude', 'connected');
    await turn('First');
    await pty.press([LEFT]);
    await pty.until(/moved to the background/);
    await pty.settled();
    await pty.press([ENTER]);
    await pty.until(stage.recipe.ready);
    await assertRefused(/not on screen/);
  });

  inFullRun('claude: is not ready with mods switched off', async () => {
    stage = await new ChannelStage(recipeWithId('claude')).prepare();
    await stage.connect();
    editSettings('.claude/settings.json', (settings) => (settings.disableAllHooks = true));
    await stage.launch();
    await stage.listen();
    await stage.pty.settled();
    await stage.pty.submit('Hello there');
    await stage.pty.until(() => stage.pty.screen.includes(DEFAULT_REPLY));
    assert.equal(stage.channel.isReady, false);
  });

  inFullRun('copilot: prompts the session on screen when several are open', async () => {
    const { pty } = await start('copilot', 'connected');
    await turn('First');
    await pty.submit('/new');
    await pty.until(/Started a new session/);
    await reopened();
    assert.doesNotMatch((await turn('Second')).text, /Answer to First/);
    await pty.press([LEFT, LEFT, DOWN, ENTER]);
    await pty.until(/│.*Answer to First/);
    await reopened();
    assert.match((await turn('Third')).text, /Answer to First/);
  });

  inFullRun('opencode: follows the choice of agent, model and variant, and a resumed session', async () => {
    const { pty } = await start('opencode', 'connected', async () => {
      await promisify(execFile)('git', ['init', '--quiet'], {
        cwd: stage.folder,
        env: stage.prepared.environment,
      });
      editSettings('.config/opencode/opencode.json', ({ provider: { mock } }) => {
        mock.models.second = { name: 'Second Model', variants: { deep: { reasoningEffort: 'high' } } };
      });
    });
    const first = await turn('First');
    assert.doesNotMatch(first.text, PLAN_MODES.opencode.request);

    await pty.press([TAB, '/models', ENTER]);
    await pty.until(/Select model/);
    await assertRefused(/cannot be told/);
    await pty.press(['Second', ENTER]);
    await pty.until(/Select variant/);
    await pty.press(['deep', ENTER]);
    await pty.until(/Plan · Second Model mock · deep/);
    const second = await turn('Second');
    assert.match(second.text, PLAN_MODES.opencode.request);
    assert.match(JSON.stringify(second.body), /"model":"second".*"reasoning_effort":"high"/);

    await pty.press(['!']);
    await pty.until(/┃ +Shell/);
    await assertRefused(/cannot be told/);

    await pty.close();
    await stage.launch('--continue');
    await stage.pty.until(/Answer to Second/);
    await reopened();
    assert.match((await turn('Third')).text, /Answer to Second/);
    assert.match(stage.pty.screen, PLAN_MODES.opencode.screen);
  });
});
