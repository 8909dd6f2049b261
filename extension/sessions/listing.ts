import { diagnose, listSessions, type SessionListing } from '../../bridge/protocol/messages';
import type { Peer } from '../../bridge/protocol/peer';
import { NOT_UNDER_OWN_TERMINAL } from './bridge-link';
import type { EditorTerminal } from './seat';
import type { Session } from './session';
import type { Sessions } from './sessions';

export function listingOf(session: Session): SessionListing {
  const { id, agent, seat, folder } = session;
  return { id, agent, shellPid: seat.terminal.shellPid, terminal: seat.name, cwd: folder, status: 'unknown' };
}

/** Answers the one-off commands that read this window's sessions. */
export function serveListings(
  peer: Peer,
  sessions: Sessions,
  terminals: () => readonly EditorTerminal[],
): void {
  peer.onRequest(listSessions, async () => {
    await sessions.refresh();
    return { sessions: sessions.all().map(listingOf) };
  });
  peer.onRequest(diagnose, async () => {
    await sessions.refresh();
    return {
      terminals: terminals().map(({ name, shellPid }) => ({ name, shellPid })),
      sessions: sessions.all().map((session) => ({ ...listingOf(session), connected: session.isConnected })),
      unlinked: sessions.unlinked().map(({ pid, agentName, reason = '' }) => ({
        bridgePid: pid,
        agent: agentName,
        reason,
        underOwnTerminal: reason !== NOT_UNDER_OWN_TERMINAL,
      })),
    };
  });
}
