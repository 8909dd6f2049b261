import { type Habits, ESCAPE, control } from './habits';

export const opencode: Habits = {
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
