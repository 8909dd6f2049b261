import type { AgentDefinition } from './definition';

export const copilot: AgentDefinition = {
  id: 'copilot',
  name: 'Copilot CLI',
  command: 'copilot',
  npmPackage: '@github/copilot',
  mcpClientNames: ['copilot-cli'],
  headless: { flags: ['-p', '--prompt', '--acp'], subcommands: ['mcp', 'login', 'plugin', 'update'] },
  paste: { keepsTabs: false, expandsMentions: true },
};
