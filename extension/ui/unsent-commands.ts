import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { AskFlow } from '../window/ask-flow';
import { copyAsk, showOutcome } from './ask-dialogs';
import { registerCommands } from './editor';
import { rowArgument } from './session-picker';

/** The buttons of an ask that is queued, or waits in an agent's box. */
export function registerUnsentCommands(sessions: Sessions, flow: AskFlow): Disposable {
  const onAsk = (action: (session: Session, askId: string) => unknown) => (argument: unknown) => {
    const { sessionId = '', askId } = rowArgument.safeParse(argument).data ?? {};
    const session = sessions.get(sessionId);
    return session && askId !== undefined ? action(session, askId) : undefined;
  };

  const send = (urge: 'now' | 'anyway') =>
    onAsk(async (session, askId) => {
      const ask = session.outbox.get(askId);
      const result = await session.outbox.sendNow(askId, urge);
      if (!ask || !result) return;
      const { outcome, reason = '' } = result;
      if (outcome === 'failed') void flow.offerRecovery(ask, reason, () => flow.backTo(session.id));
      else if (outcome !== 'held') showOutcome(result, session);
      else
        void vscode.window
          .showWarningMessage(
            `The ask could not go just now, and was kept in the queue. ${inert(reason, 600)}`,
            'Show Terminal',
          )
          .then((chosen) => chosen && session.seat.focus());
    });
  const cancel = onAsk((session, askId) => session.outbox.cancel(askId));

  // A command has one title, so each name of a button is a command.
  return registerCommands({
    sendHeldAskNow: send('now'),
    sendPausedAsk: send('now'),
    pasteHeldAskAnyway: send('anyway'),
    sendHeldAskAnyway: send('anyway'),
    editHeldAsk: onAsk((session, askId) => flow.editQueued(session, askId)),
    cancelHeldAsk: cancel,
    dismissUnsentAsk: cancel,
    copyUnsentAsk: onAsk(async (session, askId) => {
      const ask = session.outbox.get(askId);
      if (ask) await copyAsk(ask);
    }),
  });
}
