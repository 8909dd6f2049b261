import type { Studio } from '../studio';
import { DRAFTS, PASTES } from '../texts';
import { answeredTurn, CLEAR, control, ENTER, type Tours } from '../tours';
import { QUESTION, visit, recordDialog, dismiss, recordModes, recordVim, DOWN } from './steps';

const SETTINGS = '.qwen/settings.json';

function configure(studio: Studio, section: string, added: object) {
  studio.edit(SETTINGS, (text) => {
    const settings = JSON.parse(text);
    return JSON.stringify({ ...settings, [section]: { ...settings[section], ...added } });
  });
}

export const qwen: Tours = {
  async customised(studio) {
    const statusLine = { type: 'command', command: 'date "+tick %S"', refreshInterval: 1 };
    configure(studio, 'ui', { useTerminalBuffer: false, theme: 'Dracula', statusLine });
    await studio.start();
    await studio.record('status line');
    await answeredTurn(studio);
    await studio.command('/rename a very long name for a session that is about the login page');
    await studio.record('long session name');
    await studio.paste(DRAFTS['one line']);
    await studio.press([control('a')]);
    await studio.record('draft: one line');
    await studio.press([CLEAR]);
    await recordDialog(studio, 'shell permission', [{ shell: 'touch made' }], studio.recipe.dialog);
    await dismiss(studio);
    studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Go on', [], /Another line/);
    await studio.record('streaming with a status line');
  },
  async suggestion(studio) {
    configure(studio, 'ui', { enableFollowupSuggestions: true });
    await studio.start();
    await answeredTurn(studio);
    await studio.prompt('What next?', [{ text: 'Done.' }, { text: 'run the tests' }], /^> run the tests/m);
    await studio.record('suggestion');
    await studio.paste(PASTES['two lines']);
    await studio.record('paste: two lines');
    await studio.press([CLEAR]);
    await studio.paste(DRAFTS['one line']);
    await studio.press([control('a')]);
    await studio.record('draft: one line');
  },
  async chinese(studio) {
    configure(studio, 'general', { language: 'zh' });
    await studio.start({ until: /输入您的消息/ });
    await studio.record('at first');
    const release = studio.model.hang();
    await studio.prompt('Hello');
    await studio.record('waiting for the model');
    release({ shell: 'touch made' });
    await studio.press([], /touch made/);
    await studio.pty.settled();
    await studio.record('shell permission');
    await dismiss(studio);
    await studio.record('after a denial');
    await studio.prompt('Fail', [{ httpError: 400 }], /refuses/);
    await studio.record('after an error');
  },
  async 'rate-limit'(studio) {
    await studio.start();
    // Its first retries, for about two minutes, show nothing.
    await studio.prompt('Hello', Array(200).fill({ httpError: 429 }));
    await studio.pty.until(/Retrying in/, 300_000);
    await studio.record('retrying: rate limit');
  },
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'shortcuts', '?');
    await visit(studio, 'settings', '/settings');
    await visit(studio, 'help', '/help');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 5);
    await studio.command('/vim');
    await recordVim(studio);
  },
  async background(studio) {
    await studio.start({ args: ['--yolo'] });
    const call = { tool: 'run_shell_command', input: { command: 'tail -f a.ts', is_background: true } };
    await studio.prompt('Serve', [call, { text: 'It runs.' }], /It runs/);
    await studio.pty.settled();
    await studio.record('background command');
    await studio.press([DOWN]);
    await studio.record('focus on the footer');
    await studio.press([ENTER]);
    await studio.record('agents view');
  },
  async dialogs(studio) {
    await studio.connect();
    await studio.start();
    const { dialog } = studio.recipe;
    const write = { tool: 'write_file', input: { file_path: `${studio.folder}/b.ts`, content: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], dialog);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], dialog);
    await dismiss(studio);
    const ask = { tool: 'ask_user_question', input: { questions: [{ ...QUESTION, multiSelect: false }] } };
    await recordDialog(studio, 'question', [ask], /Red/);
    await dismiss(studio);
    await studio.command('/plan');
    const plan = { tool: 'exit_plan_mode', input: { plan: 'Paint it green.' } };
    await recordDialog(studio, 'plan approval', [plan], /› 1\./);
  },
  async 'first-run'(studio) {
    studio.edit('.qwen/trustedFolders.json', () => '{}');
    await studio.start({ until: /Do you trust/ });
    await studio.record('trust');
    studio.configure(SETTINGS, { security: {} });
    const environment = { OPENAI_API_KEY: '', OPENAI_BASE_URL: '', OPENAI_MODEL: '' };
    await studio.start({ until: /Provider/, environment });
    await studio.record('login');
  },
};
