import { isUtf8 } from 'node:buffer';
import { accessSync, existsSync, statSync } from 'node:fs';
import { constants, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, messageOf, unlessFailing, unlessMissing } from '../../base/errors';
import { isInUse, lackOfRoom } from '../../base/files';
import { listOf } from '../../base/text';

/** A fault that the user can put right. Its message names the file and the remedy. */
export class SetupError extends Error {
  constructor(
    readonly file: string,
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** Connect cannot write what the user can still add, as where a tool such as Nix manages the settings. */
export class ReadOnlyError extends SetupError {
  /** Each file's path, and what it lacks in that file's own syntax. It holds none of the user's settings. */
  readonly instructions: string;

  constructor(additions: readonly { readonly path: string; readonly text: string }[]) {
    const paths = additions.map(({ path }) => path);
    super(
      paths[0] ?? '',
      `${listOf(paths, 2)} ${paths.length === 1 ? 'is' : 'are'} read-only, so this agent's settings were left alone.`,
    );
    this.instructions = [
      'Add these entries wherever the files are made, beside those that they have. Then connect again for the rest.',
      ...additions.map(({ path, text }) => `In ${path}:\n\n${text.trimEnd()}`),
    ].join('\n\n');
  }
}

/** The system's code for a failed call, or else its message. */
export function reasonOf(error: unknown): string {
  const code = codeOf(error);
  return typeof code === 'string' ? code : messageOf(error);
}

function remedyFor(error: unknown): string | undefined {
  if (isInUse(error)) return 'If another program has it open, close that and try again.';
  if (codeOf(error) === 'EACCES') return "Check its permissions and its folder's, and try again.";
  return lackOfRoom(error);
}

export function failedOn(file: string, deed: 'read' | 'written', error: unknown): SetupError {
  const sentences = [`${file} cannot be ${deed} (${reasonOf(error)}).`, remedyFor(error) ?? []];
  return new SetupError(file, sentences.flat().join(' '));
}

/** Undefined if there is no file. */
export function readBytes(file: string): Promise<Buffer | undefined> {
  return readFile(file).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw failedOn(file, 'read', error);
  });
}

/** The text keeps any byte order mark. */
export function textOf(file: string, bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new SetupError(file, `${file} is not UTF-8 text. Save it as UTF-8, then try again.`);
}

export const isSameContent = (one: Uint8Array | undefined, other: Uint8Array | undefined): boolean =>
  one && other ? Buffer.compare(one, other) === 0 : one === other;

/** An atomic write would replace a read-only file, which someone made so on purpose. A new file goes by its folder. */
export function isWritable(file: string): boolean {
  const found = unlessMissing(() => statSync(file));
  if (!found) return dirname(file) === file || isWritable(dirname(file));
  const allowed = unlessFailing(() => {
    accessSync(file, constants.W_OK);
    return true;
  });
  return allowed === true && (found.mode & 0o222) !== 0;
}

export function checkWritable(file: string): void {
  if (!isWritable(file))
    throw new SetupError(file, `${file} is read-only. Make it writable, then try again.`);
}

/** The folders that writing `file` will make, innermost first. */
export function missingFolders(file: string): string[] {
  const folder = dirname(file);
  return folder === file || existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}
