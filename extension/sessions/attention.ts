import { Emitter } from '../../bridge/common/base/events';
import type { Milestone } from '../status/evidence';
import { isBusy } from '../status/verdict';
import type { Session } from './session';
import type { Sessions } from './sessions';
import type { StatusBoard } from './status-board';

/** A state that is over by then, such as a dialog that a rule answered, needs no word. */
const CONFIRM_MS = 400;
const STATE_AT = { needsYou: 'waiting', failed: 'failed', finished: 'idle', wentQuiet: 'quiet' } as const;

export type Notice = { kind: Milestone['kind']; session: Session } | { kind: 'allDone' };

export interface AttentionOptions {
  readonly sessions: Pick<Sessions, 'all' | 'get' | 'refreshSoon' | 'onRemove'>;
  readonly board: Pick<StatusBoard, 'of' | 'onMilestone'>;
  readonly heldCount: (session: Session) => number;
  readonly isLookingAt: (session: Session) => boolean;
  readonly isWanted: (kind: Notice['kind']) => boolean;
  readonly longTurnMs: () => number;
}

/** Decides what is unread, and what is worth a notification. */
export class Attention {
  private readonly noticed = new Emitter<Notice>();
  readonly onNotice = this.noticed.event;
  private readonly startedAt = Date.now();
  private readonly pending = new Map<Session, NodeJS.Timeout>();
  /** The report behind the last notice of a dialog, so that one dialog gives one. */
  private readonly toldDialog = new WeakMap<Session, number>();
  /** The sessions that have worked since all were last done. */
  private readonly worked = new Set<Session>();

  constructor(private readonly options: AttentionOptions) {
    options.board.onMilestone(({ session, ...milestone }) => this.consider(session, milestone));
    options.sessions.onRemove(({ session }) => {
      this.cancel(session);
      this.worked.delete(session);
      // The last busy agent may have exited instead of finishing.
      this.announceIfAllDone();
    });
  }

  /** The sessions that need the user, most urgent and longest waiting first. */
  needingUser(): Session[] {
    const { sessions, board } = this.options;
    const urgency = (session: Session): number => (board.of(session).state === 'waiting' ? 0 : 1);
    return sessions
      .all()
      .filter(
        (session) =>
          board.of(session).state === 'waiting' || board.of(session).unread || this.isStuck(session),
      )
      .sort(
        (first, second) => urgency(first) - urgency(second) || board.of(first).since - board.of(second).since,
      );
  }

  dispose(): void {
    for (const session of this.pending.keys()) this.cancel(session);
  }

  /** It has held asks, and no turn under way whose end could release them. */
  private isStuck(session: Session): boolean {
    return this.options.heldCount(session) > 0 && this.options.board.of(session).state !== 'working';
  }

  private cancel(session: Session): void {
    clearTimeout(this.pending.get(session));
    this.pending.delete(session);
  }

  private consider(session: Session, milestone: Milestone): void {
    const { board, sessions, isLookingAt } = this.options;
    if (milestone.kind !== 'needsYou' && !isLookingAt(session)) board.of(session).setUnread(true);
    // What happened before this window was up has been seen, or shows in the view.
    if (milestone.at < this.startedAt) return;
    if (milestone.kind === 'finished' || milestone.kind === 'failed') this.worked.add(session);
    this.cancel(session);
    // The refresh drops agents that have died, which no signal would say.
    const confirm = (): void => sessions.refreshSoon(() => this.announce(session, milestone));
    this.pending.set(session, setTimeout(confirm, CONFIRM_MS));
  }

  private announce(session: Session, { kind, turnMs }: Milestone): void {
    const { board, sessions, isLookingAt, isWanted, longTurnMs, heldCount } = this.options;
    this.pending.delete(session);
    const { state, evidence } = board.of(session);
    if (sessions.get(session.id) !== session || state !== STATE_AT[kind]) return;
    if (kind === 'needsYou' && evidence.hook?.state === 'waiting') {
      if (this.toldDialog.get(session) === evidence.hook.at) return;
      this.toldDialog.set(session, evidence.hook.at);
    }
    if (kind === 'finished' && this.announceIfAllDone()) return;
    const routine =
      (kind === 'finished' || kind === 'wentQuiet') && turnMs < longTurnMs() && heldCount(session) === 0;
    if (!routine && !isLookingAt(session) && isWanted(kind)) this.noticed.fire({ kind, session });
    if (kind === 'failed') this.announceIfAllDone();
  }

  private announceIfAllDone(): boolean {
    const { board, sessions, heldCount, isWanted } = this.options;
    const isUnsettled = (session: Session): boolean =>
      isBusy(board.of(session), () => heldCount(session)) || this.pending.has(session);
    if (sessions.all().some(isUnsettled)) return false;
    const finished = [...this.worked];
    if (finished.length < 2) {
      // One that the user has already seen is not part of the next round.
      for (const session of finished) if (!board.of(session).unread) this.worked.delete(session);
      return false;
    }
    this.worked.clear();
    if (!isWanted('allDone') || !finished.some((session) => board.of(session).unread)) return false;
    this.noticed.fire({ kind: 'allDone' });
    return true;
  }
}
