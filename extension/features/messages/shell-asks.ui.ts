import type { Disposable } from '../../../bridge/common/base/events';
import { askFromShell, locateAsk } from '../../../bridge/common/protocol/ask-messages';
import { placeOf } from '../../sessions/places';
import type { AskFlow } from '../../ui/ask-flow';
import { raiseWindow, workspaceFolders } from '../../ui/workspace';
import type { Core } from '../../window/core';
import { listingOf } from '../../window/listing';
import { runLate } from './late-ask.ui';
import { subjectFromShell } from './shell-subject';

function nearnessOf(folder: string, around: readonly string[]): number {
  const { key } = placeOf(folder);
  const above = around.map((other) => placeOf(other).key).filter((other) => key.startsWith(other));
  return Math.max(0, ...above.map((other) => other.split('/').length - 1));
}

/** Answers `socratic-shell ask`. */
export function serveShellAsks(core: Core, flow: AskFlow): Disposable {
  const { connections, sessions, router, board } = core;
  return connections.onCommand((peer) => {
    peer.onRequest(locateAsk, async ({ folder, ancestors }) => {
      await sessions.refresh();
      const listings = sessions.all().map((session) => listingOf(session, board));
      return {
        callerSince: sessions.seatAmong(ancestors)?.since,
        nearness: nearnessOf(folder, [
          ...workspaceFolders(),
          ...listings.map(({ cwd }) => cwd).filter(Boolean),
        ]),
        sessions: listings,
        needsPick: listings.length > 0 && !router.preview(folder).session,
      };
    });
    peer.onRequest(askFromShell, async (ask) => {
      const { question, sessionId, late } = ask;
      const named = sessionId === undefined ? undefined : sessions.get(sessionId);
      if (sessionId !== undefined && !named)
        return { outcome: 'failed' as const, reason: 'The session has gone.' };
      const subject = subjectFromShell(ask);
      const options = { origin: 'socket', question, session: named } as const;
      // The user's next step is in this window: a pick, a confirmation or Enter.
      if (!late) raiseWindow();
      const { outcome, reason, session } = await (late
        ? runLate(core, flow, subject, options)
        : flow.run(subject, options));
      return { outcome, reason, session: session && listingOf(session, board) };
    });
  });
}
