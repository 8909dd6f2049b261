import { mkdirSync } from 'node:fs';
import type * as jsonc from 'jsonc-parser';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { baseIdOf } from '../../bridge/common/agents/definition';
import { messageOf, unlessFailing, type Log } from '../../bridge/common/base/errors';
import { every, Timer } from '../../bridge/common/base/time';
import { parseJson } from '../../bridge/common/base/values';
import { FolderWatch } from '../../bridge/common/platform/folder-watch';
import { Spool } from '../../bridge/common/store/spool';
import { isFileFault } from '../../bridge/common/store/write-faults';
import type { Session } from './session';
import type { StorageFaults } from './storage-faults';
import { StrayHooks, type Household } from './stray-hooks';

/** Events that no window has taken by then are of an agent outside the editor, or of a nested one. */
const UNCLAIMED_LIFETIME_MS = 10 * 60 * 1000;
/** An event that is still not whole by then never will be: its hook was killed, or the disk is full. */
const WRITING_MS = 2000;
const SUBJECT = 'what agents report';

export interface HookInboxOptions {
  readonly dataFolder: string;
  readonly catalog: () => Catalog;
  readonly log: Log;
  readonly faults: StorageFaults;
}

interface KnownSessions extends Household {
  all(): Session[];
}

/** A payload that was cut at the size limit still has its first fields. */
export function parsePayload(text: string): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Activation does not pay for it.
  const tolerant = () => require('jsonc-parser') as typeof jsonc;
  return parseJson(text) ?? unlessFailing((): unknown => tolerant().parse(text));
}

/** Takes the events of this window's sessions out of the spool. */
export class HookInbox {
  private readonly spool: Spool;
  private readonly watch = new FolderWatch(() => this.collectSoon());
  private readonly strays: StrayHooks;
  /** The events that are still in the spool and need no more reading: heard, or another process's. */
  private settled = new Set<string>();
  /** The events that have been given up for lost, and may yet be finished. */
  private lost = new Set<string>();
  private readonly secondLook = new Timer();
  private scheduled?: NodeJS.Immediate;
  private disposed = false;
  private readonly sweeper = every(UNCLAIMED_LIFETIME_MS, () => this.guarded(() => this.removeUnclaimed()));

  constructor(
    private readonly sessions: KnownSessions,
    private readonly options: HookInboxOptions,
  ) {
    this.spool = new Spool(options.dataFolder);
    this.strays = new StrayHooks(sessions, () => this.collectSoon(), options.log);
    this.collectSoon();
  }

  collectSoon(): void {
    if (this.disposed) return;
    this.scheduled ??= setImmediate(() => {
      this.scheduled = undefined;
      this.guarded(() => {
        mkdirSync(this.spool.folder, { recursive: true, mode: 0o700 });
        this.watch.watch([this.spool.folder]);
        this.collect();
      });
    });
  }

  /** Reads the spool now. Gives the sessions whose hook is in the middle of writing an event. */
  collect(): Set<Session> {
    const groups = this.guarded(() => this.spool.byEmitter()) ?? new Map<number, string[]>();
    const unfinished = new Set<Session>();
    const present = [...groups.values()].flat();
    this.settled = new Set(present.filter((name) => this.settled.has(name)));
    this.lost = new Set(present.filter((name) => this.lost.has(name)));
    for (const session of this.sessions.all()) {
      const names = session.family
        .flatMap(({ pid }) => groups.get(pid) ?? [])
        .filter((name) => !this.settled.has(name));
      for (const { pid } of session.family) groups.delete(pid);
      if (names.length === 0 || !session.isOwned()) continue;
      if (this.guarded(() => this.take(session, names)) === false) unfinished.add(session);
    }
    if (unfinished.size > 0) this.secondLook.start(WRITING_MS, () => this.collectSoon());
    this.strays.note([...groups.keys()]);
    return unfinished;
  }

  dispose(): void {
    this.disposed = true;
    clearImmediate(this.scheduled);
    this.secondLook.dispose();
    this.strays.dispose();
    this.sweeper.dispose();
    this.watch.dispose();
  }

  /** Gives false if an event is still being written. */
  private take(session: Session, names: readonly string[]): boolean {
    const events = this.spool.read(names);
    const starts = ['0', ...session.family.map(({ startTime }) => startTime)];
    // The same PID can be another agent's, in a container that shares the home. Its window takes those.
    const own = events.filter(({ emitterStartTime }) => starts.includes(emitterStartTime));
    for (const { name } of events) this.settled.add(name);
    for (const { agent, event, emitterStartTime, payload, at } of own) {
      // An event with no start time may be of an earlier holder of the PID.
      if (emitterStartTime === '0' && at < (session.process.root.startedAt ?? 0)) continue;
      // Some agents also run the hooks in another agent's settings.
      if (session.definition?.signals && baseIdOf(session.definition) !== agent) continue;
      const signals = this.options.catalog().find(({ id }) => id === agent)?.signals;
      const whole = parseJson(payload);
      const content = whole ?? parsePayload(payload);
      const report = signals?.readHook(event, content);
      const call = event === signals?.tools.before ? signals.tools.read(content) : undefined;
      if (report?.folder !== undefined) session.observeReportedFolder(report.folder);
      if (report) session.monitor.hearHook(report, at, whole === undefined, call);
    }
    // They are removed only once they are in the stored status, so that a crash in between loses none.
    this.guarded(() => {
      this.spool.remove(own.map(({ name }) => name));
      for (const { name } of own) this.settled.delete(name);
    });
    const parts = names.filter(
      (name) => !this.lost.has(name) && !events.some((event) => event.name === name),
    );
    const abandoned = parts.filter(
      (name) => Math.abs(Date.now() - (this.spool.timeOf(name) ?? 0)) >= WRITING_MS,
    );
    for (const name of abandoned) this.lost.add(name);
    if (abandoned.length > 0) {
      session.monitor.hearLostHook();
      this.options.faults.suspect(SUBJECT);
    }
    return parts.length === abandoned.length;
  }

  private removeUnclaimed(): void {
    const names = [...this.spool.byEmitter().values()].flat();
    this.spool.remove(
      names.filter((name) => Date.now() - (this.spool.timeOf(name) ?? 0) > UNCLAIMED_LIFETIME_MS),
    );
  }

  private guarded<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      if (isFileFault(error)) this.options.faults.report(SUBJECT, error);
      else this.options.log.error(`Hook events cannot be read. ${messageOf(error)}`);
      return undefined;
    }
  }
}
