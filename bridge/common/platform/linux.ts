import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { unlessFailing } from '../base/errors';
import { runProgram } from '../base/run';
import { ALERT_TITLE, type MachineId, type Platform } from './platform';
import { posix, runTool, toolCall } from './posix';
import type { ProcessInfo, ProcessTable } from './processes';
import { PS_DATES } from './ps-output';
import { PsTables } from './ps-table';

const PSEUDO_TERMINAL_MAJOR = 136;
const TICK_MS = 10;

/** Parses /proc/<pid>/stat. The name may hold spaces and brackets, so fields count from the last ")". */
export function parseStat(line: string): ProcessInfo | undefined {
  const match = /^(\d+) \((.*)\) ([A-Za-z]) (-?\d+(?: -?\d+){18})(?:\s|$)[^)]*$/s.exec(line);
  if (!match) return undefined;
  const [, pid, name = '', state, rest = ''] = match;
  if (state === 'Z' || state === 'X') return undefined;
  const fields = rest.split(' ');
  const device = Number(fields[3]);
  return {
    pid: Number(pid),
    parentPid: Number(fields[0]),
    name,
    startTime: fields[18] ?? '0',
    suspended: state === 'T' || state === 't',
    ...(device !== 0 && {
      terminal: {
        device: devicePath(device),
        processGroup: Number(fields[1]),
        foregroundGroup: Number(fields[4]),
      },
    }),
  };
}

function devicePath(device: number): string {
  const major = (device >>> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return major === PSEUDO_TERMINAL_MAJOR ? `/dev/pts/${minor}` : `/dev/char/${major}:${minor}`;
}

/** A process can end, or belong to another user, at any read. */
const readProc = (file: string): string | undefined =>
  unlessFailing(() => readFileSync(`/proc/${file}`, 'utf8'));
const listProc = (folder: string): string[] => unlessFailing(() => readdirSync(`/proc/${folder}`)) ?? [];
const followProc = (link: string): string | undefined => unlessFailing(() => readlinkSync(`/proc/${link}`));
const fileBehind = (link: string): string | undefined => followProc(link)?.replace(/ \(deleted\)$/, '');
const readProcess = (pid: number | string): ProcessInfo | undefined =>
  parseStat(readProc(`${pid}/stat`) ?? '');

/** A main thread that sleeps outside its event loop may wait for the others, as Node's does in a garbage collection. */
function isComputing(pid: number): boolean {
  const awaitsEvents = /poll|select/.test(readProc(`${pid}/wchan`) ?? '');
  // The main thread is read last, since another one can wake it and go to sleep.
  const threads = [...(awaitsEvents ? [] : listProc(`${pid}/task`)), pid];
  return threads.some((thread) => /\) [RD] [^)]*$/.test(readProc(`${pid}/task/${thread}/stat`) ?? ''));
}

let procReadable: boolean | undefined;
const isProcReadable = (): boolean => (procReadable ??= readProcess(process.pid) !== undefined);

let kernelListsChildren: boolean | undefined;

/** Reads are synchronous: /proc answers from memory, faster than a hop through the thread pool. */
export function openProcTable(): ProcessTable {
  let everyProcess: ProcessInfo[] | undefined;
  // One refresh walks down from a terminal twice: for a multiplexer, and for an agent.
  const knownChildren = new Map<number, ProcessInfo[]>();
  const readAll = (pids: string[]): ProcessInfo[] => pids.flatMap((pid) => readProcess(pid) ?? []);

  function readChildren(pid: number): ProcessInfo[] {
    kernelListsChildren ??= readProc(`${process.pid}/task/${process.pid}/children`) !== undefined;
    if (kernelListsChildren) {
      const lists = listProc(`${pid}/task`).map((thread) => readProc(`${pid}/task/${thread}/children`));
      return readAll(lists.join(' ').match(/\d+/g) ?? []);
    }
    everyProcess ??= readAll(listProc('').filter((entry) => /^\d+$/.test(entry)));
    return everyProcess.filter((candidate) => candidate.parentPid === pid);
  }

  return {
    knowsForeground: true,
    get: (pid) => Promise.resolve(readProcess(pid)),
    children(pid) {
      const children = knownChildren.get(pid) ?? readChildren(pid);
      knownChildren.set(pid, children);
      return Promise.resolve(children);
    },
    commandLine(pid) {
      // A program that sets its title pads the rest of its arguments with NULs.
      const text = readProc(`${pid}/cmdline`)?.replace(/\0+$/, '');
      return Promise.resolve(text ? text.split('\0') : []);
    },
    executable: (pid) => Promise.resolve(fileBehind(`${pid}/exe`)),
    workingFolder: (pid) => Promise.resolve(fileBehind(`${pid}/cwd`)),
    standardInput: (pid) => Promise.resolve(followProc(`${pid}/fd/0`)),
    openFiles: (pid) => listProc(`${pid}/fd`).flatMap((name) => followProc(`${pid}/fd/${name}`) ?? []),
    isComputing,
    environment(pid) {
      const pairs = [...(readProc(`${pid}/environ`) ?? '').matchAll(/([^=\0]+)=([^\0]*)/g)];
      const variables = pairs.map(([, name = '', value]) => [name, value] as const);
      return Promise.resolve(pairs.length > 0 ? Object.fromEntries(variables) : undefined);
    },
  };
}

/** Images and clones share /etc/machine-id. A boot's id, and a namespace of PIDs with its start, are never shared. */
function machineId(): MachineId | undefined {
  const [boot, namespace] = [readProc('sys/kernel/random/boot_id')?.trim(), followProc('self/ns/pid')];
  if (!boot || !namespace) return undefined;
  const ticks = readProcess(1)?.startTime;
  const startedAt = Date.now() - uptime() * 1000 + Number(ticks ?? 0) * TICK_MS;
  return { id: [boot, namespace, ticks].join(' '), outlastsRestart: false, namespace: { boot, startedAt } };
}

const psTables = new PsTables(async (tool, args) => runProgram(...toolCall(tool, args, PS_DATES)));

export const linux: Platform = {
  ...posix,
  openProcessTable: (options) => (isProcReadable() ? openProcTable() : psTables.open(options)),
  isTableCheap: isProcReadable,
  terminalSettings: (device) => runTool('stty', ['-F', device, '-a']),
  reportsTerminalWrites: true,
  machineId,
  maxPasteBytes: 8000,
  pathOfDescriptor: (descriptor) => `/proc/self/fd/${descriptor}`,
  alertCommands(kind, text) {
    // The body of a notification is markup, and its summary is plain text.
    if (kind === 'notification') return [['notify-send', `--app-name=${ALERT_TITLE}`, '--', text]];
    return [
      ['canberra-gtk-play', '--id=complete'],
      ['paplay', '/usr/share/sounds/freedesktop/stereo/complete.oga'],
    ];
  },
};
