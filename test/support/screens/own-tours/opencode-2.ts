import { OWN_SETTINGS } from '../../agents/recipes/opencode-2';
import { answeredTurn, control, ENTER, type Tours } from '../tours';
import { trouble } from './opencode';
import { QUESTION, UP, visit, recordDialog, dismiss, recordModes } from './steps';

export const opencode2: Tours = {
  trouble,
  async menus(studio) {
    await studio.start();
    await visit(studio, 'command palette at first', control('p'));
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/models');
    await visit(studio, 'resume picker', '/sessions');
    await visit(studio, 'command palette', control('p'));
    await visit(studio, 'settings', '/settings');
    await visit(studio, 'settings: plugins', '/plugins');
    await visit(studio, 'provider picker', '/connect');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 2);
  },
  async dialogs(studio) {
    studio.configure(OWN_SETTINGS, { permission: { edit: 'ask', 'socratic*': 'ask' } });
    await studio.connect();
    await studio.start();
    const write = { tool: 'write', input: { path: 'b.ts', content: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], /Permission required/);
    await studio.press([control('f')]);
    await studio.record('edit permission: full screen');
    await studio.press([control('f')]);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Permission required/);
    await dismiss(studio);
    await recordDialog(studio, 'question', [{ tool: 'question', input: { questions: [QUESTION] } }], /Red/);
    await studio.press([UP, ENTER]);
    await studio.record('question: own answer');
  },
};
