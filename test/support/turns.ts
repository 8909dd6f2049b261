import assert from 'node:assert/strict';
import type { StartedAgent } from './assertions';
import type { FakeAgent } from './fake-agent/fake-agent';
import { eventually } from './wait';

/** The hooks that Claude Code runs in the course of a turn, for a fake agent. */
export const hooksOf = (agent: FakeAgent) => ({
  start: () => agent.hook('claude', 'SessionStart', { source: 'startup' }),
  prompt: (prompt: string) => agent.hook('claude', 'UserPromptSubmit', { prompt }),
  tool: (command: string) =>
    agent.hook('claude', 'PreToolUse', { tool_name: 'Bash', tool_input: { command } }),
  dialog: (command: string) =>
    agent.hook('claude', 'PermissionRequest', { tool_name: 'Bash', tool_input: { command } }),
  stop: (reply = 'Done.', background_tasks: object[] = []) =>
    agent.hook('claude', 'Stop', { last_assistant_message: reply, background_tasks }),
  remind: () => agent.hook('claude', 'Notification', { notification_type: 'idle_prompt' }),
  fail: (error: string) => agent.hook('claude', 'StopFailure', { error }),
});

/** Waits until `sessions --json` gives the terminal's session a status that matches. */
export function waitForStatus({ terminal }: Pick<StartedAgent, 'terminal'>, status: string) {
  return eventually(async () => {
    const session = await terminal.window.editor.waitForSession(terminal);
    assert.match(session.status, new RegExp(`^(${status})$`));
    return session;
  });
}
