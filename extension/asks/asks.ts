import { messageOf } from '../../bridge/protocol/errors';
import type { Log } from '../log';
import type { Session } from '../sessions/session';
import type { Ask, AskResult } from './ask';
import type { Delivery } from './delivery';
import type { AskHistory } from './history';

const INTERRUPTED: AskResult = { outcome: 'failed', reason: 'The window closed while it was being sent.' };

/** Takes asks to their end, and keeps the record of each. */
export class Asks {
  constructor(
    private readonly delivery: Delivery,
    readonly history: AskHistory,
    private readonly log: Log,
  ) {}

  async send(ask: Ask, session: Session): Promise<AskResult> {
    let result: AskResult;
    try {
      this.history.record(ask, INTERRUPTED, session);
      session.lastAskedAt = Date.now();
      result = await this.delivery.deliver(ask, session);
      if (result.outcome === 'typed') await session.seat.focus();
    } catch (error) {
      result = { outcome: 'failed', reason: messageOf(error) };
    }
    return this.conclude(ask, result, session);
  }

  /** Records how an ask ended, also one that reached no session. */
  conclude(ask: Ask, result: AskResult, session?: Session): AskResult {
    const target = session ? ` to ${String(session)}` : '';
    this.log.info(`Ask ${ask.id}${target}: ${result.outcome}. ${result.reason ?? ''}`.trim());
    try {
      this.history.record(ask, result, session);
      this.history.trim();
    } catch (error) {
      this.log.error(`Ask ${ask.id} is missing from the recent asks. ${messageOf(error)}`);
    }
    return result;
  }
}
