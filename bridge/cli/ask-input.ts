import { once } from 'node:events';
import { createReadStream, existsSync, fstatSync, statSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { MAX_SELECTION_BYTES } from '../common/base/constants';
import { encodingOf, type Encoding } from '../common/base/encodings';
import { messageOf, unlessFailing } from '../common/base/errors';
import { readUpTo } from '../common/base/files';
import { standardInput } from '../common/base/standard-input';
import { withDeadline } from '../common/base/time';
import type { AskedFile } from '../common/protocol/agent-messages';
import { UsageError } from './subcommand';

const SOCKET_PATIENCE_MS = 3000;
/** The limit holds for the text in UTF-8. In UTF-16 it takes up to twice the room, and its mark. */
const MAX_READ_BYTES = 2 * MAX_SELECTION_BYTES + 2;

function textOf(bytes: Buffer, { name }: Encoding, what: string): string {
  const text = unlessFailing(() => new TextDecoder(name, { fatal: true }).decode(bytes));
  if (text === undefined) {
    throw new UsageError(
      `${what} is not valid ${name}: it is binary, cut within a character, or in another encoding such as Windows-1252 or Shift-JIS. Nothing was sent. Convert it to UTF-8, as with \`iconv -f WINDOWS-1252 -t UTF-8\`.`,
    );
  }
  if (text.includes('\0')) {
    throw new UsageError(
      `${what} holds a NUL byte: it is binary, UTF-32, or UTF-16 without a byte order mark. Nothing was sent. If it is text, convert it to UTF-8.`,
    );
  }
  return text;
}

/** `known` is for bytes from the middle of a file, whose mark is not among them. */
async function readText(
  chunks: AsyncIterable<Buffer>,
  what: string,
  remedy: string,
  known?: Encoding,
): Promise<string> {
  const bytes = await readUpTo(MAX_READ_BYTES, chunks);
  const text = bytes && textOf(bytes, known ?? encodingOf(bytes), what);
  if (text === undefined || Buffer.byteLength(text) > MAX_SELECTION_BYTES)
    throw new UsageError(`${what} is past the limit of 1 MiB. ${remedy}`);
  return text;
}

/** A program that starts this one often gives it a socket that it neither writes to nor closes. */
async function isIdleSocket(): Promise<boolean> {
  if (!fstatSync(0).isSocket()) return false;
  const heard = once(standardInput(), 'readable').then(() => false);
  return withDeadline(heard, SOCKET_PATIENCE_MS, () => true);
}

/** What is piped in, if anything is. A terminal is never read. */
export async function readPipedInput(): Promise<string | undefined> {
  if (process.stdin.isTTY) return undefined;
  if (await isIdleSocket()) {
    standardInput().destroy();
    console.error(
      `socratic-shell: nothing came on stdin within ${SOCKET_PATIENCE_MS} ms, so it is left out.`,
    );
    return undefined;
  }
  const text = await readText(standardInput(), 'The input', 'Send its end, as with `| tail -n 200`.');
  return text === '' ? undefined : text;
}

/** In UTF-16, the halves of two characters can look like a line feed. */
function indexOfLineFeed(chunk: Buffer, start: number, lineFeed: Buffer): number {
  let index = chunk.indexOf(lineFeed, start);
  while (index > 0 && index % lineFeed.length !== 0) index = chunk.indexOf(lineFeed, index + 1);
  return index;
}

/**
 * Gives the bytes of these lines, so that a bad byte elsewhere in the file does not stop the ask. It sets
 * `seen.lastLine` to the last line that it has come to.
 */
async function* linesOf(
  file: string,
  { lineFeed }: Encoding,
  { from, to }: { from: number; to: number },
  seen: { lastLine: number },
): AsyncIterable<Buffer> {
  let line = 1;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const index = indexOfLineFeed(chunk, start, lineFeed);
      const end = index < 0 ? chunk.length : index + lineFeed.length;
      seen.lastLine = line;
      if (line >= from) yield chunk.subarray(start, end);
      if (index >= 0 && ++line > to) return;
      start = end;
    }
  }
}

/** Reads the value of --file: `path`, `path:line` or `path:from-to`. A range ends with its file. */
export async function readAskedFile(argument: string, folder: string): Promise<AskedFile> {
  const range = existsSync(path.resolve(folder, argument)) ? null : /^(.+):(\d+)(?:-(\d+))?$/s.exec(argument);
  const [, name = argument, first, last = first] = range ?? [];
  const file = path.resolve(folder, name);
  try {
    const status = statSync(file, { throwIfNoEntry: false });
    if (!status || name === '') throw new UsageError(`There is no file ${JSON.stringify(name)}.`);
    if (!range) return { path: file };
    if (!status.isFile()) throw new UsageError(`${name} is not a file, so it has no lines.`);
    const [from, to] = [Number(first), Number(last)];
    if (from < 1 || to < from) throw new UsageError(`${argument} is no range. Lines count up from 1.`);
    const seen = { lastLine: 0 };
    const encoding = encodingOf(await buffer(createReadStream(file, { end: 1 })));
    const lines = linesOf(file, encoding, { from, to }, seen);
    const text = await readText(lines, argument, 'Name fewer lines, or the file alone.', encoding);
    if (seen.lastLine < from) throw new UsageError(`${name} has no line ${from}: it has ${seen.lastLine}.`);
    return { path: file, part: { from, to: seen.lastLine, text } };
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`${name} cannot be read. ${messageOf(error)}`);
  }
}
