import { readDiary, standIn, type Diary } from '../../../bridge/common/agents/stand-in';
import { messageOf } from '../../../bridge/common/base/errors';
import { until } from '../../../bridge/common/base/time';
import { platform } from '../../../bridge/common/platform/system';
import { RELOAD } from '../../../bridge/common/setup/doctor';
import { createAsk } from '../../asks/ask';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { Result } from './report';

/** It shows whether text outside ASCII survives the terminal. */
const QUESTION = 'Did this arrive whole, with é and ✓?';

export const REPORT_IT = 'Run the self-test again. If the fault stays, put this report in a bug report.';
export const START_REMEDY =
  'Check that a new terminal comes to its prompt by itself, and that it stays open.';

const ok = (text: string): Result => ({ level: 'ok', text });
export const skipped = (text: string): Result => ({ level: 'skipped', text });
export const fault = (text: string, remedy: string): Result => ({ level: 'fault', text, remedy });

export interface Patience {
  /** For a program to start or answer. */
  readonly programMs: number;
  /** For the window to learn of a hook that has run, or of a screen that has been drawn. */
  readonly signalMs: number;
}

export interface Trial {
  readonly folder: string;
  readonly spoolFolder: string;
  readonly sessions: Sessions;
  readonly signal: AbortSignal;
  readonly patience: Patience;
}

/** Compares what the window makes of one stand-in with the stand-in's own diary. Run the checks in their order. */
export class Checks {
  diary?: Diary;
  /** Why the stand-in is no longer to be expected, once that is so. */
  whyGone?: string;

  constructor(private readonly trial: Trial) {}

  /** `how` is a sentence on the way in which its terminal was given it. */
  async start(how: string): Promise<Result> {
    if (await this.waitFor(() => this.diary ?? this.whyGone)) {
      return this.diary ? ok(how) : fault(this.whyGone ?? '', START_REMEDY);
    }
    return fault(`${how} It did not come up ${this.inTime}.`, START_REMEDY);
  }

  async discovery(): Promise<Result> {
    const { sessions } = this.trial;
    await this.waitFor(() => this.session ?? this.diary?.bridge?.fault ?? this.whyGone);
    if (this.session) return ok('Its bridge greeted this window, which found it in its terminal.');
    const { bridge } = this.diary ?? {};
    if (this.whyGone !== undefined) return fault(this.whyGone, START_REMEDY);
    if (!bridge || bridge.fault !== undefined) {
      const cause = bridge?.fault ?? `It did not answer ${this.inTime}.`;
      return fault(`Its bridge does not work. ${cause}`, `${RELOAD} That puts this program back.`);
    }
    const [refusal] = sessions.unlinked();
    if (refusal) return fault(`This window did not claim its bridge. ${refusal.reason}`, REPORT_IT);
    const remedy = `${RELOAD} Doctor shows whether the socket's folder can be used.`;
    return fault(`Its bridge runs, and did not reach this window's socket ${this.inTime}.`, remedy);
  }

  async hook(session: Session): Promise<Result> {
    const { spoolFolder, patience } = this.trial;
    const { signalMs } = patience;
    await this.waitFor(() => this.diary?.hook, session);
    await this.waitFor(() => session.status.evidence.hook ?? this.diary?.hook?.fault, session, signalMs);
    if (session.status.evidence.hook) return ok('Its hook ran, and this window heard the event.');
    const { hook } = this.diary ?? {};
    if (!hook || hook.fault !== undefined)
      return fault(`Its hook command failed. ${hook?.fault ?? `It did not end ${this.inTime}.`}`, REPORT_IT);
    return fault(
      `Its hook ran, and the event did not reach this window through ${spoolFolder}.`,
      'That must be a folder that you can write to, on a disk with room. Remove it, and it is made anew.',
    );
  }

  async screen(session: Session): Promise<Result> {
    const { monitor } = session;
    const showsBox = (): boolean => ['empty', 'draft'].includes(monitor.sight.kind);
    await this.waitFor(showsBox, session, this.trial.patience.signalMs);
    if (showsBox()) return ok('This window reads the box that it drew.');
    const { unwatched } = monitor.screen;
    if (unwatched?.kind === 'unavailable')
      return fault(`Its screen cannot be read. ${unwatched.cause}`, unwatched.remedy);
    const remedy = 'Turn on terminal.integrated.shellIntegration.enabled, and use a shell that supports it.';
    if (unwatched) return fault('The editor does not pass on its screen.', remedy);
    return fault(
      `Its box is not on the screen as read: "${monitor.screen.view().lines.join(' ')}"`,
      REPORT_IT,
    );
  }

  /** With `mayBeQueued`, an earlier fault is reason enough for an ask that does not go. */
  async delivery(session: Session, mayBeQueued: boolean): Promise<Result> {
    const deaf = this.diary?.keyboard?.fault;
    if (deaf !== undefined)
      return skipped(`The stand-in cannot read keys. ${deaf} With Node.js 20 or later on the PATH, it can.`);
    const { outcome, reason = '' } = await session.outbox.send(createAsk({ excerpts: [] }, QUESTION), {
      keepFocus: true,
    });
    if (outcome === 'held' && mayBeQueued) return skipped(`The fault above keeps the ask queued. ${reason}`);
    if (outcome === 'failed') return fault(`The ask failed. ${reason}`, REPORT_IT);

    const isLeft = (): boolean => session.outbox.unsent().some((ask) => 'why' in ask);
    const arrived = (): string | undefined => this.diary?.prompt ?? (isLeft() ? this.diary?.box : undefined);
    await this.waitFor(() => this.diary?.prompt ?? arrived()?.trimEnd().endsWith('?'), session);
    const [text = '', [unsent]] = [arrived(), session.outbox.unsent()];
    if (text === '') return fault(`The ask did not arrive. ${reason}`, REPORT_IT);
    if (!text.includes(QUESTION)) return fault(`The ask arrived changed: "${text}"`, REPORT_IT);
    if (this.diary?.prompt !== undefined) return ok('An ask arrived whole, and was submitted.');
    const isByDesign = unsent && 'why' in unsent && unsent.why === 'settingOff';
    const left = `An ask arrived whole in its box, and Enter is left to you. ${reason}`;
    return isByDesign ? ok(left) : fault(left, REPORT_IT);
  }

  get session(): Session | undefined {
    return this.trial.sessions
      .all()
      .find(({ definition, isConnected }) => definition === standIn && isConnected);
  }

  private get inTime(): string {
    return `within ${this.trial.patience.programMs / 1000} s`;
  }

  /** Throws once the self-test is cancelled, or `session` has left. */
  private async waitFor(
    find: () => unknown,
    session?: Session,
    withinMs = this.trial.patience.programMs,
  ): Promise<boolean> {
    const { folder, sessions, signal } = this.trial;
    const look = async (): Promise<boolean> => {
      signal.throwIfAborted();
      await sessions.refresh().catch((error: unknown) => {
        throw new Error(`The running programs cannot be listed. ${messageOf(error)}`);
      });
      if (session?.hasLeft) throw new Error('The stand-in has ended, or its terminal was closed.');
      this.diary = readDiary(folder) ?? this.diary;
      return Boolean(find());
    };
    const everyMs = platform.isTableCheap() ? 50 : 500;
    return (await until(look, { withinMs, everyMs })) ?? false;
  }
}
