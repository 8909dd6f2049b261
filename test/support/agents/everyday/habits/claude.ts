import { type Habits, ENTER, BACKSPACE, LEFT, control, TICKING } from './habits';

export const claude: Habits = {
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
