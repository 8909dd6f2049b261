import path from 'node:path';
import { platform } from '../platform/system';
import { CHANNEL_SOCKET_NAME } from '../store/folders';
import { MAX_SOCKET_PATH_BYTES } from './endpoints';

/**
 * A session's channel is HTTP over a socket, which is all that code inside every agent can speak. The window
 * listens, and the agent's end posts JSON. A prompt is first offered and then taken, so that the window can
 * withdraw one from an end that has stalled.
 */
export const CHANNEL_ROUTES = {
  /** `{}`, answered with `{ offer }` once there is a prompt, or with `{}` after WAIT_MS. */
  wait: '/wait',
  /** `{ offer }`, answered once with `{ text }`. After that, or a withdrawal, with `{}`. */
  take: '/take',
  /** `{ offer, refusal? }`. A refusal promises that the agent does not have the prompt. */
  receipt: '/receipt',
} as const;

export const WAIT_MS = 30_000;
/** After this, an agent's end gives up on a window that has stalled, and dials again. */
export const POST_TIMEOUT_MS = WAIT_MS + 10_000;
/** How long `channel --post` goes on waiting for an offer. */
export const RELAYED_WAIT_MS = 8 * 60_000;
/** An agent's end may refuse a larger answer after the prompt has been counted as collected. */
export const MAX_ANSWER_BYTES = 3 * 1024 * 1024;

/** On a named pipe, each end proves itself in this header. `channel-pipe.ts` says how. */
export const SECRET_HEADER = 'channel-secret';

/**
 * Undefined where a session can have no channel. The socket is in the session's folder, since an agent's end
 * cannot check who owns a shared one. Where sockets are named pipes, the file holds a `PipeAddress`.
 */
export function channelSocket(sessionFolder: string): string | undefined {
  const file = path.join(sessionFolder, CHANNEL_SOCKET_NAME);
  const canListen = platform.pipePrefix !== undefined || Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES;
  return canListen ? file : undefined;
}
