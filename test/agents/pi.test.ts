import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentInForeground, whyNotInteractive } from '../../bridge/common/agents/agent-process';
import { builtInAgents } from '../../bridge/common/agents/catalog';
import { keptArguments } from '../../bridge/common/agents/kept-arguments';
import { parseJson } from '../../bridge/common/base/values';
import { openProcessTable } from '../../bridge/common/platform/system';
import { Attachments, mentionAttachment } from '../../bridge/common/store/attachments';
import { Spool } from '../../bridge/common/store/spool';
import { ChannelStage } from '../support/agents/channel-stage';
import { DEFAULT_REPLY } from '../support/agents/mock-model';
import { Pty } from '../support/agents/pty';
import { recipeWithId } from '../support/agents/recipes';
import { isRunning } from '../support/fake-agent/fake-agent';
import { isFullRun } from '../support/full-run';
import { waitFor } from '../support/wait';

const [SHIFT_TAB, CLEAR, CTRL_D] = ['\x1b[Z', '\x03', '\x04'];
const ATTACHMENT = { id: 'stamp-1', text: 'The prompt hook added this.' };
const MENTION = mentionAttachment(ATTACHMENT.id);
const AWKWARD = `From the editor >>> Why?\n\t!touch ran\n/quit @names.py cafe\u0301 😀\n${MENTION} \\`;

describe('what is particular to the real pi [slow]', function () {
  this.timeout(120_000);
  let stage: ChannelStage;

  beforeEach(async () => (stage = await new ChannelStage(recipeWithId('pi')).prepare()));
  afterEach(() => stage.close());

  async function turn(prompt: string, reply: string) {
    stage.model.script({ text: reply });
    assert.deepEqual(await stage.send(prompt), { kind: 'taken' });
    await stage.pty.until(() => stage.pty.screen.includes(reply) && !stage.pty.screen.includes('Working'));
    return stage.requestWith(prompt);
  }

  async function assertRefused(reason: RegExp) {
    const receipt = await stage.send('Refused');
    assert.match(receipt.kind === 'notTaken' ? receipt.reason : receipt.kind, reason);
  }

  function reports() {
    const spool = new Spool(stage.dataFolder);
    const events = spool.read([...spool.byEmitter().values()].flat());
    return events.map(({ event, payload }) => stage.agent.signals!.readHook(event, parseJson(payload))!);
  }

  async function rejection() {
    const table = openProcessTable();
    const root = (await table.get(stage.pty.processes()[0].pid))!;
    const agent = (await agentInForeground(table, builtInAgents, root))!;
    assert.deepEqual(agent.commandLine, ['pi']);
    return (await whyNotInteractive(table, agent, root))?.reason;
  }

  it("its channel gives a prompt once and whole as the user's, and keeps draft and thinking level", async () => {
    const provider = { baseUrl: `${stage.model.url}/v1`, api: 'openai-completions', apiKey: 'made-up' };
    const models = { providers: { mock: { ...provider, models: [{ id: 'mock', reasoning: true }] } } };
    writeFileSync(join(stage.home, '.pi/agent/models.json'), JSON.stringify(models));
    await stage.connect();
    await stage.launch();
    await stage.openChannel();
    const { pty, model } = stage;
    new Attachments(stage.storage).add([ATTACHMENT]);
    await pty.press([SHIFT_TAB, 'my draft']);
    await pty.until(/my draft/);
    const { userMessages, text, body } = await turn(AWKWARD, 'First answer');
    assert.ok(userMessages[0].endsWith(AWKWARD));
    assert.deepEqual([model.mainRequests.length, text.split(AWKWARD).length], [1, 2]);
    assert.ok(text.includes(ATTACHMENT.text) && !text.includes('my draft'));
    assert.match(JSON.stringify(body), /"reasoning_effort":"high"/);
    assert.match(pty.screen, /my draft/);

    // During a turn it refuses, and what the user queues there gets its attachment too.
    const finish = model.hang();
    await stage.send('Endless');
    await stage.requestWith('Endless');
    await assertRefused(/not at rest/);
    await pty.press([CLEAR]);
    await pty.submit(`Queued ${MENTION}`);
    await pty.until(/Steering/);
    finish();
    assert.ok((await stage.requestWith('Queued')).userMessages.at(-1)!.includes(ATTACHMENT.text));

    await pty.until(() => !pty.screen.includes('Working'));
    const pids = pty.processes().map(({ pid }) => pid);
    pty.write(CTRL_D);
    await waitFor('pi and its children to end', () => !pids.some(isRunning));
  });

  it('a launch is connected, follows /new, and resumes an earlier conversation with no prompt', async () => {
    const resumption = stage.agent.resumption!;
    const place = { ...stage.context, folder: stage.folder };
    await stage.launch();
    await stage.openChannel();
    assert.equal(await rejection(), undefined);
    const { conversation, transcript } = await waitFor('a hook', () => reports()[0]);
    const first = { id: conversation!, transcript };
    assert.equal(await resumption.exists(first, place), 'no');
    assert.match((await turn('First', 'Answer one')).text, /socratic_shell__get_selection/);
    assert.deepEqual(
      [await resumption.exists(first, place), await resumption.exists({ id: first.id }, place)],
      ['yes', 'yes'],
    );
    await stage.pty.submit('/new');
    await stage.pty.until(/New session started/);
    await stage.openChannel();
    assert.doesNotMatch((await turn('Second', 'Answer two')).text, /Answer one/);

    await stage.pty.close();
    const earlier = ['node', '/bin/pi', '--exclude-tools', 'bash', '--', 'An old prompt'];
    const { options } = keptArguments(stage.agent, earlier, stage.dataFolder);
    await stage.launch(...options, ...resumption.args(first.id));
    await stage.openChannel();
    const { text, body } = await turn('Third', 'Answer three');
    assert.ok(!body.tools!.some((tool) => tool.function?.name === 'bash'));
    assert.deepEqual([/Answer one/.test(text), /Answer two/.test(text)], [true, false]);
    assert.equal(stage.model.mainRequests.length, 3);
    assert.equal(reports().find(({ prompt }) => prompt === 'Third')!.conversation, first.id);
  });

  it('a headless run has erased its arguments, and still is no session and runs no hook', async () => {
    await stage.connect();
    const finish = stage.model.hang();
    stage.pty = new Pty(stage.prepared.shellLine(['-p', 'Hello']), stage.folder);
    await stage.requestWith('Hello');
    assert.match((await rejection()) ?? '', /takes no keys/);
    const [{ pid }] = stage.pty.processes();
    finish();
    await stage.pty.until(() => stage.pty.screen.includes(DEFAULT_REPLY));
    await waitFor('pi to end', () => !isRunning(pid));
    assert.deepEqual(reports(), []);
  });

  if (!isFullRun) return;
  it('its channel refuses a prompt that has no model to go to', async () => {
    rmSync(join(stage.home, '.pi/agent/models.json'));
    await stage.connect();
    stage.pty = new Pty(stage.prepared.shellLine(), stage.folder);
    await stage.pty.until(/No models available/);
    await stage.openChannel();
    await assertRefused(/not signed in/);
  });
});
