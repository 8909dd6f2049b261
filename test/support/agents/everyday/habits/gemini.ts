import { type Habits, ESCAPE, control } from './habits';

export const gemini: Habits = {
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
