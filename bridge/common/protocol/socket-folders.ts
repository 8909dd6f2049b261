import { lstatSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf } from '../base/errors';
import { platform } from '../platform/system';
import { dataFolder } from '../store/folders';

/** Where windows listen. Tests pass their own; the product uses systemLocations(). */
export interface SocketLocations {
  /** In order of preference. */
  readonly folders: readonly string[];
  /** Set where sockets are named pipes. The folders then hold each pipe's secret under the socket's name. */
  readonly pipePrefix?: string;
}

export function systemLocations(): SocketLocations {
  return {
    folders: [...platform.sharedSocketFolders, path.join(dataFolder(), 'run')],
    pipePrefix: platform.pipePrefix,
  };
}

export interface FolderFault {
  /** Words that follow the folder's name. */
  readonly problem: string;
  readonly isMissing?: true;
}

/** Why sockets in this folder cannot be trusted, or undefined if they can. */
export function faultOfFolder(folder: string, uid = platform.userId): FolderFault | undefined {
  try {
    const status = lstatSync(folder, { throwIfNoEntry: false });
    if (!status) return { problem: 'does not exist', isMissing: true };
    if (status.isSymbolicLink()) return { problem: 'is a link' };
    if (!status.isDirectory()) return { problem: 'is not a folder' };
    if (uid === undefined) return undefined;
    if (status.uid !== uid) return { problem: `belongs to user ${status.uid}` };
    const mode = status.mode & 0o777;
    return mode === 0o700 ? undefined : { problem: `has mode 0${mode.toString(8)}, not 0700` };
  } catch (error) {
    return { problem: `cannot be read (${messageOf(error)})` };
  }
}

export function trustedFolders({ folders }: SocketLocations): string[] {
  return folders.filter((folder) => faultOfFolder(folder) === undefined);
}

/** Gives the first folder that can be trusted, creating it if need be. */
export function prepareSocketFolder({ folders }: SocketLocations): { folder: string; passedOver: string[] } {
  const passedOver: string[] = [];
  for (const folder of folders) {
    const fault = create(folder) ?? faultOfFolder(folder)?.problem;
    if (fault === undefined) return { folder, passedOver };
    passedOver.push(`${folder} ${fault}`);
  }
  throw new Error(
    `No socket folder can be used: ${passedOver.join('; ')}. Remove one, to have it made anew.`,
  );
}

function create(folder: string): string | undefined {
  if (!faultOfFolder(folder)?.isMissing) return undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return undefined;
  } catch (error) {
    return `cannot be created (${String(codeOf(error))})`;
  }
}
