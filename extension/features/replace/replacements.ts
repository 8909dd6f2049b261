import { Emitter } from '../../../bridge/common/base/events';
import type { Session } from '../../sessions/session';

/** `troubled` is `waiting` for a new agent whose turn has failed, or that retries. */
export type Stage = 'choosing' | 'checking' | 'editing' | 'starting' | 'waiting' | 'troubled' | 'retiring';

/** How far one replacement has come, and what the user has said about it. */
export class Replacement {
  stage: Stage = 'choosing';
  newAgentName = '';
  isCancelled = false;
  /** The user has said that the new agent is ready. */
  isApproved = false;
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly cancellation = new Emitter<undefined>();
  private readonly cancelled = new Promise<undefined>((resolve) => this.cancellation.event(resolve));
  private readonly acceptance = new Emitter<true>();
  /** The user has finished with the hand-over. */
  readonly handOverAccepted = new Promise<true>((resolve) => this.acceptance.event(resolve));

  constructor(readonly old: Session) {}

  enter(stage: Stage, newAgentName = this.newAgentName): void {
    [this.stage, this.newAgentName] = [stage, newAgentName];
    this.changed.fire();
  }

  acceptHandOver(): void {
    if (this.stage === 'editing') this.acceptance.fire(true);
  }

  /** It counts only once there is a new agent to look at. */
  approve(): void {
    if (this.stage === 'waiting' || this.stage === 'troubled') this.isApproved = true;
  }

  cancel(): void {
    if (this.stage === 'retiring') return;
    this.isCancelled = true;
    this.cancellation.fire(undefined);
  }

  /** The step's result, or undefined as soon as the user cancels. */
  unlessCancelled<T>(step: Promise<T>): Promise<T | undefined> {
    return Promise.race([this.cancelled, step]);
  }
}

/** The replacements that are under way in this window: one for a session at most. */
export class Replacements {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly bySession = new Map<string, Replacement>();

  all(): Replacement[] {
    return [...this.bySession.values()];
  }

  of(sessionId: string): Replacement | undefined {
    return this.bySession.get(sessionId);
  }

  /** Claims the session before anything is awaited. Throws a sentence for the user if it cannot. */
  async conduct<T>(old: Session, work: (replacement: Replacement) => Promise<T>): Promise<T> {
    if (this.bySession.has(old.id)) throw new Error(`${old.agentName} is already being replaced.`);
    const { successor } = old;
    if (successor !== undefined)
      throw new Error(`${old.agentName} has been replaced by ${successor}. End it in the Sessions view.`);
    const replacement = new Replacement(old);
    replacement.onChange(() => this.changed.fire());
    this.bySession.set(old.id, replacement);
    try {
      return await work(replacement);
    } finally {
      this.bySession.delete(old.id);
      this.changed.fire();
    }
  }
}
