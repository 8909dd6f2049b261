import type { AgentSignals } from './signals';

/** All that is particular to one agent. No other code branches on an agent's name. */
export interface AgentDefinition {
  readonly id: string;
  readonly name: string;
  /** The program's name on PATH. */
  readonly command: string;
  /** Its npm package, which names it where the running file has another name. */
  readonly npmPackage?: string;
  /** The `clientInfo.name` values of its interactive sessions. */
  readonly mcpClientNames: readonly string[];
  readonly headless: HeadlessArguments;
  /** Absent for an agent whose input box has not been measured: it gets one printable line. */
  readonly paste?: PasteBehaviour;
  readonly signals?: AgentSignals;
}

/** The arguments with which the agent runs without an input box. */
export interface HeadlessArguments {
  readonly flags: readonly string[];
  readonly subcommands: readonly string[];
}

export interface PasteBehaviour {
  readonly keepsTabs: boolean;
  /** Whether `@file` in pasted text attaches or lists that file. */
  readonly expandsMentions: boolean;
}
