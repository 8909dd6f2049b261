import { statSync } from 'node:fs';
import os from 'node:os';
import type { AgentSignals } from '../../bridge/common/agents/definition';
import type { ProcessTable } from '../../bridge/common/platform/processes';
import type { ReportedState } from '../../bridge/common/protocol/messages';
import type { CommandOutput } from '../seats/command-output';
import { ScreenWatcher, type ScreenListener } from '../seats/screen-watcher';
import type { Session } from '../sessions/session';
import { SessionStatus, type StatusListener } from './session-status';
import type { Signal } from './signal';
import { StatusFile } from './status-file';
import type { Verdict } from './verdict';

/** A terminal's time of last output moves in steps of 8 s on Linux, so less silence than this proves nothing. */
const SILENT_AFTER_MS = 10_000;
const SILENCE_CHECK_MS = 1000;

export interface MonitorListener extends StatusListener {
  onSettled(): void;
}

/** Feeds one session's status from its screen and its status file. */
export class SessionMonitor {
  readonly status: SessionStatus;
  screen?: ScreenWatcher;
  /** We have typed something that the agent has not been seen to take as a prompt. */
  hasUnsentText = false;
  private hasShownBox = false;
  private statusFile?: StatusFile;
  private lookedForFile = false;
  private silenceTimer?: NodeJS.Timeout;
  private lastReportAt = Date.now();
  private disposed = false;

  constructor(
    readonly session: Session,
    private readonly listener: MonitorListener,
  ) {
    this.status = new SessionStatus(session.storage, {
      ...listener,
      onSignal: (signal, before) => {
        this.follow(signal, before);
        listener.onSignal(signal, before);
      },
    });
    this.checkSilence();
  }

  get signals(): AgentSignals | undefined {
    return this.session.definition?.signals;
  }

  /** Starts on the status file, once the agent is known to keep one. */
  async findStatusFile(table: ProcessTable): Promise<void> {
    const described = this.signals?.statusFile;
    if (!described || this.lookedForFile) return;
    this.lookedForFile = true;
    const { workerPid } = this.session;
    const environment = (await table.environment(workerPid)) ?? process.env;
    if (this.disposed) return;
    this.statusFile = new StatusFile(
      described.path(workerPid, environment.HOME ?? os.homedir(), environment),
      (content) => described.read(content),
      (signal) => this.status.push(signal),
    );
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
    this.listener.onChange();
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
    this.disposed = true;
    clearTimeout(this.silenceTimer);
    this.screen?.dispose();
    this.statusFile?.dispose();
    this.status.dispose();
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
        this.listener.onSettled();
      },
      onFault: (error) => this.listener.onFault(error),
    };
    const device = this.session.process.root.terminal?.device;
    return new ScreenWatcher(output, device, listener, this.signals?.restlessRow);
  }

  private follow(signal: Signal, before: Verdict): void {
    const { state } = this.status;
    if (state !== 'idle') this.screen?.motion.unsettle();
    else if (before.state !== 'idle') this.screen?.motion.settle();
    if (signal.source === 'screen') return;
    const tookPrompt = signal.source === 'file' && before.state === 'idle' && state === 'working';
    if (signal.prompt !== undefined || (tookPrompt && !this.status.evidence.hook)) this.hasUnsentText = false;
    this.lastReportAt = Date.now();
    this.screen?.motion.noteReport();
    this.checkSilence();
  }

  /** With no screen to watch, an interrupt goes unheard. The terminal's device still shows when output stops. */
  private checkSilence(): void {
    clearTimeout(this.silenceTimer);
    if (this.screen || this.disposed) return;
    this.silenceTimer = setTimeout(() => {
      if (this.status.state !== 'working') return;
      const lastSign = Math.max(this.lastReportAt, this.lastOutputAt());
      if (Date.now() - lastSign < SILENT_AFTER_MS) this.checkSilence();
      else this.status.push({ source: 'screen', screen: 'silent', at: Date.now() });
    }, SILENCE_CHECK_MS);
  }

  private lastOutputAt(): number {
    const device = this.session.process.root.terminal?.device;
    // Windows has no such device, and its hooks are all that there is to go by.
    return device === undefined ? Date.now() : (statSync(device, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }
}
