import path from 'node:path';
import * as z from 'zod/mini';
import { StoredFormat } from '../../../bridge/common/store/formats';
import type { Session } from '../../sessions/session';

type Stored = Pick<Session, 'storage'>;

const retiredFormat = new StoredFormat(1, z.object({ successor: z.string() }));
const fileOf = ({ storage }: Stored): string => path.join(storage, 'retired.json');

/** Routing looks at every session for each ask, and only the window that has a session marks it. */
const successors = new WeakMap<Stored, string | undefined>();

/** The mark is in the session's storage, so it lasts exactly as long as the agent does. */
export function markRetired(session: Stored, successor: string): void {
  retiredFormat.write(fileOf(session), { successor });
  successors.set(session, successor);
}

/** The name of the agent that has replaced this one, if one has. */
export function successorOf(session: Stored): string | undefined {
  if (!successors.has(session)) successors.set(session, retiredFormat.read(fileOf(session))?.successor);
  return successors.get(session);
}
