import os from 'node:os';
import path from 'node:path';
import { DATA_FOLDER_VARIABLE } from '../base/constants';
import { writtenAt } from '../base/files';
import {
  findAlive,
  UNKNOWN_START,
  type ProcessIdentity,
  type ProcessInfo,
  type ProcessTable,
} from '../platform/processes';
import { platform } from '../platform/system';

export function dataFolder(): string {
  return process.env[DATA_FOLDER_VARIABLE] ?? path.join(os.homedir(), '.socratic-shell');
}

export function launcherPath(folder = dataFolder()): string {
  return path.join(folder, 'bin', platform.launcher.fileName);
}

export const SESSION_ID = /^(\d+)-(\d+)$/;

export function sessionIdOf({ pid, startTime }: ProcessIdentity): string {
  return `${pid}-${startTime}`;
}

export function identityOf(sessionId: string): ProcessIdentity | undefined {
  const [, pid, startTime] = SESSION_ID.exec(sessionId) ?? [];
  return startTime === undefined ? undefined : { pid: Number(pid), startTime };
}

/** `seenAt` is a time at which the process was running, for an id that has no start time. */
export async function isRunning(
  table: ProcessTable,
  id: string | undefined,
  seenAt?: number,
): Promise<boolean> {
  const identity = identityOf(id ?? '');
  return identity !== undefined && (await findAlive(table, identity, seenAt)) !== undefined;
}

/**
 * Holds one folder per live session, with all that must outlive a reload. It is on disk because a session
 * may have no bridge, or get a new one. The name carries the version of the layout.
 */
export function sessionsFolder(dataFolder: string): string {
  return path.join(dataFolder, 'sessions-v1');
}

export function sessionFolder(dataFolder: string, sessionId: string): string {
  return path.join(sessionsFolder(dataFolder), sessionId);
}

/** The socket in a session's folder. The name carries the version of the channel's routes. */
export const CHANNEL_SOCKET_NAME = 'channel-v1';

/** Says which window serves a session. Every session's folder has one, written while its agent ran. */
export const ownerFile = (storage: string): string => path.join(storage, 'owner.json');

/**
 * The id of the session whose outermost process this is. Earlier releases named a session on Windows `<PID>-0`.
 * Such a one keeps that id until it ends, and with it all that is stored under it.
 */
export function sessionIdFor(dataFolder: string, root: ProcessInfo): string {
  if (root.startedAt === undefined) return sessionIdOf(root);
  const bareId = sessionIdOf({ pid: root.pid, startTime: UNKNOWN_START });
  return writtenAt(ownerFile(sessionFolder(dataFolder, bareId))) > root.startedAt
    ? bareId
    : sessionIdOf(root);
}
