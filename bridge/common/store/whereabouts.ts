/** Whether a stored session is over, when its PID may be of another container that shares the home. */
import { existsSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { writtenAt } from '../base/files';
import type { ProcessTable } from '../platform/processes';
import { platform } from '../platform/system';
import { CHANNEL_SOCKET_NAME, isRunning, sessionFolder } from './folders';
import { isOtherNamespace, type Machine } from './machine';

/** Whether a window listens in the session's folder. A socket answers across containers, where a PID does not. */
export function isServed(storage: string): Promise<boolean> {
  const file = path.join(storage, CHANNEL_SOCKET_NAME);
  if (platform.pipePrefix !== undefined || !existsSync(file)) return Promise.resolve(false);
  return new Promise((resolve) => {
    const socket = net.connect(file);
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/**
 * For a record of this machine. A container that is started again gets a new namespace of PIDs, and its earlier
 * sessions are over. They differ from those of a container beside it in that nothing has touched them since.
 */
export async function isOver(
  table: ProcessTable,
  dataFolder: string,
  session: Machine & { readonly id: string },
  seenAt?: number,
): Promise<boolean> {
  const storage = sessionFolder(dataFolder, session.id);
  if (!isOtherNamespace(session)) return !(await isRunning(table, session.id, seenAt));
  const startedAt = platform.machineId?.()?.namespace?.startedAt ?? 0;
  return writtenAt(storage) < startedAt && !(await isServed(storage));
}
