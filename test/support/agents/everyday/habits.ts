/** How a user gets each agent into the states of the everyday cases. What an agent lacks is left out. */
import type { Reply } from '../mock-model';

/** How one run of an agent differs from the usual. */
export interface Launch {
  args?: string[];
  environment?: Record<string, string>;
  /** Merged into JSON or TOML files under the home, for this run alone. */
  settings?: Record<string, object>;
  seat?: 'tmux' | 'plain shell';
}

/** A command, or keys. */
export type Act = string | string[];

/** Something that takes the place of the input box. */
export interface Cover {
  /** Where the usual run has none. */
  launch?: Launch;
  open: Act;
  shows: RegExp;
  close?: string[];
}

export interface Habits {
  /** It takes prompts with no keystrokes once it is connected. */
  hasChannel?: boolean;
  /** Its state after an API error. */
  afterError: 'failed' | 'idle';
  /** On the screen for the first seconds. */
  openingHint?: RegExp;
  clearCommand: string;
  /** The key that empties its box, if not Ctrl+C. */
  clearBox?: string;
  resumeArgs: string[];
  /** Gives the session a name that shows in the box's border. */
  renameCommand?: string;
  shellMode: { shows: RegExp; leave: string[] };
  /** The tool call that leaves a command running. */
  serve(command: string): Reply;
  resumePicker: Cover;
  transcript?: Cover;
  historySearch?: Cover;
  agentsView?: Cover;
  /** Its channel reads the mode and model from the box, which shell mode does not show. */
  channelNeedsBox?: boolean;
  asksForSecondEscape?: RegExp;
  /** It is switched on by a launch or by a command. */
  vim?: Launch | string;
  suggestions?: Launch;
  /** A line with `tick` and the seconds. */
  statusLine?: Launch;
  customTitle?: Launch;
  enterAsNewLine?: Launch & { submit: string };
}

export const [ENTER, ESCAPE, BACKSPACE, LEFT] = ['\r', '\x1b', '\x7f', '\x1b[D'];
export const control = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96);

const TICKING = { type: 'command', command: 'date "+tick %S"', refreshInterval: 1 };

const claude: Habits = {
  hasChannel: true,
  afterError: 'failed',
  openingHint: /\/effort/,
  clearCommand: '/clear',
  resumeArgs: ['--continue'],
  renameCommand: '/rename a very long name for a session that is about the login page',
  // After Ctrl+C, another hint takes the place of the one about shell mode.
  shellMode: { shows: /^!(\s|$)/m, leave: [BACKSPACE] },
  serve: (command) => ({ tool: 'Bash', input: { command, run_in_background: true } }),
  resumePicker: { open: '/resume', shows: /Resume session/ },
  transcript: { open: [control('o')], shows: /Showing detailed transcript/ },
  historySearch: { open: [control('r')], shows: /Filter history|search prompts/ },
  agentsView: { open: [LEFT, LEFT], shows: /describe a task for a new session/, close: [ENTER] },
  vim: { settings: { '.claude.json': { editorMode: 'vim' } } },
  suggestions: { environment: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' } },
  statusLine: { settings: { '.claude/settings.json': { statusLine: TICKING } } },
  enterAsNewLine: {
    settings: {
      '.claude/keybindings.json': {
        bindings: [{ context: 'Chat', bindings: { enter: 'chat:newline', 'ctrl+q': 'chat:submit' } }],
      },
    },
    submit: control('q'),
  },
};

const codex: Habits = {
  afterError: 'failed',
  clearCommand: '/clear',
  resumeArgs: ['resume', '--last'],
  shellMode: { shows: /Shell mode/, leave: [BACKSPACE] },
  serve: (cmd) => ({
    tool: 'exec_command',
    input: { cmd, yield_time_ms: 300, sandbox_permissions: 'require_escalated', justification: 'To serve.' },
  }),
  resumePicker: { open: '/resume', shows: /Resume a previous session/ },
  transcript: { launch: { args: ['--no-alt-screen'] }, open: [control('t')], shows: /q close/, close: ['q'] },
  historySearch: { open: [control('r')], shows: /reverse-i-search/ },
  vim: '/vim',
  customTitle: { settings: { '.codex/config.toml': { tui: { terminal_title: ['model'] } } } },
  enterAsNewLine: {
    settings: {
      '.codex/config.toml': {
        tui: { keymap: { composer: { submit: 'ctrl-q' }, editor: { insert_newline: 'enter' } } },
      },
    },
    submit: control('q'),
  },
};

const gemini: Habits = {
  afterError: 'failed',
  clearCommand: '/clear',
  // It quits at a second Ctrl+C within seconds, whatever came between.
  clearBox: control('u'),
  resumeArgs: ['--resume', 'latest'],
  shellMode: { shows: /shell mode enabled/, leave: [ESCAPE] },
  serve: (command) => ({ tool: 'run_shell_command', input: { command, is_background: true } }),
  resumePicker: { open: '/resume', shows: /Chat Sessions/ },
  // A long list pushes the search's own line off the screen.
  historySearch: { open: [control('r')], shows: /\(r:\)|^ \(1\/\d+\)$/m },
  vim: '/vim',
  enterAsNewLine: {
    settings: {
      '.gemini/keybindings.json': [
        { command: '-input.submit', key: 'enter' },
        { command: 'input.newline', key: 'enter' },
        { command: 'input.submit', key: 'ctrl+q' },
      ],
    },
    submit: control('q'),
  },
};

const opencode: Habits = {
  channelNeedsBox: true,
  asksForSecondEscape: /again to interrupt/,
  hasChannel: true,
  afterError: 'failed',
  clearCommand: '/new',
  resumeArgs: ['--continue'],
  shellMode: { shows: /exit shell mode/, leave: [ESCAPE] },
  serve: (command) => ({ shell: `(${command}) >/dev/null 2>&1 &` }),
  resumePicker: { open: '/sessions', shows: /Sessions +esc/ },
  enterAsNewLine: {
    settings: {
      '.config/opencode/tui.json': { keybinds: { input_submit: 'ctrl+s', input_newline: 'return' } },
    },
    submit: control('s'),
  },
};

const copilot: Habits = {
  hasChannel: true,
  afterError: 'failed',
  clearCommand: '/clear',
  resumeArgs: ['--continue'],
  shellMode: { shows: /Execute shell command|Shell · /, leave: [BACKSPACE] },
  serve: (command) => ({ tool: 'bash', input: { command, description: 'Serve', mode: 'async' } }),
  resumePicker: { open: '/resume', shows: /enter open/ },
  historySearch: { open: [control('r')], shows: /reverse-i-search/ },
  vim: '/vim',
  statusLine: { settings: { '.copilot/settings.json': { statusLine: TICKING } } },
};

export const HABITS: Record<string, Habits> = { claude, codex, gemini, opencode, copilot };
