import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../../bridge/common/base/errors';
import type { Log } from '../../../bridge/common/base/log';
import { StoredFormat } from '../../../bridge/common/store/stored-files';
import type { Session } from '../../sessions/session';
import type { SessionMonitor } from '../../status/session-monitor';
import type { WrittenSummary } from '../../status/verdict';

const hashFormat = new StoredFormat(1, z.object({ hash: z.optional(z.string()) }));
const hashFile = (session: Session): string => path.join(session.storage, 'summary.json');

export interface Outcome {
  /** Of the excerpt that the model read. It is stored like the line, so a reload costs no request. */
  readonly hash?: string;
  readonly summary?: WrittenSummary;
}

export function settledHashOf(session: Session): string | undefined {
  return hashFormat.read(hashFile(session))?.hash;
}

/** With no summary, the local one shows again. */
export function storeOutcome(
  { session, status }: SessionMonitor,
  { hash, summary }: Outcome,
  log: Log,
): void {
  status.setWrittenSummary(summary);
  try {
    hashFormat.write(hashFile(session), { hash });
  } catch (error) {
    log.error(`The summary of ${String(session)} was not saved. ${messageOf(error)}`);
  }
}
