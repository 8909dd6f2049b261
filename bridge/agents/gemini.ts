import type { AgentDefinition } from './definition';

export const gemini: AgentDefinition = {
  id: 'gemini',
  name: 'Gemini CLI',
  command: 'gemini',
  npmPackage: '@google/gemini-cli',
  mcpClientNames: ['gemini-cli-mcp-client'],
  headless: {
    flags: ['-p', '--prompt', '--acp', '--experimental-acp', '--list-sessions'],
    subcommands: ['mcp', 'extensions', 'skills', 'hooks'],
  },
  paste: { keepsTabs: true, expandsMentions: true },
};
