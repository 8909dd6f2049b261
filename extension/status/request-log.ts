import os from 'node:os';
import { accountOf, underAccount } from '../../bridge/common/agents/account';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import { writtenAt } from '../../bridge/common/base/files';
import { Timer } from '../../bridge/common/base/time';
import type { ProcessInfo } from '../../bridge/common/platform/processes';
import type { SessionStatus } from './session-status';
import { withoutSecrets } from './signal';
import { readTranscriptTail } from './transcript-tail';

const LOOK_MS = 1500;
/** A request can be refused before the turn is seen to begin. */
const LEAD_MS = 1000;

export interface LoggingRun {
  readonly definition?: AgentDefinition;
  readonly family: readonly ProcessInfo[];
  readonly workerPid: number;
  readonly folder: string;
}

/** While an agent works, looks in its own log for retries that it shows nowhere else. */
export class RequestLog {
  private readonly timer = new Timer();
  private lastWrite?: number;
  /** The place among the signals of the last retry that was told from here. */
  private told?: number;

  constructor(
    private readonly run: LoggingRun,
    private readonly status: SessionStatus,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Call it when the state has changed. */
  follow(): void {
    const { state } = this.status;
    // No hook may be there to say that the turn of that retry is over.
    if (this.isTold && state !== 'failed') this.tellRecovery();
    if (state === 'working' && this.run.definition?.signals?.requestLog) this.lookLater();
  }

  dispose(): void {
    this.timer.dispose();
  }

  private get isTold(): boolean {
    return this.told !== undefined && this.told === this.status.evidence.refusal?.sequence;
  }

  private tellRecovery(): void {
    this.told = undefined;
    this.status.hear({ source: 'screen', hasGoneOn: true, at: Date.now() });
  }

  private lookLater(): void {
    this.timer.startUnlessRunning(LOOK_MS, () => {
      if (this.status.state === 'working') this.look().then(() => this.lookLater(), this.onFault);
    });
  }

  private async look(): Promise<void> {
    const { definition: agent, family, workerPid, folder } = this.run;
    const log = agent?.signals?.requestLog;
    if (!log) return;
    const user = { home: os.homedir(), environment: process.env, folder };
    const place = underAccount(user, agent, await accountOf(agent, workerPid));
    const file = await log.find(
      family.map(({ pid }) => pid),
      place,
    );
    if (file === undefined || writtenAt(file) === this.lastWrite) return;
    this.lastWrite = writtenAt(file);
    const last = (await readTranscriptTail(file, (tail) => log.read(tail), 0)).at(-1);
    const { state, since, evidence } = this.status;
    const isNews =
      last && state === 'working' && last.at > Math.max(since - LEAD_MS, evidence.refusal?.at ?? 0);
    if (isNews && last.trouble) {
      this.status.hear({ source: 'screen', trouble: withoutSecrets(last.trouble), at: last.at });
      this.told = this.status.evidence.refusal?.sequence;
    } else if (isNews && this.isTold) this.tellRecovery();
  }
}
