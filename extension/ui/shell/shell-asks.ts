import { askFromShell, locateAsk } from '../../../bridge/protocol/ask-messages';
import type { ParamsOf } from '../../../bridge/protocol/messages';
import type { Excerpt } from '../../asks/ask';
import type { Core } from '../../core';
import type { Disposable } from '../../events';
import { listingOf } from '../../sessions/listing';
import { placeOf } from '../../sessions/places';
import type { AskFlow } from '../ask-flow';
import { raiseWindow, workspaceFolders } from '../workspace';

function excerptsOf({ files, input }: ParamsOf<typeof askFromShell>): Excerpt[] {
  const excerpts: Excerpt[] = files.map(({ path, part }) => ({
    source: path,
    lines: part && { from: part.from, to: part.to },
    text: part?.text,
    onDisk: true,
  }));
  return input === undefined
    ? excerpts
    : [...excerpts, { source: 'piped input', text: input, onDisk: false }];
}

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
      const { question, folder, sessionId } = ask;
      const named = sessionId === undefined ? undefined : sessions.get(sessionId);
      if (sessionId !== undefined && !named)
        return { outcome: 'failed' as const, reason: 'The session has gone.' };
      // The user's next step is in this window: a pick, a confirmation or Enter.
      raiseWindow();
      const subject = { excerpts: excerptsOf(ask), folder };
      const { outcome, reason, session } = await flow.run(subject, {
        origin: 'socket',
        question,
        session: named,
      });
      return { outcome, reason, session: session && listingOf(session, board) };
    });
  });
}
