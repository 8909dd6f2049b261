export interface ProcessInfo {
  readonly pid: number;
  readonly parentPid: number;
  readonly name: string;
  /** Opaque. It tells two holders of one PID apart, and is "0" where the system gives none. */
  readonly startTime: string;
  readonly suspended: boolean;
  /** Absent for a process with no controlling terminal, and for every process on Windows. */
  readonly terminal?: ControllingTerminal;
}

export interface ControllingTerminal {
  /** The device file, such as /dev/pts/3. */
  readonly device: string;
  readonly processGroup: number;
  readonly foregroundGroup: number;
}

/**
 * The live processes at about one moment. A table may remember its answers, so open a new one for each
 * decision. A process that is gone, a zombie or unreadable gives undefined or an empty list.
 */
export interface ProcessTable {
  /** False on Windows, where nothing says which process a terminal's input goes to. */
  readonly knowsForeground: boolean;
  get(pid: number): Promise<ProcessInfo | undefined>;
  children(pid: number): Promise<ProcessInfo[]>;
  commandLine(pid: number): Promise<string[]>;
  /** The file of the program that the process runs. */
  executable(pid: number): Promise<string | undefined>;
  workingFolder(pid: number): Promise<string | undefined>;
  standardInput(pid: number): Promise<string | undefined>;
  /** The environment that the process started with, where the system shows it. */
  environment(pid: number): Promise<NodeJS.ProcessEnv | undefined>;
}

export interface ProcessIdentity {
  readonly pid: number;
  readonly startTime: string;
}

export async function findAlive(
  table: ProcessTable,
  { pid, startTime }: ProcessIdentity,
): Promise<ProcessInfo | undefined> {
  const found = await table.get(pid);
  return found?.startTime === startTime ? found : undefined;
}

export function isInForeground({ terminal }: ProcessInfo): boolean {
  return terminal !== undefined && terminal.processGroup === terminal.foregroundGroup;
}

/** A quick check that needs no table, and cannot tell who holds the PID. */
export function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'EPERM';
  }
}
