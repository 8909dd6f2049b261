import { statSync } from 'node:fs';
import os from 'node:os';
import type { AgentProcess } from '../../bridge/common/agents/agent-process';
import type { AgentDefinition, AgentReport, AgentSignals } from '../../bridge/common/agents/definition';
import type { ReportedState } from '../../bridge/common/base/constants';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Disposables, Emitter } from '../../bridge/common/base/events';
import { Timer } from '../../bridge/common/base/time';
import type { ProcessTable } from '../../bridge/common/platform/processes';
import type { CommandOutput } from '../seats/command-output';
import { ScreenWatcher, type ScreenListener } from '../seats/screen-watcher';
import type { Milestone } from './evidence';
import { SessionStatus } from './session-status';
import { signalOf, type Signal } from './signal';
import { StatusFile } from './status-file';
import type { Verdict } from './verdict';

/** A terminal's time of last output moves in steps of 8 s on Linux, so less silence than this proves nothing. */
const SILENT_AFTER_MS = 10_000;
const SILENCE_CHECK_MS = 1000;

/** What the monitor needs to know of its session. */
export interface Monitored {
  readonly storage: string;
  readonly definition?: AgentDefinition;
  readonly process: AgentProcess;
  readonly workerPid: number;
  toString(): string;
}

/** Feeds one session's status from its hooks, its screen, its status file and its model. */
export class SessionMonitor {
  private readonly changed = new Emitter<void>();
  private readonly settled = new Emitter<void>();
  private readonly prompted = new Emitter<string>();
  private readonly reached = new Emitter<Milestone>();
  readonly onChange = this.changed.event;
  /** The screen has come to rest after a turn. */
  readonly onSettled = this.settled.event;
  /** A hook has seen a prompt. */
  readonly onPrompt = this.prompted.event;
  readonly onMilestone = this.reached.event;
  readonly status: SessionStatus;
  screen?: ScreenWatcher;
  /** We have typed something that the agent has not been seen to take as a prompt. */
  hasUnsentText = false;
  private readonly owned = new Disposables({ dispose: () => this.screen?.dispose() });
  private readonly silenceTimer = this.owned.add(new Timer());
  private hasShownBox = false;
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
    this.checkSilence();
  }

  get signals(): AgentSignals | undefined {
    return this.session.definition?.signals;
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
            (signal) => this.status.push(signal),
          ),
        );
      })
      .catch((error: unknown) => this.logFault(error));
  }

  hearHook(report: AgentReport, at: number): void {
    if (report.transcript !== undefined) this.status.noteTranscript(report.transcript);
    const latest = this.status.evidence.hook?.at ?? 0;
    // The spool has put events of one tick in order, which equal times would lose.
    this.status.push(signalOf('hook', Math.abs(at - latest) < 0.5 ? latest + 0.01 : at, report));
    this.status.merge();
  }

  hearModel(report: AgentReport): void {
    const at = Math.max(Date.now(), (this.status.evidence.model?.at ?? 0) + 0.01);
    this.status.push(signalOf('model', at, report));
    this.status.merge();
  }

  /** Watches this output as the agent's screen, or none. */
  watch(output: CommandOutput | undefined): void {
    if (this.screen?.output === output) return;
    if (this.screen) this.status.push({ source: 'screen', screen: 'lost', at: Date.now() });
    this.screen?.dispose();
    this.screen = output && this.createWatcher(output);
    // An agent that is idle by its first signal has no turn's end to settle after.
    if (this.status.state === 'idle' && !this.status.evidence.screen) this.screen?.motion.settle();
    this.checkSilence();
    this.changed.fire();
  }

  /**
   * What the agent's input box shows now. It is `missing` only if it has been seen before: a release that draws
   * its box in a new way must not lose Enter for good.
   */
  inputBox(): 'empty' | 'filled' | 'missing' | 'unknown' {
    const draft = this.screen && this.signals?.showsDraft?.(this.screen.view());
    if (draft === undefined) return this.hasShownBox ? 'missing' : 'unknown';
    this.hasShownBox = true;
    return draft ? 'filled' : 'empty';
  }

  /** Takes in whatever has arrived and not been merged yet. */
  async catchUp(): Promise<void> {
    await this.screen?.catchUp();
    this.statusFile?.read();
    this.status.merge();
  }

  dispose(): void {
    this.owned.dispose();
  }

  private logFault(error: unknown): void {
    this.log.error(`The status of ${String(this.session)} may be wrong. ${messageOf(error)}`);
  }

  private createWatcher(output: CommandOutput): ScreenWatcher {
    const said = new Map<Signal['source'], ReportedState | undefined>();
    // A spinner in the title sets it ten times a second, and only a change of state is news.
    const say = (source: 'title' | 'progress', state: ReportedState | undefined): void => {
      const previous = this.status.evidence[source];
      if (said.has(source) ? said.get(source) === state : state === undefined && !previous?.state) return;
      said.set(source, state);
      this.status.push({ source, state, at: Math.max(Date.now(), (previous?.at ?? 0) + 0.01) });
      this.status.merge();
    };
    let title: { state?: ReportedState; hasMoved: boolean } | undefined;
    const listener: ScreenListener = {
      onTitle: (text) => {
        const state = this.signals?.readTitle?.(text);
        title = { state, hasMoved: title !== undefined && (title.hasMoved || title.state !== state) };
      },
      // Only a batch's last title counts: an earlier one may be older than a hook that has come meanwhile.
      onBatchEnd: () => {
        if (!title) return;
        // A whole turn can lie in one batch, and its end is news though the title is as it was.
        if (title.hasMoved) said.delete('title');
        title.hasMoved = false;
        say('title', title.state);
      },
      // The title that tells of an approval is held back with the spinner, which no dialog has.
      onHidden: () => title?.state === 'waiting' && say('title', 'working'),
      onProgress: (progress) => say('progress', this.signals?.readProgress?.(progress)),
      onMotion: (screen, at) => {
        if (screen !== 'changing' && !this.hasShownBox) this.inputBox();
        this.status.push({ source: 'screen', screen, at });
      },
      onSettled: () => {
        if (!this.hasShownBox) this.inputBox();
        this.settled.fire();
      },
      onFault: (error) => this.logFault(error),
    };
    const device = this.session.process.root.terminal?.device;
    return new ScreenWatcher(output, device, listener, this.signals?.restlessRow);
  }

  private follow(signal: Signal, before: Verdict): void {
    const { state } = this.status;
    if (state !== 'idle') this.screen?.motion.unsettle();
    else if (before.state !== 'idle') this.screen?.motion.settle();
    if (state !== before.state) {
      const lag = Math.max(0, Math.round(Date.now() - signal.at));
      this.log.info(`${String(this.session)} is ${state}, ${lag} ms after a ${signal.source} signal.`);
    }
    if (signal.source === 'screen') return;
    const tookPrompt = signal.source === 'file' && before.state === 'idle' && state === 'working';
    if (signal.prompt !== undefined || (tookPrompt && !this.status.evidence.hook)) this.hasUnsentText = false;
    this.lastReportAt = Date.now();
    this.screen?.motion.noteReport();
    this.checkSilence();
    if (signal.prompt !== undefined) this.prompted.fire(signal.prompt);
  }

  /** With no screen to watch, an interrupt goes unheard. The terminal's device still shows when output stops. */
  private checkSilence(): void {
    this.silenceTimer.stop();
    if (this.screen) return;
    this.silenceTimer.start(SILENCE_CHECK_MS, () => {
      if (this.status.state !== 'working') return;
      const lastSign = Math.max(this.lastReportAt, this.lastOutputAt());
      if (Date.now() - lastSign < SILENT_AFTER_MS) this.checkSilence();
      else this.status.push({ source: 'screen', screen: 'silent', at: Date.now() });
    });
  }

  private lastOutputAt(): number {
    const device = this.session.process.root.terminal?.device;
    // Windows has no such device, and its hooks are all that there is to go by.
    return device === undefined ? Date.now() : (statSync(device, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }
}
