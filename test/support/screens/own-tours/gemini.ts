import { PASTES } from '../texts';
import { answeredTurn, control, ENTER, type Tours } from '../tours';
import { QUESTION, visit, recordDialog, dismiss, recordModes, recordVim } from './steps';
import { TROUBLE_TOURS } from './trouble';

export const gemini: Tours = {
  ...TROUBLE_TOURS.gemini,
  async customised(studio) {
    const ui = { collapseDrawerDuringApproval: false, hideFooter: true, useAlternateBuffer: true };
    studio.configure('.gemini/settings.json', { ui });
    await studio.start();
    await studio.record('at first');
    await recordDialog(studio, 'shell permission', [{ shell: 'touch made' }], /Allow once/);
    await dismiss(studio);
    await answeredTurn(studio);
    await studio.press(['\t', '\t']);
    await studio.record('mode: focus');
    studio.model.hang();
    await studio.paste(PASTES.code);
    await studio.record('paste in focus mode: code');
    await studio.press([ENTER]);
    await studio.record('waiting for the model');
  },
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'shortcuts', '?');
    await visit(studio, 'settings', '/settings');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 3);
    await studio.press([control('y')]);
    await studio.record('mode: yolo');
    await studio.press([control('y')]);
    await studio.command('/vim');
    await recordVim(studio);
  },
  async background(studio) {
    await studio.start({ args: ['--yolo'] });
    const call = { tool: 'run_shell_command', input: { command: 'sleep 300', is_background: true } };
    await studio.prompt('Serve', [call, { text: 'It runs.' }], /It runs/);
    await studio.pty.settled();
    await studio.record('background command');
  },
  async dialogs(studio) {
    await studio.connect();
    await studio.start();
    const write = { tool: 'write_file', input: { file_path: 'b.ts', content: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], /Allow once/);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Allow once/);
    await dismiss(studio);
    const ask = { tool: 'ask_user', input: { questions: [{ ...QUESTION, type: 'choice' }] } };
    await recordDialog(studio, 'question', [ask], /Red/);
    await dismiss(studio);
    const open = {
      tool: 'ask_user',
      input: { questions: [{ question: 'Which one?', header: 'Name', type: 'text' }] },
    };
    await recordDialog(studio, 'question: own answer', [open], /Enter to submit/);
  },
  async 'first-run'(studio) {
    studio.edit('.gemini/trustedFolders.json', () => '{}');
    await studio.start({ until: /Do you trust/ });
    await studio.record('trust');
    studio.configure('.gemini/trustedFolders.json', { [studio.folder]: 'TRUST_FOLDER' });
    studio.configure('.gemini/settings.json', { security: {} });
    await studio.start({
      until: /authenticate/,
      environment: { GEMINI_API_KEY: '', GOOGLE_GEMINI_BASE_URL: '' },
    });
    await studio.record('login');
  },
};
