import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import type { StartedAgent } from './assertions';
import type { FakeAgent } from './fake-agent/fake-agent';
import { eventually, waitFor } from './wait';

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

/** Runs a tool of Claude Code's between its two hooks. */
async function useTool(agent: FakeAgent, tool_name: string, tool_input: object, work: () => unknown) {
  await agent.hook('claude', 'PreToolUse', { tool_name, tool_input });
  await work();
  await agent.hook('claude', 'PostToolUse', { tool_name, tool_input });
}

/** What a fake agent with hooks does to files in a turn. */
export const toolsOf = (agent: FakeAgent) => ({
  write: (file: string, content: string) =>
    useTool(agent, 'Write', { file_path: file, content }, () => writeFileSync(file, content)),
  run: (command: string) => useTool(agent, 'Bash', { command }, () => agent.run('sh', ['-c', command])),
});

interface Launching {
  runLauncher(args: string[]): Promise<{ stdout: string }>;
}

/** Waits until `turns --json` has an ended turn whose prompt holds the text. */
export function endedTurn(editor: Launching, text: string) {
  return waitFor(`the turn "${text}" to end`, async () => {
    const turns = JSON.parse((await editor.runLauncher(['turns', '--json'])).stdout);
    return turns.find(({ prompt, endedAt }) => prompt?.includes(text) && endedAt !== undefined);
  });
}
