import { Attachments } from '../../bridge/protocol/attachments';
import { Turns } from '../serial';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { newStamp, type Ask, type AskResult } from './ask';
import { compose } from './compose';
import { whyNotTakingInput, type InputProbes } from './input-check';
import { recipientIn } from './recipient';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** The only code that types into an agent's terminal. */
export class Delivery {
  private readonly turns = new Turns<Session>();

  constructor(
    private readonly sessions: Sessions,
    private readonly probes: InputProbes,
  ) {}

  deliver(ask: Ask, session: Session): Promise<AskResult> {
    return this.turns.take(session, async () => {
      const attachments = new Attachments(session.storage);
      // Where the foreground cannot be checked, a line break could run a command in a shell.
      const paste = this.probes.openTable().knowsForeground ? session.definition?.paste : undefined;
      const recipient = recipientIn(session.folder, { paste, connected: session.isConnected }, attachments);
      const message = compose(ask, recipient, newStamp());

      const obstacle = await whyNotTakingInput(session, this.probes);
      if (obstacle !== undefined) return { outcome: 'failed', reason: obstacle };
      if (!this.sessions.owns(session))
        return { outcome: 'failed', reason: 'The session has left this window.' };
      attachments.add(message.attachments);
      await session.seat.write(`${PASTE_START}${message.text}${PASTE_END}`);
      return { outcome: 'typed' };
    });
  }
}
