import { type Habits, ESCAPE, control, TICKING } from './habits';

export const qwen: Habits = {
  afterError: 'failed',
  clearCommand: '/clear',
  putsPromptBack: true,
  resumeArgs: ['--continue'],
  renameCommand: '/rename a very long name for a session that is about the login page',
  shellMode: { shows: /^!(\s|$)/m, leave: [ESCAPE] },
  serve: (command) => ({ tool: 'run_shell_command', input: { command, is_background: true } }),
  resumePicker: { open: '/resume', shows: /Resume Session/ },
  historySearch: { open: [control('r')], shows: /\(r:\)/ },
  vim: { settings: { '.qwen/settings.json': { general: { vimMode: true, enableAutoUpdate: false } } } },
  suggestions: { settings: { '.qwen/settings.json': { ui: { enableFollowupSuggestions: true } } } },
  statusLine: {
    settings: { '.qwen/settings.json': { ui: { enableFollowupSuggestions: false, statusLine: TICKING } } },
  },
};
