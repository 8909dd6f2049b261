import { readFileSync, statSync } from 'node:fs';
import { encodingOf } from '../../../bridge/common/base/encodings';
import type { Disposable } from '../../../bridge/common/base/events';
import { findSecrets, hiddenSecretIn } from '../../../bridge/common/base/secrets';
import { withDeadline } from '../../../bridge/common/base/time';
import { askFromShell, locateAsk, type AskedFile } from '../../../bridge/common/protocol/agent-messages';
import type { ParamsOf } from '../../../bridge/common/protocol/messages';
import type { Excerpt, Subject } from '../../asks/ask';
import { isForTerminal, plainText } from '../../asks/plain-text';
import { placeOf } from '../../routing/folders';
import type { Router } from '../../routing/router';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { AskFlow } from '../../window/ask-flow';
import type { Connections } from '../../window/connections';

const LARGEST_SEARCHED_BYTES = 8 * 1024 * 1024;
/** The command gives a window a little longer to answer. */
const LOCATE_PATIENCE_MS = 4000;

/** The middle lines of a key do not look like one, so the file around them is searched. */
function whyHiddenSecret({ path, part }: AskedFile): string | undefined {
  const status = part && statSync(path, { throwIfNoEntry: false });
  if (!part || !status?.isFile() || status.size > LARGEST_SEARCHED_BYTES) return undefined;
  const bytes = readFileSync(path);
  const whole = new TextDecoder(encodingOf(bytes).name).decode(bytes);
  const offset = whole.split('\n', part.from - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const hidden = hiddenSecretIn(part.text, offset, findSecrets(whole));
  return hidden && `The lines are part of a ${hidden.kind}.`;
}

function pipedExcerpt(input: string): Excerpt {
  const hasOldLineEnds = !input.includes('\n') && !isForTerminal(input);
  const text = plainText(hasOldLineEnds ? input.replaceAll('\r', '\n') : input);
  return { source: 'piped input', text, onDisk: false };
}

/** What `socratic-shell ask` asks about. */
export function subjectFromShell({ files, input, folder }: ParamsOf<typeof askFromShell>): Subject {
  const excerpts: Excerpt[] = files.map((file) => ({
    source: file.path,
    lines: file.part && { from: file.part.from, to: file.part.to },
    text: file.part && (isForTerminal(file.part.text) ? plainText(file.part.text) : file.part.text),
    onDisk: true,
    secret: whyHiddenSecret(file),
  }));
  return { excerpts: input === undefined ? excerpts : [...excerpts, pipedExcerpt(input)], folder };
}

function nearnessOf(folder: string, around: readonly string[]): number {
  const { key } = placeOf(folder);
  const above = around.map((other) => placeOf(other).key).filter((other) => key.startsWith(other));
  return Math.max(0, ...above.map((other) => other.split('/').length - 1));
}

export interface ShellAskParts {
  readonly connections: Pick<Connections, 'onCommand'>;
  readonly sessions: Sessions;
  readonly router: Router<Session>;
  readonly flow: AskFlow;
  readonly workspaceFolders: () => readonly string[];
  readonly raiseWindow: () => void;
  /** Takes the place of the flow for an ask whose pipe has ended long after the user's Enter. */
  readonly runLate: AskFlow['run'];
}

/** Answers `socratic-shell ask`. */
export function serveShellAsks(parts: ShellAskParts): Disposable {
  const { connections, sessions, router, flow, workspaceFolders, raiseWindow, runLate } = parts;
  return connections.onCommand((peer) => {
    peer.onRequest(locateAsk, async ({ folder, ancestors }) => {
      await withDeadline(flow.sessionsReturned(), LOCATE_PATIENCE_MS, () => undefined);
      const listings = sessions.all().map((session) => session.listing());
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
      await flow.sessionsReturned();
      // The window comes forward only for the user's next step: a pick, a confirmation or Enter.
      const isRaised = !late && flow.needsAnswer(subject, options);
      if (isRaised) raiseWindow();
      const { outcome, reason, session } = await (late
        ? runLate(subject, options)
        : flow.run(subject, options));
      if (!late && !isRaised && outcome === 'typed') raiseWindow();
      return { outcome, reason, session: session?.listing() };
    });
  });
}
