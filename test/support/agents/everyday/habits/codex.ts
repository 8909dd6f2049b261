import { type Habits, BACKSPACE, control } from './habits';

export const codex: Habits = {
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
