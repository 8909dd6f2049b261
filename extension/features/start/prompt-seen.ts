import { Emitter } from '../../../bridge/common/base/events';
import { Confirmations } from '../../asks/confirmations';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { StatusBoard } from '../../sessions/status-board';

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
