import { closeSync, lstatSync, openSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { codeOf } from '../base/errors';
import { listFolder } from '../base/files';
import { isPidInUse } from '../platform/processes';
import { platform } from '../platform/system';
import { trustedFolders, type SocketLocations } from './socket-folders';

export const MAX_SOCKET_PATH_BYTES = 102;
/** A socket's file exists a moment before it accepts, so a young one with a live PID is not stale. */
const STARTING_GRACE_MS = 2000;

/** One window's socket. */
export interface Endpoint {
  readonly file: string;
  /** The extension host's PID. It may not be visible from here. */
  readonly pid: number;
  readonly pipePrefix?: string;
}

export function endpointIn(folder: string, pid: number, { pipePrefix }: SocketLocations): Endpoint {
  return { file: path.join(folder, `vscode-${pid}.sock`), pid, pipePrefix };
}

export function listEndpoints(locations: SocketLocations): Endpoint[] {
  return trustedFolders(locations).flatMap((folder) =>
    listFolder(folder).flatMap((name) => {
      const pid = /^vscode-([1-9]\d{0,9})\.sock$/.exec(name)?.[1];
      return pid === undefined ? [] : endpointIn(folder, Number(pid), locations);
    }),
  );
}

export interface Address {
  readonly path: string;
  /** What a greeting must carry. Only named pipes have one, since anyone can list and open them. */
  readonly secret?: string;
  /** Call once, when `path` is no longer needed. */
  release(): void;
}

export function addressOf({ file, pipePrefix }: Endpoint): Address {
  const release = (): void => undefined;
  if (pipePrefix !== undefined) {
    // The name is random too, so that another user cannot take it first.
    const [name = '', secret = ''] = readFileSync(file, 'utf8').split(' ');
    return { path: `${pipePrefix}${name}-${path.basename(file)}`, secret, release };
  }
  if (Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES) return { path: file, release };
  if (!platform.pathOfDescriptor) {
    throw new Error(
      `${file} is longer than the ${MAX_SOCKET_PATH_BYTES} bytes that a socket's path may have.`,
    );
  }
  const folder = openSync(path.dirname(file), 'r');
  return {
    path: `${platform.pathOfDescriptor(folder)}/${path.basename(file)}`,
    release: () => closeSync(folder),
  };
}

/** Connects to a window. If nobody listens, the stale file is removed and the promise rejects. */
export async function dial(endpoint: Endpoint): Promise<{ socket: net.Socket; secret?: string }> {
  const address = addressOf(endpoint);
  try {
    // Any user can take the name of a dead window's pipe. Windows hides no PID, so the check is exact there.
    if (endpoint.pipePrefix !== undefined && !isPidInUse(endpoint.pid)) {
      throw Object.assign(new Error(`The window with PID ${endpoint.pid} has ended.`), { code: 'ENOENT' });
    }
    const socket = net.connect(address.path);
    await new Promise((resolve, reject) => socket.once('connect', resolve).once('error', reject));
    return { socket, secret: address.secret };
  } catch (error) {
    if (isAbandoned(error)) removeIfStale(endpoint);
    throw error;
  } finally {
    address.release();
  }
}

/** Whether dial() failed because no window is behind the socket. */
export function isAbandoned(error: unknown): boolean {
  return ['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(String(codeOf(error)));
}

function removeIfStale({ file, pid }: Endpoint): void {
  const status = lstatSync(file, { throwIfNoEntry: false });
  if (!status || status.isDirectory()) return;
  if (!isPidInUse(pid) || Date.now() - status.mtimeMs > STARTING_GRACE_MS) rmSync(file, { force: true });
}
