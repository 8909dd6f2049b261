import { Disposables } from '../../../bridge/common/base/events';
import { until } from '../../../bridge/common/base/time';
import { isInRawMode, platform } from '../../../bridge/common/platform/system';
import { Confirmations } from '../../asks/confirmations';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';

const PATIENCE_MS = 60_000;

export interface Expected {
  readonly agentName: string;
  readonly shellPid: number;
  /** The ids of the sessions from before the launch. A terminal that is used again can hold a suspended one. */
  readonly earlier?: ReadonlySet<string>;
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
  { agentName, shellPid, earlier, whyGone, onSeen }: Expected,
  patience = PATIENCE_MS,
): Promise<Session> {
  let seen: Session | undefined;
  async function look(): Promise<Session | false | undefined> {
    await sessions.refresh();
    const session = sessions
      .all()
      .find(({ id, seat }) => seat.terminal.shellPid === shellPid && !earlier?.has(id));
    if (session && session !== seen) onSeen?.(session);
    seen = session;
    const arrived = session && (await takesInput(session)) && session;
    const gone = whyGone();
    if (gone !== undefined) throw new Error(`${agentName} did not start. ${gone}`);
    return arrived;
  }
  const session =
    (await until(look, { withinMs: patience, everyMs: platform.isTableCheap() ? 100 : 500 })) ?? seen;
  if (session) return session;
  throw new Error(`${agentName} was not seen to start within ${patience / 1000} s. Look at its terminal.`);
}

/** True once the session's prompt hook has seen its opening prompt, and false if the session goes first. */
export async function promptSeen(session: Session, opening: string): Promise<boolean> {
  if (session.hasLeft) return false;
  const confirmations = new Confirmations();
  const seen = new Promise<boolean>((resolve) =>
    confirmations.expect('opening', opening, () => resolve(true)),
  );
  // The hook can be quicker than the session's arrival.
  for (const prompt of session.status.prompts) confirmations.hear(prompt);
  const listening = new Disposables(session.monitor.onPrompt((prompt) => confirmations.hear(prompt)));
  const gone = new Promise<boolean>((resolve) => listening.add(session.onLeave(() => resolve(false))));
  return Promise.race([seen, gone]).finally(() => listening.dispose());
}
