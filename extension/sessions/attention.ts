import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { systemClock, Timer, type Clock } from '../../bridge/common/base/time';
import type { Milestone } from '../status/evidence';
import type { Session } from './session';
import type { Sessions } from './sessions';

const RESTORING_MS = 5000;

/**
 * A reload makes its terminals active one after another, with no act of the user's. They can come back long after
 * the extension has started, so the time for that counts from the first of them.
 */
export class TerminalRestoration {
  private firstActiveAt?: number;

  noteActiveTerminal(now: number): void {
    this.firstActiveAt ??= now;
  }

  isOver(now: number): boolean {
    return this.firstActiveAt !== undefined && now - this.firstActiveAt >= RESTORING_MS;
  }
}

/** A state that is over by then, such as a dialog that a rule answered, needs no word. */
const CONFIRM_MS = 400;
const STATE_AT = { needsYou: 'waiting', failed: 'failed', finished: 'idle', wentQuiet: 'quiet' } as const;

/** Agents get over most refusals within a few seconds, and those need no word either. */
export const RETRY_PATIENCE_MS = 5000;
/** An agent can show no trouble between two attempts, or between its last one and the error. */
export const TROUBLE_GAP_MS = 3000;

export type Notice = { kind: Milestone['kind'] | 'retrying'; session: Session } | { kind: 'allDone' };

export interface AttentionOptions {
  readonly sessions: Pick<Sessions, 'all' | 'follow' | 'refreshSoon'>;
  readonly isLookingAt: (session: Session) => boolean;
  readonly isWanted: (kind: Notice['kind']) => boolean;
  readonly longTurnMs: () => number;
  readonly clock?: Clock;
}

/** What has been told of one session, and is about to be. */
interface Watch {
  readonly timer: Timer;
  readonly retryTimer: Timer;
  readonly gapTimer: Timer;
  isPending?: boolean;
  /** A notice has told of the trouble that it is in, so the end of its turn at that trouble is no news. */
  isTroubleTold?: boolean;
  /** The report behind the last notice of a dialog, so that one dialog gives one. */
  toldDialog?: number;
  /** It has worked since all were last done. */
  hasWorked?: boolean;
}

function needsUser({ status: { state, unread }, outbox }: Session): boolean {
  return state === 'waiting' || unread || outbox.needsUser;
}

/** Decides what is unread, and what is worth a notification. */
export class Attention {
  private readonly noticed = new Emitter<Notice>();
  readonly onNotice = this.noticed.event;
  private readonly startedAt = systemClock.elapsed();
  private readonly watches = new Map<Session, Watch>();
  private readonly following: Disposable;
  /** Of the turns that have ended since no session was busy. */
  private longestTurnMs = 0;

  constructor(private readonly options: AttentionOptions) {
    this.following = options.sessions.follow((session) => {
      const newTimer = (): Timer => new Timer(options.clock);
      const watch = { timer: newTimer(), retryTimer: newTimer(), gapTimer: newTimer() };
      this.watches.set(session, watch);
      const forget = (): void => {
        this.watches.delete(session);
        // The last busy agent may have exited instead of finishing.
        if (!options.sessions.all().includes(session)) this.announceIfAllDone();
      };
      const milestones = session.monitor.onMilestone((milestone) => this.consider(session, watch, milestone));
      const changes = session.monitor.onChange(() => this.followTrouble(session, watch));
      this.followTrouble(session, watch);
      const { timer, retryTimer, gapTimer } = watch;
      return new Disposables({ dispose: forget }, timer, retryTimer, gapTimer, milestones, changes);
    });
  }

  /** The sessions that need the user, most urgent and longest waiting first. */
  needingUser(): Session[] {
    const urgency = ({ status }: Session): number => (status.state === 'waiting' ? 0 : 1);
    return this.options.sessions
      .all()
      .filter(needsUser)
      .sort((first, second) => urgency(first) - urgency(second) || first.status.since - second.status.since);
  }

  dispose(): void {
    this.following.dispose();
  }

  private followTrouble(session: Session, watch: Watch): void {
    const { retryTimer, gapTimer } = watch;
    const { trouble } = session.status.verdict;
    if (trouble) gapTimer.stop();
    else if (retryTimer.isRunning || watch.isTroubleTold)
      gapTimer.startUnlessRunning(TROUBLE_GAP_MS, () => {
        retryTimer.stop();
        watch.isTroubleTold = false;
      });
    if (trouble?.isRetrying)
      retryTimer.startUnlessRunning(RETRY_PATIENCE_MS, () => this.announceRetry(session, watch));
  }

  private announceRetry(session: Session, watch: Watch): void {
    const { status } = session;
    if (!status.verdict.trouble?.isRetrying || !status.claimRetryNotice()) return;
    if (this.options.isLookingAt(session) || !this.options.isWanted('retrying')) return;
    watch.isTroubleTold = true;
    this.noticed.fire({ kind: 'retrying', session });
  }

  private consider(session: Session, watch: Watch, milestone: Milestone): void {
    const { sessions, isLookingAt } = this.options;
    if (milestone.kind !== 'needsYou' && !isLookingAt(session)) session.status.setUnread(true);
    // What happened before this window was up has been seen, or shows in the view.
    if (Date.now() - milestone.at > systemClock.elapsed() - this.startedAt) return;
    if (milestone.kind === 'finished' || milestone.kind === 'failed') {
      watch.hasWorked = true;
      this.longestTurnMs = Math.max(this.longestTurnMs, milestone.turnMs);
    }
    watch.isPending = true;
    // The refresh drops agents that have died, which no signal would say.
    watch.timer.start(CONFIRM_MS, () => sessions.refreshSoon(() => this.announce(session, watch, milestone)));
  }

  private announce(session: Session, watch: Watch, { kind, turnMs }: Milestone): void {
    const { isLookingAt, isWanted, longTurnMs } = this.options;
    const { state, evidence, verdict } = session.status;
    watch.isPending = false;
    if (session.hasLeft || state !== STATE_AT[kind]) return;
    if (kind === 'needsYou' && evidence.hook?.state === 'waiting') {
      if (watch.toldDialog === evidence.hook.at) return;
      watch.toldDialog = evidence.hook.at;
    }
    if (kind === 'finished' && this.announceIfAllDone()) return;
    const routine =
      (kind === 'finished' || kind === 'wentQuiet') && turnMs < longTurnMs() && !session.outbox.needsUser;
    // A queue that the failure has paused is news all the same.
    const isTold = kind === 'failed' && watch.isTroubleTold === true && !session.outbox.needsUser;
    const isDue = !routine && !isTold && !isLookingAt(session) && isWanted(kind);
    watch.isTroubleTold = isDue && kind === 'needsYou' && verdict.trouble !== undefined;
    if (isDue) this.noticed.fire({ kind, session });
    if (kind === 'failed') this.announceIfAllDone();
  }

  private announceIfAllDone(): boolean {
    const all = [...this.watches];
    if (all.some(([session, watch]) => session.isBusy || watch.isPending)) return false;
    // The user has not looked away from work that took a moment.
    const wasLong = this.longestTurnMs >= this.options.longTurnMs();
    this.longestTurnMs = 0;
    const finished = all.filter(([, watch]) => watch.hasWorked);
    // A single one that the user has not seen yet is part of the next round.
    for (const [{ status }, watch] of finished) watch.hasWorked = finished.length < 2 && status.unread;
    if (!wasLong || finished.length < 2 || !finished.some(([{ status }]) => status.unread)) return false;
    if (all.some(([{ status }]) => status.state === 'failed' || status.verdict.cutShort === 'failed'))
      return false;
    if (!this.options.isWanted('allDone')) return false;
    this.noticed.fire({ kind: 'allDone' });
    return true;
  }
}
