import os from 'node:os';
import type { AgentProcess } from '../../bridge/common/agents/agent-process';
import type { AgentReport, AgentSignals, ToolCall } from '../../bridge/common/agents/definition';
import { questionOn } from '../../bridge/common/agents/dialog-question';
import type { ScreenView } from '../../bridge/common/agents/screen';
import type { Trouble } from '../../bridge/common/agents/trouble';
import type { ReportedState } from '../../bridge/common/base/constants';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Disposables, Emitter } from '../../bridge/common/base/events';
import { writtenAt } from '../../bridge/common/base/files';
import { systemClock, Timer } from '../../bridge/common/base/time';
import type { ProcessTable } from '../../bridge/common/platform/processes';
import { readArea } from '../seats/console-view';
import { Screen, type ScreenListener } from '../seats/screen';
import type { Seat } from '../seats/seat';
import { AreaSignals, HOOK_LEAD_MS, type Sight } from './area-signals';
import type { Milestone } from './evidence';
import { questionOf } from './question';
import { RequestLog, type LoggingRun } from './request-log';
import { ScreenMotion } from './screen-motion';
import { SessionStatus } from './session-status';
import { signalOf, summaryLine, withoutSecrets, type Signal } from './signal';
import { StatusFile } from './status-file';
import type { Verdict } from './verdict';

/** A terminal's time of last output moves in steps of 8 s on Linux, so less silence than this proves nothing. */
const SILENT_AFTER_MS = 10_000;
const SILENCE_CHECK_MS = 1000;
/** For this long, an agent that has shown nothing known, or has no paste mode yet, is taken to be starting. */
const START_MS = 10_000;
/** How long its first box may wait for a conversation that it resumes. */
const RESUME_MS = 5000;
/** For this long, one whose box has gone is taken to be repainting, as after a resize. */
const REPAINT_MS = 1500;

/** What the monitor needs to know of its session. */
export interface Monitored extends LoggingRun {
  readonly storage: string;
  readonly process: AgentProcess;
  toString(): string;
}

export interface HeardHook extends AgentReport {
  readonly at: number;
  /** The call that is about to run. */
  readonly call?: ToolCall;
}

/** Feeds one session's status from its hooks, its screen, its status file and its model. */
export class SessionMonitor {
  private readonly changed = new Emitter<void>();
  private readonly sighted = new Emitter<Sight>();
  private readonly prompted = new Emitter<string>();
  private readonly reached = new Emitter<Milestone>();
  private readonly hooked = new Emitter<HeardHook>();
  private readonly submitted = new Emitter<string>();
  /** The question of an ask that the agent has taken, where no hook has said so. */
  readonly onSubmission = this.submitted.event;
  /** A hook's event, uncut, before the status takes it in. */
  readonly onHook = this.hooked.event;
  /** The status has changed, or the kind of `sight`. */
  readonly onChange = this.changed.event;
  /** `sight` has changed, if only in the text of the box. */
  readonly onSight = this.sighted.event;
  /** A hook has seen a prompt. */
  readonly onPrompt = this.prompted.event;
  readonly onMilestone = this.reached.event;
  readonly status: SessionStatus;
  readonly screen: Screen;
  /** The input area as of the last output that has been taken in. */
  sight: Sight = { kind: 'unwatched', why: { kind: 'coming' } };
  private readonly owned = new Disposables();
  private readonly silenceTimer = this.owned.add(new Timer());
  private readonly fileTimer = this.owned.add(new Timer());
  private readonly area: AreaSignals;
  private readonly requests: RequestLog;
  private motion?: ScreenMotion;
  private isHidden = false;
  private boxDueUntil = systemClock.elapsed() + START_MS;
  private resumedBy?: number;
  private title?: { state?: ReportedState; hasMoved: boolean };
  private lastSeen: { trouble?: Trouble; received?: string } = {};
  private shownQuestion?: string;
  private statusFile?: StatusFile;
  private lookedForFile = false;
  private lastReportAt = Date.now();

  constructor(
    private readonly session: Monitored,
    private readonly log: Log,
  ) {
    this.status = this.owned.add(
      new SessionStatus(session.storage, {
        onSignal: (signal, before) => this.follow(signal, before),
        onMilestone: (milestone) => this.reached.fire(milestone),
        onChange: () => this.changed.fire(),
        onFault: (error) => this.logFault(error),
      }),
    );
    this.requests = this.owned.add(new RequestLog(session, this.status, (error) => this.logFault(error)));
    this.requests.follow();
    this.area = this.owned.add(
      new AreaSignals(this.status, systemClock, () => session.definition?.screenLagMs),
    );
    this.screen = this.owned.add(new Screen(session.process.root.terminal?.device, this.screenListener()));
    this.checkSilence();
  }

  get signals(): AgentSignals | undefined {
    return this.session.definition?.signals;
  }

  /** What the agent asks, while it is waiting. */
  get question(): string | undefined {
    return this.status.state === 'waiting' ? questionOf(this.status.evidence, this.shownQuestion) : undefined;
  }

  /** Whether a box that takes a paste is not there, and is likely to be in a moment. */
  get isBoxDue(): boolean {
    return systemClock.elapsed() < this.boxDueUntil;
  }

  /** Starts on the status file, once the agent is known to keep one. */
  findStatusFile(table: ProcessTable): void {
    const described = this.signals?.statusFile;
    if (!described || this.lookedForFile) return;
    this.lookedForFile = true;
    const { workerPid } = this.session;
    table
      .environment(workerPid)
      .then((environment = process.env) => {
        this.statusFile = this.owned.add(
          new StatusFile(
            described.path(workerPid, environment.HOME ?? os.homedir(), environment),
            (content) => described.read(content),
            (signal) => this.status.hear(signal),
          ),
        );
      })
      .catch((error: unknown) => this.logFault(error));
  }

  hearHook(report: AgentReport, at: number, wasCut = false, call?: ToolCall): void {
    this.hooked.fire({ ...report, at, call });
    if (report.transcript !== undefined) this.status.noteTranscript(report.transcript);
    this.status.hear({ ...signalOf('hook', at, report), unsure: wasCut || undefined });
    if (report.state === undefined) return;
    // After an error that the agent may get over, a spinner is no leftover of an ended turn.
    if (report.state !== 'failed' || !report.trouble?.isRetrying) this.area.noteHook();
    // After a reload, hooks are heard later than a status file that was written after them.
    this.fileTimer.start(HOOK_LEAD_MS, () => {
      const { file, hook } = this.status.evidence;
      if (file?.state === 'idle' && this.status.verdict.source === 'hook' && hook?.state !== 'idle')
        this.status.hear(file);
    });
  }

  /** A hook began to tell of something and never finished. It may have been the start of a turn. */
  hearLostHook(): void {
    if (this.status.evidence.hook?.state === 'idle')
      this.status.hear({ source: 'hook', state: 'idle', unsure: true, at: Date.now() });
  }

  hearModel(report: AgentReport): void {
    this.status.hear(signalOf('model', Date.now(), report));
  }

  /** The agent has taken a prompt of ours, and no hook has said so. */
  noteSubmission(question: string): void {
    this.submitted.fire(question);
    this.area.noteSubmission();
  }

  /** Call it at each refresh, with the seat whose foreground the agent has, or with none. */
  watch(seat: Seat | undefined): void {
    this.screen.follow(seat);
    // A bridge can name the agent, and so its reader, after the screen has come to rest.
    if (this.sight.kind === 'noReader' || this.sight.kind === 'unwatched') this.look();
  }

  /** Takes in whatever has arrived and not been read yet. */
  async catchUp(): Promise<void> {
    await this.screen.catchUp();
    this.statusFile?.read();
  }

  dispose(): void {
    this.motion?.dispose();
    this.owned.dispose();
  }

  private logFault(error: unknown): void {
    this.log.error(`The status of ${String(this.session)} may be wrong. ${messageOf(error)}`);
  }

  private screenListener(): ScreenListener {
    return {
      onTitle: (text) => {
        const { title } = this;
        const state = this.signals?.readTitle?.(text);
        this.title = { state, hasMoved: title !== undefined && (title.hasMoved || title.state !== state) };
      },
      onProgress: (progress) => this.hearSequence('progress', this.signals?.readProgress?.(progress)),
      onDraw: () => {
        this.isHidden = false;
        // Only a batch's last title counts. A whole turn can lie in one batch, so its end is news regardless.
        if (this.title) this.hearSequence('title', this.title.state, this.title.hasMoved);
        this.title &&= { ...this.title, hasMoved: false };
        this.look();
      },
      onHidden: () => {
        this.isHidden = true;
        // The title that tells of an approval is held back with the spinner, which no dialog has.
        if (this.title?.state === 'waiting') this.hearSequence('title', 'working');
        this.look();
      },
      onWatchChange: () => {
        if (this.motion && this.screen.unwatched) {
          this.motion.dispose();
          this.motion = this.title = undefined;
          this.isHidden = false;
          this.status.hear({ source: 'screen', screen: 'lost', at: Date.now() });
        }
        this.look();
        this.checkSilence();
        this.changed.fire();
      },
      onFault: (error) => this.logFault(error),
    };
  }

  /** A spinner in the title sets it ten times a second, and only a change of state is news. */
  private hearSequence(source: 'title' | 'progress', state: ReportedState | undefined, isNews = false): void {
    const { [source]: said, loss } = this.status.evidence;
    const isStale = said !== undefined && said.sequence < (loss?.sequence ?? 0);
    if (isNews || isStale || said?.state !== state) this.status.hear({ source, state, at: Date.now() });
  }

  private look(): void {
    const [reader, why] = [this.session.definition?.screen, this.screen.unwatched];
    const view = why || this.isHidden ? undefined : this.screen.view();
    const before = this.sight;
    const area = reader && view && readArea(reader, view);
    if (!reader) this.sight = { kind: 'noReader' };
    else if (why && !(why.kind === 'coming' && this.isHidden)) this.sight = { kind: 'unwatched', why };
    else this.sight = area ?? { kind: 'hidden' };
    if (view && this.sight.kind !== 'other' && this.screen.isInPasteMode !== false) {
      this.resumedBy ??= systemClock.elapsed() + RESUME_MS;
      const isEarly = reader?.awaitsConversation?.(view, this.session.process.commandLine);
      this.boxDueUntil = isEarly ? this.resumedBy : 0;
    } else if (this.sight.kind === 'other' && before.kind !== 'other')
      this.boxDueUntil = Math.max(this.boxDueUntil, systemClock.elapsed() + REPAINT_MS);
    const askedBefore = this.shownQuestion;
    const isAsking = view !== undefined && this.sight.kind === 'dialog';
    this.shownQuestion = isAsking ? summaryLine(questionOn(view.lines, reader?.dialogPhrases)) : undefined;
    const trouble = view && withoutSecrets(reader?.readTrouble?.(view, area));
    this.area.see(this.sight, trouble);
    if (view && this.sight.kind === 'busy') this.noticeRecovery(view, trouble);
    else if (view && this.sight.kind !== 'other') this.lastSeen = {};
    if (!why) {
      this.motion ??= new ScreenMotion((screen, at) => this.status.hear({ source: 'screen', screen, at }));
      if (view) this.motion.observe(view.lines.join('\n'));
      else this.motion.observeUnseen();
    }
    if (JSON.stringify(before) !== JSON.stringify(this.sight)) this.sighted.fire(this.sight);
    if (before.kind !== this.sight.kind || askedBefore !== this.shownQuestion) this.changed.fire();
  }

  /** A hook tells of each retry, and none of the one that works. */
  private noticeRecovery(view: ScreenView, trouble: Trouble | undefined): void {
    const before = this.lastSeen;
    const received = this.session.definition?.screen?.readReceived?.(view) ?? before.received;
    this.lastSeen = { trouble, received };
    const hasGoneOn = received !== before.received || (before.trouble !== undefined && !trouble);
    if (hasGoneOn && this.status.evidence.refusal?.trouble?.isRetrying)
      this.status.hear({ source: 'screen', hasGoneOn, at: Date.now() });
  }

  private follow(signal: Signal, before: Verdict): void {
    const { state } = this.status;
    if (state !== before.state) {
      const lag = Math.max(0, Math.round(Date.now() - signal.at));
      this.log.info(`${String(this.session)} is ${state}, ${lag} ms after a ${signal.source} signal.`);
      this.requests.follow();
    }
    if (signal.source === 'screen' || signal.source === 'area') return;
    this.lastReportAt = Date.now();
    this.motion?.noteReport();
    this.checkSilence();
    if (signal.prompt !== undefined) this.prompted.fire(signal.prompt);
  }

  /** With no screen to watch, an interrupt goes unheard. The terminal's device still shows when output stops. */
  private checkSilence(): void {
    this.silenceTimer.stop();
    if (!this.screen.unwatched) return;
    this.silenceTimer.start(SILENCE_CHECK_MS, () => {
      if (this.status.state !== 'working') return;
      const lastSign = Math.max(this.lastReportAt, this.lastOutputAt());
      if (Date.now() - lastSign < SILENT_AFTER_MS) this.checkSilence();
      else this.status.hear({ source: 'screen', screen: 'silent', at: Date.now() });
    });
  }

  private lastOutputAt(): number {
    const device = this.session.process.root.terminal?.device;
    // Windows has no such device, and its hooks are all that there is to go by.
    return device === undefined ? Date.now() : writtenAt(device);
  }
}
