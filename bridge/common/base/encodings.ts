export interface Encoding {
  /** Its label for `TextDecoder`. */
  readonly name: string;
  readonly lineFeed: Buffer;
}

const UTF_8: Encoding = { name: 'UTF-8', lineFeed: Buffer.of(0x0a) };
const BY_MARK: Readonly<Record<string, Encoding>> = {
  fffe: { name: 'UTF-16LE', lineFeed: Buffer.of(0x0a, 0) },
  feff: { name: 'UTF-16BE', lineFeed: Buffer.of(0, 0x0a) },
};

/** UTF-8, unless the text starts with the byte order mark of UTF-16. */
export const encodingOf = (start: Buffer): Encoding => BY_MARK[start.toString('hex', 0, 2)] ?? UTF_8;
