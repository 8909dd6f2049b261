import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter } from '../../bridge/common/base/events';
import type { ProcessTable } from '../../bridge/common/platform/processes';
import { reportStatus } from '../../bridge/common/protocol/messages';
import { CommandOutput } from '../seats/command-output';
import type { Milestone } from '../status/evidence';
import { SessionMonitor } from '../status/session-monitor';
import type { SessionStatus } from '../status/session-status';
import { signalOf } from '../status/signal';
import type { Bridge } from '../window/connections';
import { HookInbox, type ReceivedHook } from './hook-inbox';
import type { Session } from './session';
import type { Sessions } from './sessions';

/** After a command starts, its launcher takes a moment to become the agent. */
const DETECTION_DELAYS_MS = [100, 600, 1500];

export interface BoardOptions {
  readonly sessions: Sessions;
  readonly dataFolder: string;
  readonly catalog: () => Catalog;
  readonly openTable: () => ProcessTable;
  readonly log: Log;
}

/** The status of each of this window's sessions. */
export class StatusBoard {
  private readonly changed = new Emitter<Session>();
  private readonly settled = new Emitter<Session>();
  private readonly prompted = new Emitter<{ session: Session; prompt: string }>();
  private readonly reached = new Emitter<Milestone & { session: Session }>();
  readonly onChange = this.changed.event;
  /** The screen has come to rest after a turn. */
  readonly onSettled = this.settled.event;
  readonly onPrompt = this.prompted.event;
  readonly onMilestone = this.reached.event;
  private readonly monitors = new WeakMap<Session, SessionMonitor>();
  private readonly outputs = new Map<number, CommandOutput>();
  private readonly inbox: HookInbox;

  constructor(private readonly options: BoardOptions) {
    const { sessions, dataFolder, log } = options;
    this.inbox = new HookInbox(dataFolder, sessions, (session, hooks) => this.receive(session, hooks), log);
    sessions.onAdd((session) => {
      this.monitorOf(session);
      this.inbox.collectSoon();
    });
    sessions.onRemove(({ session }) => this.monitorOf(session).dispose());
    sessions.onChange(() => this.assignSources());
  }

  of(session: Session): SessionStatus {
    return this.monitorOf(session).status;
  }

  monitorOf(session: Session): SessionMonitor {
    const monitor = this.monitors.get(session) ?? this.createMonitor(session);
    this.monitors.set(session, monitor);
    return monitor;
  }

  /** Merges all that the session has said so far. Gives false if a hook is in the middle of saying more. */
  async catchUp(session: Session): Promise<boolean> {
    await this.monitorOf(session).catchUp();
    return !this.inbox.collect().has(session);
  }

  serve(bridge: Bridge): void {
    bridge.peer.onRequest(reportStatus, ({ state, summary }) => {
      const status = this.of(this.options.sessions.ofBridge(bridge));
      const at = Math.max(Date.now(), (status.evidence.model?.at ?? 0) + 0.01);
      status.push(signalOf('model', at, { state, activity: summary }));
      status.merge();
      return {};
    });
  }

  /** Follows the output of a command that a terminal's shell has started, until it ends. */
  async followCommand(shellPid: number, chunks: AsyncIterable<string>): Promise<void> {
    const output = new CommandOutput();
    this.outputs.set(shellPid, output);
    const look = (): void => this.options.sessions.refreshSoon(() => this.assignSources());
    const timers = DETECTION_DELAYS_MS.map((delay) => setTimeout(look, delay));
    try {
      for await (const chunk of chunks) output.write(chunk);
    } finally {
      for (const timer of timers) clearTimeout(timer);
      if (this.outputs.get(shellPid) === output) this.forgetTerminal(shellPid);
    }
  }

  forgetTerminal(shellPid: number): void {
    this.outputs.delete(shellPid);
    this.assignSources();
  }

  dispose(): void {
    this.inbox.dispose();
    for (const session of this.options.sessions.all()) this.monitorOf(session).dispose();
  }

  private assignSources(): void {
    const sessions = this.options.sessions.all();
    const holds = (session: Session): boolean =>
      sessions.findLast((other) => other.inForeground && other.seat.rootPid === session.seat.rootPid) ===
      session;
    // An output has one reader, so a session that has left the foreground lets go of it first.
    for (const session of sessions.filter((session) => !holds(session)))
      this.monitorOf(session).watch(undefined);
    for (const session of sessions) {
      const monitor = this.monitorOf(session);
      if (holds(session)) monitor.watch(this.outputs.get(session.seat.rootPid));
      monitor
        .findStatusFile(this.options.openTable())
        .catch((error: unknown) => this.logFault(session, error));
    }
  }

  private receive(session: Session, hooks: readonly ReceivedHook[]): void {
    const status = this.of(session);
    for (const { agent, event, payload, at } of hooks) {
      // Some agents also run the hooks in another agent's settings.
      if (session.definition?.signals && session.definition.id !== agent) continue;
      const signals = this.options.catalog().find(({ id }) => id === agent)?.signals;
      const report = signals?.readHook(event, payload);
      if (!report) continue;
      if (report.folder !== undefined) session.observeReportedFolder(report.folder);
      if (report.transcript !== undefined) status.noteTranscript(report.transcript);
      const latest = status.evidence.hook?.at ?? 0;
      // The spool has put events of one tick in order, which equal times would lose.
      const time = Math.abs(at - latest) < 0.5 ? latest + 0.01 : at;
      status.push(signalOf('hook', time, report));
      status.merge();
    }
  }

  private createMonitor(session: Session): SessionMonitor {
    return new SessionMonitor(session, {
      onChange: () => this.changed.fire(session),
      onSettled: () => this.settled.fire(session),
      onMilestone: (milestone) => this.reached.fire({ ...milestone, session }),
      onFault: (error) => this.logFault(session, error),
      onSignal: ({ prompt, source, at }, before) => {
        const { state } = this.of(session);
        const lag = Math.max(0, Math.round(Date.now() - at));
        if (state !== before.state)
          this.options.log.info(`${String(session)} is ${state}, ${lag} ms after a ${source} signal.`);
        if (prompt !== undefined) this.prompted.fire({ session, prompt });
      },
    });
  }

  private logFault(session: Session, error: unknown): void {
    this.options.log.error(`The status of ${String(session)} may be wrong. ${messageOf(error)}`);
  }
}
