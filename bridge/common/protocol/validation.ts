import type * as z from 'zod/mini';
import { MAX_MESSAGE_BYTES, MAX_MESSAGE_DEPTH } from '../base/constants';

export class InvalidMessage extends Error {}

/** Gives the value as the schema reads it, or throws an InvalidMessage that names the first bad fields. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues
    .slice(0, 3)
    .map(({ path, code }) => `${path.join('.') || 'all'}: ${code}`);
  throw new InvalidMessage(`Invalid ${what} (${fields.join(', ')}).`);
}

const MAX_HEADER_BYTES = 256;
const HEADER_END = '\r\n\r\n';

/** Follows the frames in a byte stream, and throws before an oversized or malformed one is buffered. */
export class FrameGuard {
  private header = '';
  private bodyBytesLeft = 0;

  inspect(chunk: Buffer): void {
    let offset = 0;
    while (offset < chunk.length) {
      if (this.bodyBytesLeft > 0) {
        const taken = Math.min(this.bodyBytesLeft, chunk.length - offset);
        this.bodyBytesLeft -= taken;
        offset += taken;
      } else {
        offset += this.readHeader(chunk.toString('latin1', offset, offset + MAX_HEADER_BYTES));
      }
    }
  }

  /** Gives the number of characters that belong to the header. */
  private readHeader(text: string): number {
    const before = this.header.length;
    this.header += text;
    const end = this.header.indexOf(HEADER_END);
    if (!'content-length:'.startsWith(this.header.slice(0, 15).toLowerCase())) {
      throw new Error('A message must begin with a Content-Length header.');
    }
    if (end < 0) {
      if (this.header.length > MAX_HEADER_BYTES) throw new Error('A message header is too long.');
      return text.length;
    }
    const header = this.header.slice(0, end);
    const length = Number(/^content-length: *(\d+)(?:\r\ncontent-type:[ -~]*)?$/i.exec(header)?.[1]);
    if (!(length > 0)) throw new Error('Content-Length must be a positive number.');
    if (length > MAX_MESSAGE_BYTES) {
      throw new Error(`A message of ${length} bytes is over the limit of ${MAX_MESSAGE_BYTES}.`);
    }
    this.header = '';
    this.bodyBytesLeft = length;
    return end + HEADER_END.length - before;
  }
}

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Throws for JSON so deep that walking or printing it could overflow the stack. */
export function checkDepth(json: Uint8Array): void {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const byte = json[index];
    if (byte === QUOTE) inString = !inString;
    else if (inString) index += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_ARRAY || byte === OPEN_OBJECT) && ++depth > MAX_MESSAGE_DEPTH) {
      throw new Error(`A message is nested deeper than ${MAX_MESSAGE_DEPTH} levels.`);
    }
  }
}
