import assert from 'node:assert/strict';
import type { AgentReport } from '../../../bridge/common/agents/definition';
import { ConversationReader } from '../../../extension/features/summaries/conversation';
import { SessionStatus } from '../../../extension/status/session-status';
import { signalOf, type Source } from '../../../extension/status/signal';
import { CONVERSATION, fixtureOf } from '../../support/agents/recorded-transcripts';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';

describe('a session’s conversation and summary', () => {
  const home = useTemporaryHome();
  const screen = { view: () => ({ lines: ['╭────╮', '│ On the   screen │', ''], strongLines: [] }) };
  let status: SessionStatus, reader: ConversationReader, now: number;

  /** Calling it again is a reload. */
  function open(agent = 'claude') {
    status = new SessionStatus(home.path('session'), {
      onChange: () => reader.listen(),
      onSignal() {},
      onMilestone() {},
      onFault: (error) => assert.fail(String(error)),
    });
    reader = new ConversationReader({ status, signals: agentWithId(agent)?.signals, screen });
  }
  beforeEach(() => {
    now = 1000;
    open();
  });

  function hear(report: AgentReport, source: Source = 'hook') {
    status.hear(signalOf(source, ++now, report));
    return status.summary;
  }
  const prompt = (text: string) => hear({ state: 'working', prompt: text });
  const call = (activity: string) => hear({ state: 'working', activity });
  const finish = (reply: string) => hear({ state: 'idle', ending: 'normal', reply });
  const state = (activity: string) => hear({ state: 'working', activity }, 'model');
  const write = (text: string, at = now) => (status.setWrittenSummary({ text, at }), status.summary);
  const read = async () => (await reader.read()).messages.map(({ role, text }) => `${role}: ${text}`);

  it('is locally the prompt, the tool call, then the reply', () => {
    assert.equal(prompt('Fix the router\nand more'), 'Fix the router');
    assert.equal(call('Running npm test'), 'Running npm test');
    assert.equal(finish('## It is **fixed**\nDetails'), 'It is fixed');
  });

  it('is this turn’s report_status, else the model’s line, else the local one', () => {
    prompt('First');
    assert.equal(write('Written'), 'Written');
    assert.equal(call('Local'), 'Written');
    assert.equal(state('Stated'), 'Stated');
    assert.deepEqual([write('Written later'), finish('Reply')], ['Stated', 'Stated']);
    assert.equal(prompt('Second'), 'Second');
    assert.equal(write('About the first', now - 1), 'Second');
    assert.equal(write('About the second'), 'About the second');
    open();
    assert.equal(status.summary, 'About the second');
    status.setWrittenSummary(undefined);
    assert.equal(status.summary, 'Second');
  });

  it('adds the screen and an unwritten prompt to the transcript only during a turn', async () => {
    const written = CONVERSATION.map(({ role, text }) => `${role}: ${text}`);
    status.noteTranscript(fixtureOf('claude'));
    prompt('Is "this" right?\r\nAnd that? ');
    assert.deepEqual(await read(), [...written, 'screen: On the screen']);
    prompt('Not written yet');
    assert.deepEqual(await read(), [...written, 'user: Not written yet', 'screen: On the screen']);
    assert.equal((await reader.read()).promptAt, now);
    finish('Reply');
    assert.deepEqual(await read(), written);
  });

  it('is made of the hooks and the screen where there is no transcript', async () => {
    open('opencode');
    prompt('Fix it');
    call('Running npm test');
    hear({ state: 'waiting', activity: 'Running npm test' });
    finish('Fixed');
    assert.deepEqual(await read(), [
      'user: Fix it',
      'tool: Running npm test',
      'assistant: Fixed',
      'screen: On the screen',
    ]);
    open('opencode');
    assert.deepEqual(await read(), ['user: Fix it', 'assistant: Fixed', 'screen: On the screen']);
  });

  it('is the screen alone for an agent with no hooks', async () => {
    open('unknown');
    assert.deepEqual(await read(), ['screen: On the screen']);
  });

  it('is empty before the first prompt, and while report_status would hide the line', async () => {
    hear({ state: 'idle' });
    assert.deepEqual(await read(), []);
    prompt('Fix it');
    state('Stated');
    assert.deepEqual(await read(), []);
  });

  it('has finished after a turn or a failure, and not before or during one', () => {
    const reports: AgentReport[] = [
      { state: 'idle' },
      { state: 'working' },
      { state: 'waiting' },
      { state: 'idle' },
      { state: 'failed' },
    ];
    assert.deepEqual(
      reports.map((report) => (hear(report), status.hasFinished)),
      [false, false, false, true, true],
    );
  });
});
