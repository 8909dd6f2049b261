import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter } from '../../../bridge/common/base/events';
import { isTableCheap } from '../../../bridge/common/platform/system-table';
import { isInRawMode } from '../../../bridge/common/platform/terminal-mode';
import { Confirmations } from '../../asks/confirmations';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { StatusBoard } from '../../sessions/status-board';

const PATIENCE_MS = 60_000;

export interface Expected {
  readonly agentName: string;
  readonly shellPid: number;
  /** Why the agent is no longer to be expected, once that is so. */
  readonly whyGone: () => string | undefined;
  /** Called as soon as there is a session, which is before the agent takes input. */
  readonly onSeen?: (session: Session) => void;
}

async function takesInput({ process }: Session): Promise<boolean> {
  const device = process.root.terminal?.device;
  return device === undefined || isInRawMode(device).catch(() => false);
}

/**
 * Waits for the agent's session, and then for its screen: one that rejects its arguments is a session for a
 * moment too. That screen may be a trust or login dialog. Throws a sentence for the user.
 */
export async function awaitArrival(
  sessions: Pick<Sessions, 'refresh' | 'all'>,
  { agentName, shellPid, whyGone, onSeen }: Expected,
  patience = PATIENCE_MS,
): Promise<Session> {
  const deadline = Date.now() + patience;
  let seen: Session | undefined;
  for (;;) {
    await sessions.refresh();
    const session = sessions.all().find(({ seat }) => seat.terminal.shellPid === shellPid);
    if (session && session !== seen) onSeen?.(session);
    seen = session;
    const late = Date.now() > deadline;
    const arrived = session && (late || (await takesInput(session)));
    const gone = whyGone();
    if (gone !== undefined) throw new Error(`${agentName} did not start. ${gone}`);
    if (arrived) return session;
    if (late)
      throw new Error(
        `${agentName} was not seen to start within ${patience / 1000} s. Look at its terminal.`,
      );
    await sleep(isTableCheap() ? 100 : 500);
  }
}

export interface Witnesses {
  readonly sessions: Pick<Sessions, 'onRemove' | 'get'>;
  readonly board: Pick<StatusBoard, 'onPrompt' | 'of'>;
}

/** True once the session's prompt hook has seen its opening prompt, and false if the session goes first. */
export async function promptSeen(
  { sessions, board }: Witnesses,
  session: Session,
  opening: string,
): Promise<boolean> {
  if (sessions.get(session.id) !== session) return false;
  const prompts = new Emitter<{ session: Session; prompt: string }>();
  const gone = new Emitter<false>();
  const seen = new Confirmations({ onPrompt: prompts.event }).expect(session, opening);
  // The hook can be quicker than the session's arrival.
  for (const prompt of board.of(session).prompts) prompts.fire({ session, prompt });
  const subscriptions = [
    board.onPrompt((event) => prompts.fire(event)),
    sessions.onRemove((departure) => departure.session === session && gone.fire(false)),
  ];
  const result = await Promise.race([seen.then(() => true), new Promise<boolean>((end) => gone.event(end))]);
  for (const subscription of subscriptions) subscription.dispose();
  return result;
}
