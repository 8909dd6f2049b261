// An extension host without the editor. It is the only file of the harness that knows a window's parts.
import { readSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { builtInAgents } from '../../../bridge/common/agents/catalog';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { dataFolder } from '../../../bridge/common/store/folders';
import { createAsk, type Ask, type AskResult, type Subject } from '../../../extension/asks/ask';
import type { EditorTerminal } from '../../../extension/seats/seat';
import type { Session } from '../../../extension/sessions/session';
import { createCore } from '../../../extension/window/core';
import { listingOf } from '../../../extension/window/listing';

const [EVENTS, RESUME] = [3, 4];
const SLOW_TIMER_MS = 60_000;
const [workspaceFolder] = process.argv.slice(2);

export interface AskRequest extends Partial<Subject> {
  /** Without one, the question box opens. */
  question?: string;
  origin?: Ask['origin'];
  whenDone?: boolean;
  /** Opens the picker first. */
  choose?: boolean;
  /** Skips routing. */
  sessionId?: string;
}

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

const editor = { pressEnter: true, attached: true, activeShellPid: 0 };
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
  workspaceFolders: () => [workspaceFolder],
  enterAllowed: () => editor.pressEnter,
  isAttached: () => Promise.resolve(editor.attached),
  raiseWindow: () => emit('raised'),
  openTerminal: (name, commandLine) => emit('openTerminal', name, commandLine),
});
const { sessions, router, board, asks } = core;
const { history } = asks;

const uncollected = { asks: 0, sessions: 0 };
const collected = new FinalizationRegistry<keyof typeof uncollected>((kind) => uncollected[kind]--);
function count(kind: keyof typeof uncollected, made: object) {
  uncollected[kind]++;
  collected.register(made, kind);
}
sessions.onAdd((session) => count('sessions', session));

const record = history.record.bind(history);
history.record = (ask, result, session) => {
  count('asks', ask);
  record(ask, result, session);
  emit('recorded', { id: ask.id, question: ask.question, outcome: result.outcome, reason: result.reason });
};
asks.onStranded(({ ask, result }) => emit('stranded', { id: ask.id, question: ask.question, ...result }));

function sessionWith(id: string) {
  const session = sessions.get(id);
  if (!session) throw new Error(`This window has no session ${id}.`);
  return session;
}

function rowOf(session: Session) {
  return {
    ...listingOf(session, board),
    pid: session.process.root.pid,
    bridges: session.bridges.size,
    isWatched: board.monitorOf(session).screen !== undefined,
    held: asks.held(session).map(({ id, question }) => ({ id, question })),
    whyHeld: asks.whyHeld(session),
  };
}
export type SessionRow = ReturnType<typeof rowOf>;

let lastDialogId = 0;
const openDialogs = new Map<number, (answer: unknown) => void>();

/** Gives the test's answer, which is undefined for a cancel. */
function show<Answer>(kind: string, content: object) {
  return new Promise<Answer | undefined>((resolve) => {
    openDialogs.set(++lastDialogId, resolve as never);
    emit('dialog', lastDialogId, { kind, ...content });
  });
}

const dialogs = {
  async askQuestion({ subject }: { subject: Subject }, draft: string, target: Session | undefined) {
    const content = { folder: subject.folder, draft, target: target && rowOf(target) };
    const answer = await show<{ action: string; question: string }>('askQuestion', content);
    return answer ?? { action: 'cancel', question: draft };
  },
  async pickSession({ subject }: { subject: Subject }, scope: 'once' | { folder?: string }) {
    const ranked = router.preview(subject.folder).ranked();
    const id = await show<string>('pickSession', { folder: subject.folder, scope, rows: ranked.map(rowOf) });
    return ranked.find((session) => session.id === id);
  },
};

/** The steps of the ask flow, which itself needs the editor. */
async function runFlow(
  subject: Subject,
  options: Omit<AskRequest, 'sessionId'> & { session?: Session },
): Promise<AskResult & { session?: Session }> {
  let { question, whenDone, session } = options;
  const routing = session ? undefined : await router.decide(subject.folder);
  if (!options.choose) session ??= routing?.session;
  if (question === undefined) {
    const answer = await dialogs.askQuestion({ subject }, '', session);
    if (answer.action === 'cancel') return { outcome: 'cancelled' };
    question = answer.question;
    whenDone ||= answer.action === 'sendWhenDone';
  }
  if (!session) {
    if (sessions.all().length === 0) return { outcome: 'failed', reason: 'No agent is running.' };
    session = await dialogs.pickSession({ subject }, options.choose ? 'once' : { folder: routing?.folder });
    if (!session) return { outcome: 'cancelled' };
    if (!options.choose && routing?.folder !== undefined) router.remember(routing.folder, session);
  }
  return {
    ...(await asks.send(createAsk(subject, question, options.origin), session, { whenDone })),
    session,
  };
}

function write(shellPid: number, text: string) {
  emit('write', shellPid, text);
  if (!stallingTerminals.delete(shellPid)) return;
  emit('stalled', shellPid);
  readSync(RESUME, Buffer.alloc(1));
}

/** What the editor tells a window. */
const notifications = {
  addTerminal(shellPid: number, name: string) {
    terminals.set(shellPid, {
      shellPid,
      name,
      since: Date.now(),
      get isActive() {
        return editor.activeShellPid === shellPid;
      },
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
    void board.followCommand(shellPid, chunks);
  },
  output: (shellPid: number, text: string) => outputs.get(shellPid)?.write(text),
  end(shellPid: number) {
    outputs.get(shellPid)?.end();
    outputs.delete(shellPid);
    sessions.refreshSoon();
  },
  configure: (changes: Partial<typeof editor>) => Object.assign(editor, changes),
  stall: (shellPid: number, on: boolean) => stallingTerminals[on ? 'add' : 'delete'](shellPid),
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
    core.dispose();
    process.exit(0);
  },
};

/** What a test can ask of a window. */
const methods = {
  async activate() {
    await core.listener.ensure();
    await core.tidy();
  },
  async ask({ excerpts = [], folder, sessionId, ...options }: AskRequest) {
    const target = sessionId === undefined ? undefined : sessionWith(sessionId);
    const { session, ...result } = await runFlow({ excerpts, folder }, { ...options, session: target });
    return { ...result, sessionId: session?.id };
  },
  async sessions() {
    await sessions.refresh();
    return sessions.all().map(rowOf);
  },
  /** The screen as the window has it, after all the output and hooks that have arrived. */
  async screenOf(sessionId: string) {
    const session = sessionWith(sessionId);
    await board.catchUp(session);
    const { screen } = board.monitorOf(session);
    return (
      screen && {
        text: screen.view().lines.join('\n').trim(),
        isSettled: screen.motion.isAsSettled,
        isInPasteMode: screen.isInPasteMode,
      }
    );
  },
  /** The session that an ask from this folder would go to with no picker. */
  route: async (folder: string) => (await router.decide(folder)).session?.id,
  forgetChoices: () => router.forgetAll(),
  /** These two do nothing if the session or the ask has gone. */
  async sendNow(sessionId: string, askId: string) {
    const session = sessions.get(sessionId);
    return session && asks.sendNow(session, askId);
  },
  cancelHeld(sessionId: string, askId: string) {
    const session = sessions.get(sessionId);
    if (session) asks.cancel(session, askId);
  },
  moveHeld: (fromId: string, toId: string, { areSecret }: { areSecret: boolean }) =>
    asks.moveHeld(sessionWith(fromId), sessionWith(toId), () => areSecret),
  /** Newest first. */
  recentAsks: () =>
    history.list().map(({ ask: { id, question }, outcome, reason }) => ({ id, question, outcome, reason })),
  /** After a garbage collection: the bytes in use, and how many asks and sessions have not been freed. */
  async memory() {
    for (let pass = 0; pass < 3; pass++) {
      gc!();
      await nextTurn();
    }
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return { bytes: heapUsed + arrayBuffers, uncollected };
  },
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
