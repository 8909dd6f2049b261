import { type Habits, BACKSPACE, control, TICKING } from './habits';

export const copilot: Habits = {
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
