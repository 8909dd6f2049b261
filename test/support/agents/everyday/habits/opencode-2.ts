import { type Habits, control } from './habits';
import { opencode } from './opencode';

export const opencode2: Habits = {
  ...opencode,
  drawsAfterTurn: true,
  serve: (command) => ({ tool: 'shell', input: { command, background: true } }),
  resumePicker: { open: '/sessions', shows: /Sessions.* +esc/ },
  enterAsNewLine: {
    settings: {
      '.config/opencode/cli.json': { keybinds: { 'input.submit': 'ctrl+s', 'input.newline': 'return' } },
    },
    submit: control('s'),
  },
};
