import { join } from 'node:path';
import { PASTES } from '../texts';
import { answeredTurn, CLEAR, control, ENTER, ESCAPE, SHIFT_TAB, type Tours } from '../tours';
import { QUESTION, DOWN, LEFT, visit, recordDialog, dismiss, recordModes, recordVim } from './steps';
import { TROUBLE_TOURS } from './trouble';

export const claude: Tours = {
  ...TROUBLE_TOURS.claude,
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'transcript', control('o'));
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'shortcuts', '?', ['\x7f']);
    await visit(studio, 'help', '/help');
    await visit(studio, 'settings', '/config', [ESCAPE, ESCAPE, ESCAPE]);
  },
  async 'agents-view'(studio) {
    await studio.start();
    await answeredTurn(studio);
    await studio.press([LEFT, LEFT]);
    await studio.pty.settled();
    await studio.record('agents view');
    await studio.paste(PASTES['two lines']);
    await studio.record('agents view with a paste');
    await studio.press([CLEAR]);
    await studio.record('agents view after Ctrl+C');
    await studio.press([ENTER], studio.recipe.ready);
    await studio.pty.settled();
    await studio.record('back from the agents view');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 3);
    await studio.command('/rename a very long name for a session that is about the login page');
    await studio.record('long session name');
    await studio.paste(PASTES.long);
    await studio.record('paste under a long name: long');
    await studio.press([CLEAR]);
    await studio.press([SHIFT_TAB, SHIFT_TAB]);
    studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Go on', [], /Another line/);
    await studio.record('streaming in a mode');
  },
  async customised(studio) {
    studio.configure('.claude.json', { editorMode: 'vim' });
    const statusLine = { type: 'command', command: `printf 'main | esc to cancel\\n❯ 1. of 3 tasks'` };
    studio.configure('.claude/settings.json', { statusLine });
    await studio.start({ until: /of 3 tasks/ });
    await recordVim(studio);
    await studio.pty.settled();
    await studio.record('status line');
    const stop = studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Go on', [], /Another line/);
    await studio.record('streaming with a status line');
    stop();
  },
  async suggestion(studio) {
    await studio.start({ environment: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' } });
    await answeredTurn(studio);
    await studio.prompt('More', [{ text: 'Done.' }, { text: 'run the tests' }], /run the tests/);
    await studio.record('suggestion');
  },
  async inline(studio) {
    await studio.start({ environment: { CLAUDE_CODE_NO_FLICKER: '0' } });
    await studio.record('at first');
    await answeredTurn(studio);
    await studio.record('after a turn');
    studio.model.trickle('Another line #.\n\n');
    await studio.prompt('Go on', [], /Another line/);
    await studio.record('streaming lines');
    await dismiss(studio);
    await studio.record('after an interrupt');
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'transcript', control('o'));
    await recordDialog(studio, 'shell permission', [{ shell: 'touch made' }], /Do you want/);
  },
  async background(studio) {
    await studio.start();
    const call = { tool: 'Bash', input: { command: 'sleep 300', run_in_background: true } };
    await studio.prompt('Serve', [call, { text: 'It runs.' }], /It runs/);
    await studio.pty.settled();
    await studio.record('background command');
    await studio.press([DOWN]);
    await studio.record('focus on the footer');
  },
  async dialogs(studio) {
    await studio.connect();
    await studio.start();
    const write = { tool: 'Write', input: { file_path: join(studio.folder, 'b.ts'), content: 'b\n' } };
    await recordDialog(studio, 'edit permission', [write], /Do you want/);
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Do you want/);
    await dismiss(studio);
    const ask = { tool: 'AskUserQuestion', input: { questions: [{ ...QUESTION, multiSelect: false }] } };
    await recordDialog(studio, 'question', [ask], /Which one/);
    await studio.press([DOWN, DOWN]);
    await studio.record('question: own answer');
    await dismiss(studio);
    await studio.press([SHIFT_TAB, SHIFT_TAB]);
    await recordDialog(studio, 'plan approval', [{ tool: 'ExitPlanMode', input: {} }], /Yes/);
  },
  async 'first-run'(studio) {
    studio.configure('.claude.json', { projects: {} });
    await studio.start({ until: /trust/ });
    await studio.record('trust');
    await studio.press([DOWN, ENTER], studio.recipe.ready);
    await studio.pty.settled();
    await studio.command('/login');
    await studio.record('login');
  },
};
