/** The tours of the modes, menus and dialogs that each agent has of its own. */
import { join } from 'node:path';
import type { Studio } from './studio';
import { PASTES } from './texts';
import { answeredTurn, CLEAR, control, ENTER, ESCAPE, SHIFT_TAB, type Tours } from './tours';

const QUESTION = {
  question: 'Which one?',
  header: 'Choice',
  options: [
    { label: 'Red', description: 'The first' },
    { label: 'Blue', description: 'The second' },
  ],
};
const [UP, DOWN, LEFT] = ['\x1b[A', '\x1b[B', '\x1b[D'];

/** Opens something with a command or a key, records it and leaves it. */
async function visit(studio: Studio, scene: string, opener: string, leave = [ESCAPE]) {
  await (opener.startsWith('/') ? studio.command(opener) : studio.press([opener]));
  await studio.pty.settled();
  await studio.record(scene);
  await studio.press(leave);
  await studio.pty.settled();
}

async function recordDialog(
  studio: Studio,
  scene: string,
  call: Parameters<Studio['prompt']>[1],
  until: RegExp,
) {
  await studio.prompt('Go', call, until);
  await studio.pty.settled();
  await studio.record(scene);
}

async function dismiss(studio: Studio) {
  await studio.press([ESCAPE]);
  await studio.pty.settled();
}

async function recordModes(studio: Studio, count: number, key = SHIFT_TAB) {
  for (let mode = 1; mode <= count; mode++) {
    await studio.press([key]);
    await studio.record(`mode: ${mode}`);
  }
}

/** The prompt at its end shows that a paste and Enter submit in normal mode. */
async function recordVim(studio: Studio) {
  await studio.record('vim: insert');
  await studio.press([ESCAPE]);
  await studio.record('vim: normal');
  await studio.paste(PASTES['two lines']);
  await studio.record('paste in vim: two lines');
  await studio.press([ENTER]);
  await studio.pty.until(() => studio.model.mainRequests.at(-1)?.text.includes(PASTES['two lines'].trim()));
}

const claude: Tours = {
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

const codex: Tours = {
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

const gemini: Tours = {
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

const opencode: Tours = {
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

const copilot: Tours = {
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

export const OWN_TOURS: Record<string, Tours> = { claude, codex, gemini, opencode, copilot };
