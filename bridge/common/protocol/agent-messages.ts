import * as z from 'zod/mini';
import { MAX_ANCESTORS } from '../platform/processes';
import { MAX_MAIL_CHARACTERS } from '../store/inbox';
import { filePath, nothing, notification, pid, request, sessionListing, textUpTo } from './messages';

export const MAX_ASKED_FILES = 256;

/** A one-off command: how well this window suits an ask from a shell. It changes nothing. */
export const locateAsk = request(
  'locateAsk',
  z.object({ folder: filePath, ancestors: z.array(pid).check(z.maxLength(MAX_ANCESTORS)) }),
  z.object({
    /** When the window got the terminal or pane that the command runs in, if it has it. */
    callerSince: z.optional(z.number()),
    /** The depth of the nearest workspace folder or session's folder at or above the folder, or 0. */
    nearness: z.int(),
    sessions: z.array(sessionListing),
    /** Whether the user would have to pick a session. */
    needsPick: z.boolean(),
  }),
);

const lineNumber = z.int().check(z.positive());
const askedFile = z.object({
  path: filePath,
  /** Without it, the ask only points at the file or folder. */
  part: z.optional(z.object({ from: lineNumber, to: lineNumber, text: z.string() })),
});
export type AskedFile = z.infer<typeof askedFile>;

/** A one-off command: an ask from a shell. It is answered once the ask has an outcome, and is never submitted. */
export const askFromShell = request(
  'ask',
  z.object({
    question: z.string(),
    folder: filePath,
    input: z.optional(z.string()),
    files: z.array(askedFile).check(z.maxLength(MAX_ASKED_FILES)),
    sessionId: z.optional(textUpTo(64)),
    /** The user started the command a while ago, so the window must not take the keyboard. */
    late: z.optional(z.boolean()),
  }),
  z.object({
    outcome: z.enum(['submitted', 'typed', 'held', 'cancelled', 'failed']),
    reason: z.optional(z.string()),
    session: z.optional(sessionListing),
  }),
);

/** Bridge to window: the content of status://agents. */
export const listAgents = request(
  'agents',
  nothing,
  z.object({
    sessions: z.array(
      z.extend(sessionListing, {
        self: z.boolean(),
        busy: z.boolean(),
        connected: z.boolean(),
        unreadMessages: z.int(),
      }),
    ),
    allDone: z.boolean(),
  }),
);

/** Window to bridge: a session has finished, all are done, or a message has arrived. */
export const agentsUpdated = notification('agentsUpdated', nothing);

/** Bridge to window. It names no sender: the window knows whose bridge this is. */
export const sendMessage = request(
  'sendMessage',
  z.object({ to: textUpTo(200), text: textUpTo(MAX_MAIL_CHARACTERS) }),
  z.object({ recipient: sessionListing }),
);

/** Bridge to window: it has taken messages out of its session's inbox. */
export const inboxRead = request('inboxRead', nothing, nothing);
