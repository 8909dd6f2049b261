import assert from 'node:assert/strict';
import { openProcessTable } from '../../bridge/common/platform/system';
import type { EditorWindow } from './editor-window';
import type { FakeAgent } from './fake-agent/fake-agent';
import type { Terminal } from './terminal';

export type StartedAgent = FakeAgent & { terminal: Terminal };

/** Asks with no input box, and returns the message, which must have gone to this agent. */
export async function askAndReceive(window: EditorWindow, agent: FakeAgent, question: string) {
  assert.equal(await window.ask(question), 'submitted');
  return receive(agent, question);
}

/** The next message, which Enter must follow. */
export async function receive(agent: FakeAgent, question: string) {
  const message = await receivePaste(agent, question);
  assert.equal(await agent.nextInput(/\r/), '\r');
  return message;
}

/** The next message, for one that is left in the box. */
export async function receivePaste(agent: FakeAgent, question: string) {
  const message = await agent.nextPaste();
  assertIncludes(message, question);
  return message;
}

export function assertIncludes(text: string, part: string) {
  assert.ok(text.includes(part), `${JSON.stringify(part)} is not in ${JSON.stringify(text)}`);
}

/** Input keeps its order, so once a marker has arrived, so has everything that was typed before it. */
export async function assertNothingTyped(...agents: StartedAgent[]) {
  for (const agent of agents) {
    await agent.terminal.run('marker');
    assert.match(await agent.nextInput(/marker[\r\n]/), /^marker[\r\n]$/);
  }
}

/** The text of the attachment that a message names. */
export async function attachmentOf(agent: FakeAgent, message: string) {
  const id = /socratic-shell attachment ([\w-]+)/.exec(message)?.[1];
  assert.ok(id, `No attachment is named in ${JSON.stringify(message)}`);
  const result = await agent.callTool('get_attachment', { id });
  assert.ok(!result.isError, result.text);
  return result.text;
}

/** Unlike `isRunning`, it counts a process that its shell has yet to reap as gone. */
export async function assertExited(pid: number) {
  assert.equal(await openProcessTable().get(pid), undefined);
}
