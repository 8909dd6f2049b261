import { listEndpoints, type Endpoint } from '../../bridge/common/protocol/endpoints';
import {
  diagnose,
  focusSession,
  listSessions,
  type SessionListing,
} from '../../bridge/common/protocol/messages';
import type { Peer } from '../../bridge/common/protocol/peer';
import type { SocketLocations } from '../../bridge/common/protocol/socket-folders';
import { queryWindow, queryWindows } from '../../bridge/common/protocol/window-queries';
import type { EditorTerminal } from '../seats/seat';
import type { Sessions } from '../sessions/sessions';

export interface ForeignSession {
  readonly listing: SessionListing;
  readonly endpoint: Endpoint;
}

export interface Survey {
  readonly sessions: readonly ForeignSession[];
  /** Whether the bridge is some other window's concern. */
  isTheirs(bridgePid: number): boolean;
}

/** The user's other windows, asked on demand. */
export class OtherWindows {
  constructor(
    private readonly locations: SocketLocations,
    private readonly ownPid: number,
  ) {}

  async survey(): Promise<Survey> {
    const endpoints = listEndpoints(this.locations).filter(({ pid }) => pid !== this.ownPid);
    const { answers } = await queryWindows(endpoints, diagnose, {});
    return {
      sessions: answers.flatMap(({ endpoint, result }) =>
        result.sessions.map((listing) => ({ listing, endpoint })),
      ),
      isTheirs: (bridgePid) =>
        answers.some(
          ({ result }) =>
            !result.unlinked.some((row) => row.bridgePid === bridgePid && !row.underOwnTerminal),
        ),
    };
  }

  /** Gives false if no other window has the session. */
  async focus(sessionId: string): Promise<boolean> {
    const found = (await this.survey()).sessions.find(({ listing }) => listing.id === sessionId);
    if (found) await queryWindow(found.endpoint, focusSession, { sessionId });
    return found !== undefined;
  }
}

export interface Listed {
  readonly sessions: Sessions;
  readonly terminals: () => readonly EditorTerminal[];
  readonly raiseWindow: () => void;
}

/** Answers the one-off commands about this window's sessions. */
export function serveListings(peer: Peer, { sessions, terminals, raiseWindow }: Listed): void {
  peer.onRequest(listSessions, async () => {
    await sessions.refresh();
    return { sessions: sessions.all().map((session) => session.listing()) };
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
      sessions: sessions.all().map((session) => ({ ...session.listing(), connected: session.isConnected })),
      unlinked: sessions.unlinked().map(({ pid, agentName, kind, reason }) => ({
        bridgePid: pid,
        agent: agentName,
        reason,
        underOwnTerminal: kind !== 'inNoOwnTerminal',
        offTerminal: kind === 'offTerminal',
      })),
    };
  });
}
