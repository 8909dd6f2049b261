import type { Disposable } from '../../bridge/common/base/events';
import type { CutShort } from '../../bridge/common/agents/screen';
import type { Session } from './session';
import type { Sessions } from './sessions';

function causeOfPause({ outbox }: Session): CutShort | undefined {
  const obstacles = outbox.unsent().flatMap((ask) => ('obstacle' in ask ? ask.obstacle : []));
  return obstacles.find((obstacle) => obstacle.kind === 'paused')?.after;
}

/** Tells once of each pause of a queue. One that a session has when it comes is no news. */
export function onQueuePause(
  sessions: Pick<Sessions, 'follow'>,
  listener: (session: Session, after: CutShort) => void,
): Disposable {
  return sessions.follow((session) => {
    // A menu that hides the turn's end for a while makes no new pause. Only more work does.
    let toldAfter = causeOfPause(session) && session.status.lastWork;
    return session.onChange(() => {
      const after = causeOfPause(session);
      if (!after || toldAfter === session.status.lastWork) return;
      toldAfter = session.status.lastWork;
      listener(session, after);
    });
  });
}
