import type { AgentDefinition } from './definition';

export const opencode: AgentDefinition = {
  id: 'opencode',
  name: 'opencode',
  command: 'opencode',
  npmPackage: 'opencode-ai',
  mcpClientNames: ['opencode'],
  headless: {
    flags: [],
    subcommands: ['run', 'serve', 'web', 'acp', 'mcp', 'auth', 'models', 'export', 'upgrade'],
  },
  paste: { keepsTabs: true, expandsMentions: false },
};
