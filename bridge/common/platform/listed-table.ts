import type { ProcessInfo, ProcessTable } from './processes';

export interface ListedProcess {
  readonly pid: number;
  readonly ppid: number;
  readonly name: string;
  readonly cmd?: string;
  readonly startTime?: Date;
}

export interface ProcessSources {
  readonly list: () => Promise<ListedProcess[]>;
  readonly commandLine: (pid: number) => Promise<string | undefined>;
  /** Splits a command line, which the system gives as one string. */
  readonly split: (line: string) => string[];
  /** Runs `ps` or `lsof`. Without them, nothing is known of terminals, folders or input. */
  readonly run?: (tool: string, args: readonly string[]) => Promise<string>;
}

export async function findProcesses(by: 'pid' | 'name', value: string | number): Promise<ListedProcess[]> {
  return (await import('find-process')).default(by, value);
}

export const librarySources: Pick<ProcessSources, 'list' | 'commandLine'> = {
  list: async () => (await import('ps-list')).default(),
  commandLine: async (pid) => (await findProcesses('pid', pid))[0]?.cmd,
};

type JobState = Pick<ProcessInfo, 'terminal' | 'suspended'> & { readonly zombie: boolean };

/** Parses `ps -A -o pid=,pgid=,tpgid=,tty=,stat=`. */
export function parseJobStates(output: string): Map<number, JobState> {
  const states = new Map<number, JobState>();
  for (const [, pid, group, foreground, tty = '', state = ''] of output.matchAll(
    /^ *(\d+) +(\d+) +(-?\d+) +(\S+) +(\S+) *$/gm,
  )) {
    states.set(Number(pid), {
      zombie: state.startsWith('Z'),
      suspended: /^[Tt]/.test(state),
      ...(!/^[?-]/.test(tty) && {
        terminal: { device: `/dev/${tty}`, processGroup: Number(group), foregroundGroup: Number(foreground) },
      }),
    });
  }
  return states;
}

/** Gives the file that `lsof -Fn` names. lsof writes bytes that it finds unprintable as \xNN. */
export function parseOpenFile(output: string): string | undefined {
  return /^n(.+)$/m
    .exec(output)?.[1]
    ?.replace(/(?:\\x[0-9a-f]{2})+/g, (bytes) => Buffer.from(bytes.replaceAll('\\x', ''), 'hex').toString());
}

/** A table from one listing of every process, for systems without /proc. */
export function openListedTable(sources: ProcessSources): ProcessTable {
  const { run } = sources;
  let listing: Promise<Map<number, { info: ProcessInfo; command?: string }>> | undefined;

  async function readListing(): NonNullable<typeof listing> {
    const [processes, jobs] = await Promise.all([
      sources.list(),
      run?.('ps', ['-A', '-o', 'pid=,pgid=,tpgid=,tty=,stat=']) ?? '',
    ]);
    const states = parseJobStates(jobs);
    return new Map(
      processes.flatMap(({ pid, ppid, name, cmd, startTime }) => {
        const { zombie, ...job } = states.get(pid) ?? { zombie: false, suspended: false };
        const started = String(Math.floor((startTime?.getTime() ?? 0) / 1000));
        const info = { pid, parentPid: ppid, name, startTime: started, ...job };
        return zombie ? [] : [[pid, { info, command: cmd }] as const];
      }),
    );
  }

  const rows = (): NonNullable<typeof listing> => (listing ??= readListing());

  async function openFile(pid: number, descriptor: string): Promise<string | undefined> {
    if (!run) return undefined;
    const args = ['-a', '-p', String(pid), '-d', descriptor, '-Fn'];
    // lsof exits with 1 when the process has gone.
    return parseOpenFile(await run('lsof', args).catch(() => ''));
  }

  return {
    knowsForeground: run !== undefined,
    get: async (pid) => (await rows()).get(pid)?.info,
    children: async (pid) =>
      [...(await rows()).values()]
        .map(({ info }) => info)
        .filter((info) => info.parentPid === pid && info.pid !== pid),
    async commandLine(pid) {
      const row = (await rows()).get(pid);
      if (!row) return [];
      row.command ??= await sources.commandLine(pid);
      return sources.split(row.command ?? '');
    },
    executable: (pid) => openFile(pid, 'txt'),
    workingFolder: (pid) => openFile(pid, 'cwd'),
    standardInput: (pid) => openFile(pid, '0'),
    environment: () => Promise.resolve(undefined),
  };
}
