// An extension host without the editor: the real core, started as activation starts it.
import { readSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { builtInAgents } from '../../../bridge/common/agents/catalog';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { dataFolder } from '../../../bridge/common/store/folders';
import { createAsk } from '../../../extension/asks/ask';
import type { EditorTerminal } from '../../../extension/seats/seat';
import { createCore } from '../../../extension/window/core';

const [EVENTS, RESUME] = [3, 4];
const SLOW_TIMER_MS = 60_000;

/** Synchronous, so that events keep their order and none is lost when this process is killed. */
function emit(event: string, ...args: unknown[]) {
  const line = Buffer.from(`${JSON.stringify([event, ...args])}\n`);
  for (let written = 0; written < line.length;) written += writeSync(EVENTS, line, written);
}

const slowTimers: (() => void)[] = [];
const { setInterval } = globalThis;
globalThis.setInterval = ((task: () => void, period: number) => {
  if (period >= SLOW_TIMER_MS) slowTimers.push(task);
  return setInterval(task, period);
}) as typeof setInterval;

const terminals = new Map<number, EditorTerminal>();
const outputs = new Map<number, PassThrough>();
const stallingTerminals = new Set<number>();
const logAt = (level: string) => (message: string) => emit('log', level, message);

const core = createCore({
  windowPid: process.pid,
  locations: systemLocations(),
  dataFolder: dataFolder(),
  workspaceStorage: process.cwd(),
  log: { info: logAt('info'), warn: logAt('warn'), error: logAt('error') },
  catalog: () => builtInAgents,
  terminals: () => [...terminals.values()],
  workspaceFolders: () => [],
  enterAllowed: () => true,
  isAttached: () => Promise.resolve(true),
  raiseWindow: () => undefined,
});
core.asks.onStranded(({ ask, result }) => emit('stranded', ask.question, result));
const conclude = core.asks.conclude.bind(core.asks);
core.asks.conclude = (ask, result, session) => {
  emit('concluded', ask.question, result);
  return conclude(ask, result, session);
};

const uncollected = { asks: 0, sessions: 0 };
const collected = new FinalizationRegistry<keyof typeof uncollected>((kind) => uncollected[kind]--);
function counted<T extends object>(kind: keyof typeof uncollected, made: T) {
  uncollected[kind]++;
  collected.register(made, kind);
  return made;
}
core.sessions.onAdd((session) => counted('sessions', session));

const context = {
  core,
  createAsk: (...args: Parameters<typeof createAsk>) => counted('asks', createAsk(...args)),
  /** How many of this process's asks and sessions the garbage collector has not freed. */
  uncollected,
  emit,
  terminals,
  /** The next write to one of these shell PIDs halts the whole window, until `HeadlessWindow.resume()`. */
  stallingTerminals,
  /** For what one `evaluate` leaves to the next. */
  memo: new Map<string, unknown>(),
  /** Runs the housekeeping that is due only every few minutes. */
  runSlowTimers: () => slowTimers.forEach((task) => task()),
};
export type WindowContext = typeof context;

function write(shellPid: number, text: string) {
  emit('write', shellPid, text);
  if (!stallingTerminals.delete(shellPid)) return;
  emit('stalled', shellPid);
  readSync(RESUME, Buffer.alloc(1));
}

const handlers = {
  terminals(shellPids: number[]) {
    for (const shellPid of shellPids) {
      terminals.set(shellPid, {
        shellPid,
        name: 'bash',
        since: Date.now(),
        isActive: false,
        write: (text) => write(shellPid, text),
        focus: () => emit('focus', shellPid),
      });
    }
    core.sessions.refreshSoon();
  },
  start(shellPid: number) {
    const chunks = new PassThrough({ objectMode: true });
    outputs.set(shellPid, chunks);
    void core.board.followCommand(shellPid, chunks);
  },
  output: (shellPid: number, text: string) => outputs.get(shellPid)?.write(text),
  end(shellPid: number) {
    outputs.get(shellPid)?.end();
    outputs.delete(shellPid);
    core.sessions.refreshSoon();
  },
  async activate() {
    await core.listener.ensure();
    await core.tidy();
    emit('activated');
  },
  async evaluate(id: number, source: string, argument: unknown) {
    try {
      // tsx wraps named functions in a call to __name.
      const task = new Function('__name', `return ${source}`)((named: unknown) => named);
      emit('answer', id, { value: await task(context, argument) });
    } catch (error) {
      emit('answer', id, { error: (error as Error).stack });
    }
  },
  kill: () => process.kill(process.pid, 'SIGKILL'),
  close() {
    core.dispose();
    process.exit(0);
  },
};

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [name, ...args] = JSON.parse(line);
    void handlers[name](...args);
  })
  .on('close', handlers.close);
