import type { Subcommand } from './subcommand';

interface Entry {
  readonly summary: string;
  /** Loaded on use, so that one subcommand does not pay for the others' libraries. */
  load(): Promise<Subcommand>;
}

export const subcommands: Readonly<Record<string, Entry>> = {
  sessions: {
    summary: 'List the agent sessions in all your editor windows',
    load: async () => (await import('./sessions')).sessions,
  },
  mcp: {
    summary: 'Serve MCP on stdin and stdout; agents start this',
    load: async () => (await import('./mcp')).mcp,
  },
};
