import type { SessionStatus } from './session-status';

/** Whether more is to come from a session, with `heldCount` asks held for it, before it is done. */
export function isBusy({ state, verdict, isInTurn }: SessionStatus, heldCount: () => number): boolean {
  return state === 'working' || state === 'waiting' || verdict.backgroundWork || isInTurn || heldCount() > 0;
}
