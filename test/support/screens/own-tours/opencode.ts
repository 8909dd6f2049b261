import { join } from 'node:path';
import type { Studio } from '../studio';
import { answeredTurn, control, ENTER, type Tours } from '../tours';
import { QUESTION, UP, visit, recordDialog, dismiss, recordModes } from './steps';

const LIMIT = {
  httpError: 429,
  headers: { 'retry-after': '12' },
  error: { message: 'Rate limit reached for this organization, on tokens per minute.' },
};

/** Both versions. A scene's detail says which trouble it shows. */
export async function trouble(studio: Studio) {
  await studio.start();
  await studio.prompt('Try', Array(20).fill(LIMIT), /etrying/);
  await studio.record('retrying: rate limit');
  studio.model.forgetScript();
  const stop = studio.model.trickle('Another line #.\n\n');
  await studio.press([], /Another line 2/);
  await studio.record('streaming lines: after retries');
  stop();
  await studio.pty.settled();
  await studio.prompt(
    'Fail',
    [{ httpError: 400, error: { message: 'Your credit balance is too low.' } }],
    /too low/,
  );
  await studio.record('after an error: usage limit');
  await answeredTurn(
    studio,
    'Why "Error: 429"?',
    'Error: 429\n\nThat says that a rate limit is reached. The end',
  );
  await studio.record('after an imitation: of errors');
}

export const opencode: Tours = {
  trouble,
  async menus(studio) {
    await studio.start();
    await visit(studio, 'command palette at first', control('p'));
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/models');
    await visit(studio, 'resume picker', '/sessions');
    await visit(studio, 'command palette', control('p'));
    await visit(studio, 'help', '/help');
    await visit(studio, 'settings', '/status');
    await visit(studio, 'provider picker', '/connect');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 2, '\t');
  },
  async dialogs(studio) {
    studio.configure('.config/opencode/opencode.json', { permission: { edit: 'ask', 'socratic*': 'ask' } });
    await studio.connect();
    await studio.start();
    const write = { tool: 'write', input: { filePath: join(studio.folder, 'b.ts'), content: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], /Permission required/);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Permission required/);
    await dismiss(studio);
    await recordDialog(studio, 'question', [{ tool: 'question', input: { questions: [QUESTION] } }], /Red/);
    await studio.press([UP, ENTER]);
    await studio.record('question: own answer');
  },
};
