import type { Ended, RunOptions } from '../base/run';
import type { ProcessTable, TableOptions } from './processes';

export type CommandLine = readonly [program: string, ...args: string[]];
export type AlertKind = 'sound' | 'notification';

export const ALERT_TITLE = 'Socratic Shell';
/** Holds an alert's text, for a program that takes it only in a script. */
export const ALERT_VARIABLE = 'SOCRATIC_SHELL_ALERT';

export interface LauncherTarget {
  readonly version: string;
  /** The editor's own binary, which also runs scripts as Node. */
  readonly runtime: string;
  readonly bridge: string;
  readonly dataFolder: string;
  /** POSIX shell code that handles `hook` without starting the bridge. */
  readonly hookScript: string;
}

export interface MachineId {
  readonly id: string;
  readonly outlastsRestart: boolean;
  /** Set where containers on one kernel have PIDs of their own. Their ids all begin with `boot`. */
  readonly namespace?: { readonly boot: string; readonly startedAt: number };
}

/** One hook, for each way in which an agent may run it. Each ends with 0, and prints only what the launcher does. */
export interface HookForms {
  readonly noShell: CommandLine;
  readonly powerShell: string;
  readonly bashOrPowerShell: string;
  /** For cmd too, where the agent lets a hook have variables. */
  readonly anyShell: { readonly command: string; readonly env: Readonly<Record<string, string>> };
}

/** A program to start with no shell. With `isVerbatim`, its arguments are quoted already. */
export interface Invocation {
  readonly commandLine: CommandLine;
  readonly isVerbatim?: boolean;
  /** To add to its environment. */
  readonly variables?: Readonly<Record<string, string>>;
}

/** How an agent is started and ended where there is no POSIX shell: the launcher runs it, as a launch file says. */
export interface Launching {
  /** Whether any text reaches the program as it is. If not, whether these arguments do. */
  takes(program: string, args?: readonly string[]): boolean;
  /** Throws a sentence for the user if the program cannot be given these arguments. */
  invocation(program: string, args: readonly string[], environment: NodeJS.ProcessEnv): Invocation;
  /** What a new terminal needs for `command`. */
  variables(launcher: string): Record<string, string>;
  /**
   * What to type at the prompt of the shell with this process name, if anything is safe to. `named` is for a
   * terminal that lacks the variables.
   */
  command(shell: string, named?: { readonly launcher: string; readonly file: string }): string | undefined;
  /** The launcher's environment as the shell had it. */
  shellsEnvironment(): NodeJS.ProcessEnv;
  /** The descriptors of the terminal's input and output, where this process's own are not those. */
  openTerminal(): { readonly input: number; readonly output: number } | undefined;
  /** Whether a process between a shell and an agent only starts that agent, whose command is `name`. */
  onlyStarts(commandLine: readonly string[], name: string): boolean;
  /** Whether the program in this file is meant to outlast whatever started it, as one with windows is. */
  standsAlone(executable: string): boolean;
}

/** The text that a console shows, with one line for each of its rows. */
export interface ConsoleImage {
  readonly columns: number;
  readonly lines: readonly string[];
}

/** All that differs between operating systems. */
export interface Platform {
  openProcessTable(options?: TableOptions): ProcessTable;
  /** Whether a look at the process table costs microseconds, as opposed to starting programs. */
  isTableCheap(): boolean;
  /** For code inside an agent, the programs to try: each prints a line `pid mm:ss arguments` for each new process. */
  readonly processListers: readonly CommandLine[];
  /** What `stty -a` says of a terminal's device. */
  terminalSettings(device: string): Promise<string>;
  /** Whether watching a terminal's device tells of each write to it. */
  readonly reportsTerminalWrites: boolean;
  /** Set where a terminal has no device. Reads the console of this process, or rejects with a sentence. */
  readonly readConsole?: (pid: number) => Promise<ConsoleImage>;
  /** Set where a folder's watcher misses what happens while any watcher of the process opens or closes. */
  readonly losesFolderEvents?: true;
  /** Tells this machine or container from others. Absent where the host name does not follow the network. */
  machineId?(): MachineId | undefined;

  /** The files that a program of this path may be, best first. */
  programFiles(file: string): string[];
  /** Runs one of the user's programs so that it cannot prompt. `args` must be plain words. */
  runApart(program: string, args: readonly string[], options: RunOptions): Promise<Ended>;
  /** Absent where a launch script is POSIX shell code, and an agent that gets a signal ends its own children. */
  readonly launching?: Launching;
  /** Absent where agents run hooks with a POSIX shell. */
  readonly hooks?: {
    formsOf(launcher: string, args: readonly string[]): HookForms;
    /** A hook that prints `answer` if the launcher is there and a line of the payload matches. */
    answerIf(launcher: string, pattern: string, answer: string): CommandLine;
    /** The same JSON, in characters that every shell passes on. */
    printable(json: string): string;
  };
  /** The longest opening prompt, where a command line holds less than one argument on Linux. */
  readonly maxPromptBytes?: number;
  readonly maxPasteBytes: number;
  /** Set where a paste can reach a program as single keys, any of which can answer a dialog. */
  readonly pastesAsKeys?: boolean;

  readonly files: {
    /** The permissions that a file has once it is given these. */
    modeOnDisk(mode: number): number;
    /** The path that a word of a shell command stands for, with forward slashes. */
    pathOfWord(word: string): string;
    /** Set where no file system tells names apart by case. */
    readonly ignoresCase?: boolean;
    /** Set where a rename cannot replace a read-only file. */
    readonly guardsReadOnly?: boolean;
    /** Matches the names that no file can have. */
    readonly forbiddenName?: RegExp;
    /** Set where git can take a link for a folder, and delete what that holds. */
    readonly gitFollowsLinks?: boolean;
  };

  /** Absent where files have no owner and mode to check. */
  readonly userId?: number;
  /** Where sockets go in preference to the data folder. */
  readonly sharedSocketFolders: readonly string[];
  /** Set where sockets are named pipes. */
  readonly pipePrefix?: string;
  /** A short path to a folder that is open as this descriptor, where the system has one. */
  pathOfDescriptor?(descriptor: number): string;

  readonly launcher: {
    readonly fileName: string;
    /** The folders of dist/ that the bridge needs beside it. */
    readonly helperFolders: readonly string[];
    script(target: LauncherTarget): string;
    /** The texts of other files that go with it, by their paths. */
    companions?(target: LauncherTarget): ReadonlyMap<string, string>;
    isRunnable(mode: number): boolean;
    /** Where it runs if it cannot run in its caller's folder. */
    readonly fallbackFolder?: string;
    /** How an agent starts it, with no shell and the usual quoting. `args` are plain words, and more can follow. */
    commandLine(launcher: string, ...args: string[]): CommandLine;
    /** What the first release wrote into agents' settings, where that differs. */
    formerCommandLine?(launcher: string, ...args: string[]): CommandLine;
  };

  /** The programs to try, in order. The text is never part of a script. */
  alertCommands(kind: AlertKind, text: string): CommandLine[];
}
