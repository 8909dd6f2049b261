import { join } from 'node:path';
import { answeredTurn, control, ENTER, type Tours } from '../tours';
import { QUESTION, UP, visit, recordDialog, dismiss, recordModes } from './steps';

export const opencode: Tours = {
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
