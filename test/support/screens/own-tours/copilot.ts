import { join } from 'node:path';
import { PASTES } from '../texts';
import { answeredTurn, CLEAR, control, ESCAPE, type Tours } from '../tours';
import { DOWN, LEFT, visit, recordDialog, dismiss, recordModes } from './steps';
import { TROUBLE_TOURS } from './trouble';

export const copilot: Tours = {
  ...TROUBLE_TOURS.copilot,
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'shortcuts', '?');
    await visit(studio, 'help', '/help');
    await visit(studio, 'settings', '/settings');
    await visit(studio, 'other tab', '\t');
  },
  async modes(studio) {
    await studio.start({ args: ['--yolo'] });
    await studio.record('mode: yolo');
    await recordModes(studio, 3);
    await studio.command('/vim');
    await studio.record('vim: insert');
    await studio.press([ESCAPE]);
    await studio.record('vim: normal');
  },
  async background(studio) {
    await studio.start({ args: ['--yolo'] });
    const call = { tool: 'bash', input: { command: 'sleep 300', description: 'Serve', mode: 'async' } };
    await studio.prompt('Serve', [call, { text: 'It runs.' }], /It runs/);
    await studio.pty.settled();
    await studio.record('background command');
    // Its footer looks busy, but it answers at once.
    await answeredTurn(studio);
    await studio.press(['!']);
    await studio.paste(PASTES['two lines']);
    await studio.record('shell mode with a paste');
    await studio.press([CLEAR]);
    await studio.press([ESCAPE]);
    await studio.press([LEFT], /│╻/);
    studio.snap('sidebar');
  },
  async dialogs(studio) {
    await studio.connect();
    await studio.start();
    const write = { tool: 'create', input: { path: join(studio.folder, 'b.ts'), file_text: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], /Do you want/);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Do you want/);
    await dismiss(studio);
    const requestedSchema = { properties: { colour: { type: 'string', enum: ['Red', 'Blue'] } } };
    const input = {
      question: 'Which one?',
      choices: ['Red', 'Blue'],
      message: 'Which one?',
      requestedSchema,
    };
    await recordDialog(studio, 'question', [{ tool: 'ask_user', input }], /Red/);
    await studio.press([DOWN, DOWN]);
    await studio.record('question: own answer');
  },
  async 'first-run'(studio) {
    studio.configure('.copilot/config.json', { trustedFolders: [] });
    await studio.start({ until: /trust/ });
    await studio.record('trust');
  },
};
