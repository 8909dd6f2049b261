import { access, constants, readFile, readlink, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf } from '../../base/errors';
import { writeAtomically } from '../../base/files';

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

/** The system's code for a failed call, or else its message. */
export function reasonOf(error: unknown): string {
  const code = codeOf(error);
  return typeof code === 'string' ? code : messageOf(error);
}

async function unlessMissing<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export async function exists(path: string): Promise<boolean> {
  return (await unlessMissing(stat(path))) !== undefined;
}

/** The file's text with any byte order mark, or undefined if there is no file. */
export async function readText(file: string): Promise<string | undefined> {
  const bytes = await unlessMissing(readFile(file)).catch((error: unknown) => {
    throw new SetupError(file, `${file} cannot be read (${reasonOf(error)}).`);
  });
  const text = bytes?.toString('utf8');
  if (bytes && text !== undefined && (text.includes('\0') || !bytes.equals(Buffer.from(text))))
    throw new SetupError(file, `${file} is not UTF-8 text. Save it as UTF-8, then try again.`);
  return text;
}

/** An atomic write would replace a read-only file, which someone made so on purpose. */
export async function checkWritable(file: string): Promise<void> {
  const found = await unlessMissing(stat(file));
  if (!found) return;
  const allowed = await access(file, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (!allowed || (found.mode & 0o222) === 0)
    throw new SetupError(file, `${file} is read-only. Make it writable, then try again.`);
}

/** Where a write to `file` lands, also through a link whose target is still to be made. */
export async function linkTarget(file: string): Promise<string> {
  const real = await unlessMissing(realpath(file));
  if (real !== undefined) return real;
  const target = await unlessMissing(readlink(file));
  return target === undefined ? file : linkTarget(resolve(await realpath(dirname(file)), target));
}

/** The folders that writing `file` will make, innermost first. */
export async function missingFolders(file: string): Promise<string[]> {
  const folder = dirname(file);
  return folder === file || (await exists(folder)) ? [] : [folder, ...(await missingFolders(folder))];
}

/** Replaces a file in one step, and keeps its links, mode and owner. A new file is private. */
export async function replaceUserFile(file: string, text: string): Promise<void> {
  const target = await linkTarget(file);
  const old = await unlessMissing(stat(target));
  // A rename would part the file from its other hard links.
  if (old && old.nlink > 1) return writeFile(target, text);
  writeAtomically(target, text, { flush: true, mode: old && old.mode & 0o7777, owner: old });
}
