import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';

/** One tool result, such as an image, can fill the smaller tail by itself. */
const TAIL_BYTES = [256 << 10, 4 << 20];

/**
 * A transcript's last messages, `wanted` or more if its tail has them. Gives none if it is not there yet, or is no
 * file that can be read.
 */
export async function readTranscriptTail<Message>(
  file: string,
  read: (tail: string) => Message[],
  wanted: number,
): Promise<Message[]> {
  if (!path.isAbsolute(file)) return [];
  // A hook names the path, and a plain open of a named pipe would never return.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  if (!handle) return [];
  try {
    const status = await handle.stat();
    let messages: Message[] = [];
    for (const limit of status.isFile() ? TAIL_BYTES : []) {
      const position = Math.max(0, status.size - limit);
      const { buffer, bytesRead } = await handle.read({
        buffer: Buffer.alloc(status.size - position),
        position,
      });
      messages = read(buffer.toString('utf8', 0, bytesRead));
      if (position === 0 || messages.length >= wanted) break;
    }
    return messages;
  } finally {
    await handle.close();
  }
}
