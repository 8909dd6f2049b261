import { type Habits, BACKSPACE, control } from './habits';

export const pi: Habits = {
  hasChannel: true,
  afterError: 'failed',
  clearCommand: '/new',
  resumeArgs: ['--continue'],
  renameCommand: '/name a very long name for a session that is about the login page',
  shellMode: { shows: /^!/m, leave: [BACKSPACE] },
  serve: (command) => ({ shell: `(${command}) >/dev/null 2>&1 &` }),
  resumePicker: { open: '/resume', shows: /Resume Session/ },
  enterAsNewLine: {
    settings: {
      '.pi/agent/keybindings.json': { 'tui.input.submit': 'ctrl+q', 'tui.input.newLine': 'enter' },
    },
    submit: control('q'),
  },
};
