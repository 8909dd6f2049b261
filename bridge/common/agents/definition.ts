import type { AgentConnection, UserPlace } from './connection';
import type { AgentSignals } from './signals';

/** All that is particular to one agent. No other code branches on an agent's name. */
export interface AgentDefinition {
  readonly id: string;
  readonly name: string;
  /** The program's name on PATH. */
  readonly command: string;
  /** Arguments that every launch starts with. */
  readonly args?: readonly string[];
  /** Its npm package, which names it where the running file has another name. */
  readonly npmPackage?: string;
  /** The `clientInfo.name` values of its interactive sessions. */
  readonly mcpClientNames: readonly string[];
  readonly headless: HeadlessArguments;
  /** Absent for an agent whose input box has not been measured: it gets one printable line. */
  readonly paste?: PasteBehaviour;
  readonly signals?: AgentSignals;
  /** The last arguments of a launch that opens with a prompt. PROMPT_PLACEHOLDER stands for its text. */
  readonly promptArgs?: readonly string[];
  /** Whether it takes its opening prompt while its trust screen is still open. */
  readonly promptsBeforeTrust?: boolean;
  /** Absent for an agent that is not to be run unasked, since any run of it might call a model. */
  readonly probe?: AgentProbe;
  readonly connection?: AgentConnection;
}

export const PROMPT_PLACEHOLDER = '{prompt}';

export type Answer = 'yes' | 'no' | 'unknown';

export interface AgentProbe {
  /** Folders under the home where the agent's own installer puts it. */
  readonly folders?: readonly string[];
  /** Whether a credential is set up. It must cause no model call, and say "no" only when it is sure. */
  signedIn(tools: ProbeTools): Promise<Answer>;
}

export interface ProbeTools extends UserPlace {
  /** Runs the agent. Undefined if it hangs or cannot start. */
  readonly run: (args: readonly string[]) => Promise<ProbeOutput | undefined>;
  readonly read: (file: string) => Promise<string | undefined>;
}

export interface ProbeOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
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
