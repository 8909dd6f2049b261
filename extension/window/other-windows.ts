import { isPidInUse } from '../../bridge/common/platform/processes';
import { listEndpoints, type Endpoint } from '../../bridge/common/protocol/endpoints';
import {
  diagnose,
  focusSession,
  listSessions,
  type ResultOf,
  type SessionListing,
} from '../../bridge/common/protocol/messages';
import type { Peer } from '../../bridge/common/protocol/peer';
import type { SocketLocations } from '../../bridge/common/protocol/socket-folders';
import { queryWindow, queryWindows, type WindowAnswers } from '../../bridge/common/protocol/window-queries';
import type { EditorTerminal } from '../seats/seat';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { StorageFaults } from '../sessions/storage-faults';
import type { ReturningSessions } from './returning-sessions';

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
  private lastAnswers: WindowAnswers<ResultOf<typeof diagnose>>['answers'] = [];

  constructor(
    private readonly locations: SocketLocations,
    private readonly ownPid: number,
  ) {}

  async survey(): Promise<Survey> {
    const endpoints = listEndpoints(this.locations).filter(({ pid }) => pid !== this.ownPid);
    const now = await queryWindows(endpoints, diagnose, {});
    // A window that is slow to answer has not gone, so its last answer stands.
    const slow = this.lastAnswers.filter((last) =>
      now.faults.some(({ endpoint }) => endpoint.file === last.endpoint.file),
    );
    const answers = [...now.answers, ...slow].sort(
      (first, second) => first.endpoint.pid - second.endpoint.pid,
    );
    this.lastAnswers = answers;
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
  readonly returning: Pick<ReturningSessions, 'mayBePending'>;
  readonly faults: Pick<StorageFaults, 'current'>;
  readonly terminals: () => readonly EditorTerminal[];
  readonly raiseWindow: () => void;
}

/** Answers the one-off commands about this window's sessions, from what it knows: a refresh can take seconds. */
export function serveListings(peer: Peer, listed: Listed): void {
  const { sessions, returning, faults, terminals, raiseWindow } = listed;
  const living = (): Session[] => sessions.all().filter(({ process }) => isPidInUse(process.root.pid));
  peer.onRequest(listSessions, () => {
    // For whoever asks again.
    sessions.refreshSoon();
    const listings = living().map((session) => session.listing());
    return { sessions: listings, ...(returning.mayBePending && { isStarting: true }) };
  });
  peer.onRequest(focusSession, async ({ sessionId }) => {
    const session = sessions.get(sessionId);
    if (!session) throw new Error('This window has no such session.');
    await session.seat.focus();
    raiseWindow();
    return {};
  });
  peer.onRequest(diagnose, () => {
    return {
      terminals: terminals().map(({ name, shellPid }) => ({ name, shellPid })),
      sessions: living().map((session) => ({ ...session.listing(), connected: session.isConnected })),
      unlinked: sessions.unlinked().map(({ pid, agentName, kind, reason }) => ({
        bridgePid: pid,
        agent: agentName,
        reason,
        underOwnTerminal: kind !== 'inNoOwnTerminal',
        offTerminal: kind === 'offTerminal',
      })),
      problems: faults.current(),
    };
  });
}
