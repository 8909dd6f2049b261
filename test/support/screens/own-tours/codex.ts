import { PASTES } from '../texts';
import { answeredTurn, control, ENTER, ESCAPE, SHIFT_TAB, type Tours } from '../tours';
import { QUESTION, DOWN, LEFT, visit, recordDialog, dismiss, recordModes, recordVim } from './steps';
import { TROUBLE_TOURS } from './trouble';

export const codex: Tours = {
  ...TROUBLE_TOURS.codex,
  async menus(studio) {
    await studio.start();
    await answeredTurn(studio);
    await visit(studio, 'model picker', '/model');
    await visit(studio, 'resume picker', '/resume');
    await visit(studio, 'warnings', '\x1bOQ');
    await visit(studio, 'transcript search', '\x1bOR');
    await visit(studio, 'history search', control('r'));
    await visit(studio, 'shortcuts', '?');
    await visit(studio, 'settings', '/permissions');
    await visit(studio, 'agents view', LEFT);
    await studio.press([ESCAPE, ESCAPE]);
    await studio.record('transcript');
  },
  async inline(studio) {
    await studio.start({ args: ['--no-alt-screen'] });
    await studio.record('at first');
    await answeredTurn(studio);
    await studio.record('after a turn');
    await visit(studio, 'transcript', control('t'), [control('t')]);
    await studio.paste(PASTES.tall);
    await studio.record('paste: tall');
  },
  async modes(studio) {
    await studio.start();
    await recordModes(studio, 2);
    await studio.command('/vim');
    await studio.press(['i']);
    await recordVim(studio);
    await studio.start({ args: ['--yolo'] });
    await studio.record('mode: yolo');
  },
  async background(studio) {
    await studio.start({ args: ['--yolo'] });
    const call = { tool: 'exec_command', input: { cmd: 'sleep 300', yield_time_ms: 300 } };
    await studio.prompt('Serve', [call, { text: 'It runs.' }], /It runs/);
    await studio.pty.settled();
    await studio.record('background command');
  },
  async dialogs(studio) {
    await studio.connect();
    await studio.start({ until: /Hooks need review/ });
    await studio.record('hook review');
    await studio.press([DOWN, ENTER], studio.recipe.ready);
    await studio.pty.settled();
    const cmd = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: b.ts\n+b\n*** End Patch\nEND";
    await recordDialog(
      studio,
      'edit permission',
      [{ tool: 'exec_command', input: { cmd } }],
      /Would you like/,
    );
    await dismiss(studio);
    await recordDialog(studio, 'tool permission', [{ bridgeTool: 'send_message' }], /Allow the/);
    await dismiss(studio);
    await studio.press([SHIFT_TAB]);
    const ask = { tool: 'request_user_input', input: { questions: [{ ...QUESTION, id: 'colour' }] } };
    await recordDialog(studio, 'question', [ask], /Which one/);
    await studio.press(['\t']);
    await studio.record('question: own answer');
  },
  async 'first-run'(studio) {
    studio.edit('.codex/config.toml', (text) => text.replace(/\[projects[^]*/, ''));
    studio.edit('project/.git/HEAD', () => 'ref: refs/heads/main\n');
    await studio.start({ until: /trust/i });
    await studio.record('trust');
    studio.edit('.codex/config.toml', (text) => text.replace('model_provider = "mock"', ''));
    await studio.start({ until: /Sign in/ });
    await studio.record('login');
  },
};
