import type { ReportedState } from '../base/constants';
import type { AgentConnection, UserPlace } from './connection';
import type { Resumption, RunPlace } from './resumption';
import type { CutShort, ScreenReader } from './screen';
import type { TranscriptReader } from './transcript';
import type { Trouble } from './trouble';

/** All that is particular to one agent. No other code branches on an agent's name. */
export interface AgentDefinition {
  readonly id: string;
  readonly name: string;
  /** The program's name on PATH. */
  readonly command: string;
  /** Other names under which it is recognised. */
  readonly aliases?: readonly string[];
  /** Arguments that every launch starts with. */
  readonly args?: readonly string[];
  /** Its npm package, which names it where the running file has another name. */
  readonly npmPackage?: string;
  /** Other processes that are this agent, or a part of it. */
  readonly otherPrograms?: readonly OtherProgram[];
  /** It is known only from its documentation. */
  readonly isUntested?: boolean;
  /** For a user's own entry, the id of the built-in agent that it runs. That is the id in its hooks. */
  readonly basedOn?: string;
  /** The `clientInfo.name` values of its interactive sessions. */
  readonly mcpClientNames: readonly string[];
  /**
   * Whether a process with this command line may be another program of the same name, or a headless run that has
   * erased its arguments. It is then a session only once it takes keys from its terminal.
   */
  isInDoubt?(commandLine: readonly string[]): boolean;
  readonly headless: HeadlessArguments;
  /** The headless flag of a background server that sessions share. */
  readonly daemonFlag?: string;
  readonly daemon?: AgentDaemon;
  /** The options that name its folder, for an agent whose process stays in the one that it was started in. */
  readonly folderOptions?: readonly string[];
  /** Absent for an agent whose input box has not been measured: it gets one printable line. */
  readonly paste?: PasteBehaviour;
  /** Absent for an agent whose screen has not been measured: Enter is left to the user. */
  readonly screen?: ScreenReader;
  /** When its channel is known to turn a prompt down. That decides only what the user is told to expect. */
  readonly channelRefuses?: 'shell' | CutShort;
  /** How long its screen can go on showing rest after a hook has told of a turn, where that is longer than usual. */
  readonly screenLagMs?: number;
  readonly signals?: AgentSignals;
  /** The last arguments of a launch that opens with a prompt. PROMPT_PLACEHOLDER stands for its text. */
  readonly promptArgs?: readonly string[];
  /** Whether it takes its opening prompt while its trust screen is still open. */
  readonly promptsBeforeTrust?: boolean;
  /** Absent for an agent that is not to be run unasked, since any run of it might call a model. */
  readonly probe?: AgentProbe;
  readonly connection?: AgentConnection;
  /** The variables that move its settings and conversations, as for a second account. Each holds a path. */
  readonly accountVariables?: readonly string[];
  readonly resumption?: Resumption;
}

/** The id of the agent that runs, which a user's entry for it does not change. */
export const baseIdOf = (agent: AgentDefinition | undefined): string | undefined =>
  agent?.basedOn ?? agent?.id;

export interface OtherProgram {
  readonly names: readonly string[];
  /** Where the name alone says too little: matches the script that it runs, with forward slashes. */
  readonly script?: RegExp;
}

export const PROMPT_PLACEHOLDER = '{prompt}';

export type Answer = 'yes' | 'no' | 'unknown';

export interface AgentProbe {
  /** Folders under the home where the agent's own installer puts it. */
  readonly folders?: readonly string[];
  /** Matches what it prints for `--version`, where other programs have its name. */
  readonly ownVersion?: RegExp;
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
  /** Options that take the next word as their value, which is then no subcommand. */
  readonly valued?: readonly string[];
  /** Options that take every word up to the next option. */
  readonly variadic?: readonly string[];
}

/** The server that has `daemonFlag`. While it runs, new sessions join it and cannot be connected. */
export interface AgentDaemon {
  /** What the agent's own files say. They may be stale. */
  recordedPid(tools: Omit<ProbeTools, 'run'>): Promise<number | undefined>;
  readonly stopArgs: readonly string[];
}

export interface PasteBehaviour {
  readonly keepsTabs: boolean;
  /** Whether `@file` in pasted text attaches or lists that file. */
  readonly expandsMentions: boolean;
}

/** A tool call that can change files. A relative path is from the agent's folder. */
export type ToolCall =
  | { readonly kind: 'edit'; readonly files: readonly string[] }
  | {
      readonly kind: 'shell';
      readonly command: string;
      readonly inBackground: boolean;
      readonly folder?: string;
    }
  /** What it changes cannot be followed: it is another server's tool, or the agent does not wait for the hook. */
  | { readonly kind: 'opaque' };

/** The hooks for which an agent waits, around each of its tool calls. */
export interface ToolHooks {
  readonly before: string;
  readonly after: readonly string[];
  /** Of its edit tools and its shell. The launcher starts the bridge only for a payload that holds one. */
  readonly names: readonly string[];
  read(payload: unknown): ToolCall | undefined;
}

/** What one hook event, title or status file says. Text is as the agent gave it, and untrusted. */
export interface AgentReport {
  /** Absent when the event says nothing of the state. */
  readonly state?: ReportedState;
  /** With `idle`, how the turn ended. Absent when the signal cannot tell, or no turn has run. */
  readonly ending?: 'normal' | 'interrupted';
  /** With `idle`: the ids of its background tasks, whose end can make it go on by itself. */
  readonly backgroundTasks?: string[];
  /** The prompt that began a turn. */
  readonly prompt?: string;
  /** One line on the current tool call, dialog or error, such as "Running npm test". */
  readonly activity?: string;
  /** The turn's last reply. */
  readonly reply?: string;
  /** The agent's own id of the turn. A prompt that joins a turn shares it. */
  readonly turnKey?: string;
  readonly folder?: string;
  readonly transcript?: string;
  /** The id by which the agent resumes the conversation that it is in now. */
  readonly conversation?: string;
  /** With `failed`, or with `working` while it retries. `failed` with `isRetrying` says that it may go on. */
  readonly trouble?: Trouble;
}

/** How an agent says what it is doing. The readers are pure, and never throw whatever they are given. */
export interface AgentSignals {
  /** The hook event that fires when a prompt is submitted, and whose output joins the turn. */
  readonly promptEvent: string;
  /** It fires for a prompt as that is queued during a turn, and not again when the prompt is taken up. */
  readonly tellsOfQueuedPrompts?: boolean;
  /** The hook event at the end of a turn. */
  readonly replyEvent: string;
  readonly tools: ToolHooks;
  /** What the prompt hook prints to add `text` to the turn. */
  addToTurn(text: string): string;
  /** Undefined for an event that means nothing here. `payload` may be cut short, or not an object. */
  readHook(event: string, payload: unknown): AgentReport | undefined;
  readTitle?(title: string): ReportedState | undefined;
  /** Reads the state number of an OSC 9;4 sequence. Its `working` holds through a dialog, so it never clears one. */
  readProgress?(progress: number): ReportedState | undefined;
  /** Reads the file that its hooks name. Without it, a summarising model gets the hooks' lines and the screen. */
  readonly readTranscript?: TranscriptReader;
  /** For an agent whose retries show in a file, and neither on its screen nor in a hook. */
  readonly requestLog?: {
    /** `pids` are the run's. */
    find(pids: readonly number[], place: RunPlace): Promise<string | undefined>;
    /** The model requests at the end of the file, oldest first. One with no trouble has worked. */
    read(tail: string): { readonly at: number; readonly trouble?: Trouble }[];
  };
  readonly statusFile?: {
    /** `environment` is the agent's own, where it can be read. */
    path(pid: number, home: string, environment: NodeJS.ProcessEnv): string;
    read(content: unknown): AgentReport | undefined;
  };
}
