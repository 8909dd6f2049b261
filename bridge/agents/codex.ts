import type { AgentDefinition } from './definition';

export const codex: AgentDefinition = {
  id: 'codex',
  name: 'Codex',
  command: 'codex',
  npmPackage: '@openai/codex',
  mcpClientNames: ['codex-mcp-client'],
  headless: {
    flags: [],
    subcommands: [
      'exec',
      'e',
      'review',
      'mcp',
      'mcp-server',
      'app-server',
      'login',
      'logout',
      'queue',
      'apply',
      'sandbox',
    ],
  },
  paste: { keepsTabs: true, expandsMentions: false },
};
