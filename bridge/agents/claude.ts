import type { AgentDefinition } from './definition';

export const claude: AgentDefinition = {
  id: 'claude',
  name: 'Claude Code',
  command: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  mcpClientNames: ['claude-code'],
  headless: {
    flags: ['-p', '--print'],
    subcommands: ['mcp', 'auth', 'agents', 'doctor', 'install', 'plugin', 'setup-token', 'update'],
  },
  paste: { keepsTabs: false, expandsMentions: true },
};
