import {
  diagnose,
  focusSession,
  listSessions,
  type SessionListing,
} from '../../bridge/common/protocol/messages';
import type { Peer } from '../../bridge/common/protocol/peer';
import type { EditorTerminal } from '../seats/seat';
import { NOT_UNDER_OWN_TERMINAL } from '../sessions/bridge-link';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { StatusBoard } from '../sessions/status-board';

export function listingOf(session: Session, board: StatusBoard): SessionListing {
  const { id, agent, seat, name, folder } = session;
  const { state, summary } = board.of(session);
  return { id, agent, shellPid: seat.terminal.shellPid, terminal: name, cwd: folder, status: state, summary };
}

export interface Listed {
  readonly sessions: Sessions;
  readonly board: StatusBoard;
  readonly terminals: () => readonly EditorTerminal[];
  readonly raiseWindow: () => void;
}

/** Answers the one-off commands about this window's sessions. */
export function serveListings(peer: Peer, { sessions, board, terminals, raiseWindow }: Listed): void {
  peer.onRequest(listSessions, async () => {
    await sessions.refresh();
    return { sessions: sessions.all().map((session) => listingOf(session, board)) };
  });
  peer.onRequest(focusSession, async ({ sessionId }) => {
    const session = sessions.get(sessionId);
    if (!session) throw new Error('This window has no such session.');
    await session.seat.focus();
    raiseWindow();
    return {};
  });
  peer.onRequest(diagnose, async () => {
    await sessions.refresh();
    return {
      terminals: terminals().map(({ name, shellPid }) => ({ name, shellPid })),
      sessions: sessions
        .all()
        .map((session) => ({ ...listingOf(session, board), connected: session.isConnected })),
      unlinked: sessions.unlinked().map(({ pid, agentName, reason = '' }) => ({
        bridgePid: pid,
        agent: agentName,
        reason,
        underOwnTerminal: reason !== NOT_UNDER_OWN_TERMINAL,
      })),
    };
  });
}
