import { mcp } from './mcp';
import type { Subcommand } from './subcommand';

interface Entry {
  readonly summary: string;
  /** Loaded on use, so that one subcommand does not pay for the others' libraries. */
  load(): Promise<Subcommand>;
}

export const subcommands: Readonly<Record<string, Entry>> = {
  ask: {
    summary: 'Ask an agent about piped input or lines of a file',
    load: async () => (await import('./ask')).ask,
  },
  sessions: {
    summary: 'List the agent sessions in all your editor windows',
    load: async () => (await import('./sessions')).sessions,
  },
  agents: {
    summary: 'Show which agents are installed, signed in and connected',
    load: async () => (await import('./agents')).agents,
  },
  connect: {
    summary: "Add the bridge and its hooks to an agent's settings",
    load: async () => (await import('./connect')).connect,
  },
  disconnect: {
    summary: 'Take them out again',
    load: async () => (await import('./disconnect')).disconnect,
  },
  doctor: {
    summary: 'Check the launcher, the sockets, the sessions and each agent, and name remedies',
    load: async () => (await import('./doctor')).doctor,
  },
  hook: {
    summary: 'Pass a hook event to the editor; agents run this',
    load: async () => (await import('./hook')).hook,
  },
  mcp: {
    summary: 'Serve MCP on stdin and stdout; agents start this',
    // Every agent's start waits for this one, so it comes with the entry file.
    load: () => Promise.resolve(mcp),
  },
};
