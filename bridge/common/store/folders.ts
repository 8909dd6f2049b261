import os from 'node:os';
import path from 'node:path';
import { DATA_FOLDER_VARIABLE } from '../base/constants';
import { findAlive, type ProcessIdentity, type ProcessTable } from '../platform/processes';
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

export async function isRunning(table: ProcessTable, id: string | undefined): Promise<boolean> {
  const identity = identityOf(id ?? '');
  return identity !== undefined && (await findAlive(table, identity)) !== undefined;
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
