import { listEndpoints, type Endpoint } from '../../bridge/common/protocol/endpoints';
import { diagnose, focusSession, type SessionListing } from '../../bridge/common/protocol/messages';
import type { SocketLocations } from '../../bridge/common/protocol/socket-folders';
import { queryWindow, queryWindows } from '../../bridge/common/protocol/window-queries';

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
