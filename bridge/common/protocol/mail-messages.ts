import * as z from 'zod/mini';
import { MAX_MAIL_CHARACTERS } from '../store/inbox';
import { nothing, notification, request, sessionListing, textUpTo } from './messages';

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
