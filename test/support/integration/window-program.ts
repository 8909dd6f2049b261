// An extension host without the editor. It is the only file of the harness that knows a window's parts.
import { ChildProcess } from 'node:child_process';
import { readSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { catalogWith } from '../../../bridge/common/agents/user-agents';
import { Disposables } from '../../../bridge/common/base/events';
import { systemClock } from '../../../bridge/common/base/time';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { dataFolder } from '../../../bridge/common/store/folders';
import { Notes } from '../../../bridge/common/store/notes';
import type { Subject } from '../../../extension/asks/ask';
import { messageToCopy } from '../../../extension/asks/compose';
import { Exchange } from '../../../extension/features/messages/exchange';
import { serveShellAsks } from '../../../extension/features/messages/shell-asks';
import { runSelfTest } from '../../../extension/features/self-test/self-test';
import { Turns } from '../../../extension/features/turns/turns';
import { CommandOutput } from '../../../extension/seats/command-output';
import type { EditorTerminal } from '../../../extension/seats/seat';
import type { Session } from '../../../extension/sessions/session';
import { AskFlow, type AskDialogs, type AskOptions } from '../../../extension/window/ask-flow';
import { NEW_SESSION, type Answer } from '../../../extension/window/interview';
import { assembleWindow } from '../../../extension/window/window';
import { ModelConsole } from '../screens/model-console';

const [EVENTS, RESUME] = [3, 4];
const SLOW_TIMER_MS = 60_000;
const [workspaceFolder] = process.argv.slice(2);

export interface AskRequest extends Partial<Subject>, Omit<AskOptions, 'session'> {
  /** Skips routing. */
  sessionId?: string;
}

/** Synchronous, so that events keep their order and none is lost when this process is killed. */
function emit(event: string, ...args: unknown[]) {
  const line = Buffer.from(`${JSON.stringify([event, ...args])}\n`);
  for (let written = 0; written < line.length;) written += writeSync(EVENTS, line, written);
}

const refreshes = { forHooks: 0, hang: false, isByTheClock: true };
const slowTimers: (() => void)[] = [];
const { setInterval } = globalThis;
globalThis.setInterval = ((task: () => void, period: number) => {
  if (period >= SLOW_TIMER_MS) slowTimers.push(task);
  return setInterval(() => refreshes.isByTheClock && task(), period);
}) as typeof setInterval;

// Every way to start a program without waiting for it comes by here, also a library's.
const spawn = ChildProcess.prototype['spawn'];
ChildProcess.prototype['spawn'] = function (options: { file: string }) {
  emit('spawn', options.file);
  return spawn.call(this, options);
};

const editor = { pressEnter: true, attached: true, activeShellPid: 0, agents: [] };
const catalogs = new WeakMap<object, ReturnType<typeof catalogWith>>();

/** As in the editor, it is built anew only when the setting changes. */
function catalog() {
  if (!catalogs.has(editor.agents)) catalogs.set(editor.agents, catalogWith(editor.agents));
  return catalogs.get(editor.agents)!.catalog;
}

const terminals = new Map<number, EditorTerminal>();
const outputs = new Map<number, PassThrough>();
/** A terminal on Windows is on pipes here, and has no real console. */
const consoles = new Map<number, ModelConsole>();
const stallingTerminals = new Set<number>();
const logAt = (level: string) => (message: string) => emit('log', level, message);

const workspaceFolders = () => [workspaceFolder];
const raiseWindow = () => emit('raised');
const log = { info: logAt('info'), warn: logAt('warn'), error: logAt('error') };
const window = assembleWindow({
  windowPid: process.pid,
  locations: systemLocations(),
  dataFolder: dataFolder(),
  workspaceStorage: process.cwd(),
  log,
  catalog,
  terminals: () => [...terminals.values()],
  workspaceFolders,
  enterAllowed: () => editor.pressEnter,
  isAttached: () => Promise.resolve(editor.attached),
  raiseWindow,
  openTerminal: (name, commandLine) => emit('openTerminal', name, commandLine),
});
const { connections, sessions, router, history } = window;

const refreshFamilies = sessions.refreshFamilies.bind(sessions);
sessions.refreshFamilies = () => {
  refreshes.forHooks++;
  return refreshFamilies();
};
const reconcile = sessions['reconcile'].bind(sessions);
sessions['reconcile'] = (table) => (refreshes.hang ? new Promise(() => undefined) : reconcile(table));

const turnSettings = { isOn: true, maxBytes: 500e6, keepDays: 14, secrets: { user: [], workspace: [] } };
const turns = new Turns({
  sessions,
  dataFolder: dataFolder(),
  workspace: process.cwd(),
  settings: () => turnSettings,
  log,
});

const uncollected = { asks: 0, sessions: 0 };
const collected = new FinalizationRegistry<keyof typeof uncollected>((kind) => uncollected[kind]--);
function count(kind: keyof typeof uncollected, made: object) {
  uncollected[kind]++;
  collected.register(made, kind);
}
sessions.follow((session) => {
  count('sessions', session);
  return new Disposables();
});

const record = history['record'].bind(history);
history['record'] = (ask, result, session) => {
  count('asks', ask);
  record(ask, result, session);
  emit('recorded', { id: ask.id, question: ask.question, outcome: result.outcome, reason: result.reason });
};
for (const { onNotice } of [window.faults, window.data]) onNotice((notice) => emit('notice', notice));
history.onStranded(({ ask, result }) => emit('stranded', { id: ask.id, question: ask.question, ...result }));

function sessionWith(id: string) {
  const session = sessions.get(id);
  if (!session) throw new Error(`This window has no session ${id}.`);
  return session;
}

function rowOf(session: Session) {
  const unsent = session.outbox.unsent();
  return {
    ...session.listing(),
    pid: session.process.root.pid,
    branch: session.snapshot().branch,
    bridges: session.bridges.size,
    isWatched: session.monitor.screen.unwatched === undefined,
    /** The kind of its input area. */
    sight: session.monitor.sight.kind,
    hasChannel: session.channel.isReady,
    held: unsent.flatMap(({ id, question, ...ask }) =>
      'obstacle' in ask ? { id, question, why: ask.obstacle.kind } : [],
    ),
    inBox: unsent.flatMap(({ id, question, ...ask }) =>
      'why' in ask ? { id, question, why: ask.why, isBehindDialog: ask.isBehindDialog } : [],
    ),
    whyHeld: unsent.find((ask) => 'obstacle' in ask)?.obstacle.kind,
  };
}
export type SessionRow = ReturnType<typeof rowOf>;

let lastDialogId = 0;
const openDialogs = new Map<number, (answer: unknown) => void>();

/** Gives the test's answer, which is undefined for a cancel. */
function show<Given>(kind: string, content: object) {
  return new Promise<Given | undefined>((resolve) => {
    openDialogs.set(++lastDialogId, resolve as never);
    emit('dialog', lastDialogId, { kind, ...content });
  });
}

const dialogs: AskDialogs = {
  async askQuestion({ subject }, draft, target) {
    const named = target && target !== NEW_SESSION ? rowOf(target) : undefined;
    const answer = await show<Answer>('askQuestion', { folder: subject.folder, draft, target: named });
    return answer ?? { action: 'cancel', question: draft };
  },
  async pickSession({ subject }, scope) {
    const ranked = router.preview(subject.folder).ranked();
    const id = await show<string>('pickSession', { folder: subject.folder, scope, rows: ranked.map(rowOf) });
    return ranked.find((session) => session.id === id);
  },
  editQuestion: (_topic, draft) => show('editQuestion', { draft }),
  offerRecovery: (reason, offered) => show('offerRecovery', { reason, offered }),
  // Secrets are confirmed by dialogs of the editor's own, which the editor suite covers.
  confirmSecrets: (ask) => Promise.resolve(ask),
  copy: async ({ question }) => emit('copied', question),
  showRefusal: () => undefined,
  showKept: () => undefined,
  showOutcome: () => undefined,
};

const flow = new AskFlow({
  ...{ sessions, router, history, dialogs },
  secretFiles: () => () => false,
  startSession: () => Promise.reject(new Error('Only the editor starts agents.')),
});
new Exchange(window);
const runLate: AskFlow['run'] = (subject, options) => {
  emit('late', options?.question);
  return flow.run(subject, options);
};
serveShellAsks({ connections, sessions, router, flow, workspaceFolders, raiseWindow, runLate });

let skippedAfterWrite = 0;

function write(shellPid: number, text: string) {
  emit('write', shellPid, text);
  if (skippedAfterWrite > 0) {
    const [{ elapsed }, skipped] = [systemClock, skippedAfterWrite];
    setImmediate(() => (systemClock.elapsed = () => elapsed() + skipped));
    skippedAfterWrite = 0;
  }
  if (!stallingTerminals.delete(shellPid)) return;
  emit('stalled', shellPid);
  readSync(RESUME, Buffer.alloc(1));
}

/** What the editor tells a window. */
const notifications = {
  addTerminal(shellPid: number, name: string, folder?: string) {
    terminals.set(shellPid, {
      shellPid,
      name,
      folder,
      since: Date.now(),
      get isActive() {
        return editor.activeShellPid === shellPid;
      },
      readConsole: process.platform === 'win32' ? () => consoles.get(shellPid)!.read() : undefined,
      write: (text) => write(shellPid, text),
      focus() {
        editor.activeShellPid = shellPid;
        emit('focus', shellPid);
      },
    });
    sessions.refreshSoon();
  },
  removeTerminal(shellPid: number) {
    terminals.delete(shellPid);
    notifications.end(shellPid);
  },
  start(shellPid: number) {
    const chunks = new PassThrough({ objectMode: true });
    outputs.set(shellPid, chunks);
    if (process.platform === 'win32') consoles.set(shellPid, new ModelConsole({ columns: 100, rows: 30 }));
    const output = new CommandOutput(chunks);
    Object.assign(terminals.get(shellPid)!, { output });
    sessions.followCommand(output);
  },
  output(shellPid: number, text: string) {
    void consoles.get(shellPid)?.write(text);
    outputs.get(shellPid)?.write(text);
  },
  end(shellPid: number) {
    outputs.get(shellPid)?.end();
    outputs.delete(shellPid);
    sessions.refreshSoon();
  },
  configure: (changes: Partial<typeof editor>) => Object.assign(editor, changes),
  stall: (shellPid: number, on: boolean) => stallingTerminals[on ? 'add' : 'delete'](shellPid),
  /** In a timer's turn, so that the window polls for what has happened meanwhile before it goes on. */
  halt: (id: number) =>
    setTimeout(() => {
      emit('halted', id);
      readSync(RESUME, Buffer.alloc(1));
    }),
  answerDialog(id: number, answer: unknown) {
    openDialogs.get(id)?.(answer ?? undefined);
    openDialogs.delete(id);
  },
  async call(id: number, name: string, args: unknown[]) {
    try {
      // Output that came before the call reaches its reader first.
      await nextTurn();
      emit('answer', id, { value: await methods[name](...args) });
    } catch (error) {
      emit('answer', id, { error: (error as Error).stack });
    }
  },
  kill: () => process.kill(process.pid, 'SIGKILL'),
  close() {
    window.dispose();
    process.exit(0);
  },
};

let selfTestStopper = new AbortController();

/** What a test can ask of a window. */
const methods = {
  async activate() {
    await window.listener.ensure();
    await window.tidy();
    await turns.tidy();
  },
  keepLauncher: (bundleFolder: string, version: string) =>
    window.data.keep({ bundleFolder, dataFolder: dataFolder(), runtime: process.execPath, version }),
  rename: (sessionId: string, name: string) => sessionWith(sessionId).rename(name),
  async stopKeepingTurns() {
    turnSettings.isOn = false;
    turns.applySettings();
    // A checkpoint that is under way still reads the files.
    for (const { id } of sessions.all()) await turns.settled(id);
  },
  leaveNote: (sessionId: string, text: string) => new Notes(sessionWith(sessionId).storage).add('1', text),
  async ask({ excerpts = [], folder, sessionId, ...options }: AskRequest) {
    const target = sessionId === undefined ? undefined : sessionWith(sessionId);
    const { session, ...result } = await flow.run({ excerpts, folder }, { ...options, session: target });
    return { ...result, sessionId: session?.id };
  },
  async sessions() {
    await sessions.refresh();
    return sessions.all().map(rowOf);
  },
  /** The screen as the window has it, after all the output and hooks that have arrived. */
  async screenOf(sessionId: string) {
    const session = sessionWith(sessionId);
    await session.catchUp();
    const { screen } = session.monitor;
    if (screen.unwatched) return undefined;
    return { text: screen.view().lines.join('\n').trim(), isInPasteMode: screen.isInPasteMode };
  },
  /** The session that an ask from this folder would go to with no picker. */
  route: async (folder: string) => (await router.decide(folder)).session?.id,
  /** What the question box would say of Enter. */
  forecast: (sessionId: string) =>
    sessionWith(sessionId).outbox.forecast({ origin: 'editor', question: '?' }),
  /** The test opens and closes the stand-in's terminal: see `selfTestIn`. */
  selfTest: (patience: { programMs: number; signalMs: number }) =>
    runSelfTest({
      ...{ standIns: window.standIns, dataFolder: dataFolder(), log, patience },
      signal: (selfTestStopper = new AbortController()).signal,
      onCheck: (name) => emit('check', name),
      terminal: {
        async open({ command, args = [] }, folder) {
          emit('openStandIn', [command, ...args], folder);
          return { how: 'It was started.' };
        },
        close: () => emit('closeStandIn'),
      },
    }),
  cancelSelfTest: () => selfTestStopper.abort(),
  /** Just after the next write, so much time seems to pass at once. */
  skipTimeAfterWrite: (ms: number) => void (skippedAfterWrite = ms),
  forgetChoices: () => router.forgetAll(),
  /** These two do nothing if the session or the ask has gone. */
  sendNow: async (sessionId: string, askId: string, urge: 'now' | 'anyway' = 'now') =>
    sessions.get(sessionId)?.outbox.sendNow(askId, urge),
  copyHeld(sessionId: string, askId: string) {
    const taken = sessionWith(sessionId).outbox.takeForCopy(askId);
    return taken && messageToCopy(taken.ask);
  },
  cancelHeld: (sessionId: string, askId: string) => sessions.get(sessionId)?.outbox.cancel(askId),
  moveHeld: (fromId: string, toId: string, { areSecret }: { areSecret: boolean }) =>
    sessionWith(fromId).outbox.moveTo(sessionWith(toId).outbox, () => areSecret),
  /** Newest first. */
  recentAsks: () =>
    history.list().map(({ ask: { id, question }, outcome, reason }) => ({ id, question, outcome, reason })),
  /** After a garbage collection: the bytes in use, and how many asks, sessions and turns have not been freed. */
  async memory() {
    // A trim of the store, which runs under no session's id, holds a list of all turns until it ends.
    await turns.settled('');
    for (let pass = 0; pass < 3; pass++) {
      gc!();
      await nextTurn();
    }
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return {
      bytes: heapUsed + arrayBuffers,
      uncollected: { ...uncollected, turns: turns.kept.all().length },
    };
  },
  /** Gives how many hooks have caused. With `hang` none ends, and without `isByTheClock` no regular timer runs. */
  refreshes: (changes: Partial<typeof refreshes> = {}) => Object.assign(refreshes, changes).forHooks,
  /** The ids in the view's "Other windows". */
  foreignSessions: async () => (await window.otherWindows.survey()).sessions.map(({ listing }) => listing.id),
  /** Runs the housekeeping that is due only every few minutes. */
  runSlowTimers: () => slowTimers.forEach((task) => task()),
};
export type WindowMethods = typeof methods;

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [name, ...args] = JSON.parse(line);
    void notifications[name](...args);
  })
  .on('close', notifications.close);
