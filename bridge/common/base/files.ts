import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { codeOf, unlessFailing, unlessMissing } from './errors';
import { isNewFileRefused, overwrite } from './overwrite';

export interface WriteOptions {
  /** Without it, only this user can read the file. */
  readonly mode?: number;
  readonly owner?: { readonly uid: number; readonly gid: number };
  /** Waits for the disk, so that a power cut cannot leave the file empty. */
  readonly flush?: boolean;
  /** Writes in place a file that cannot be replaced: one that is mounted, another user's, or on Windows open. */
  readonly orInPlace?: boolean;
}

/** Whether Windows has refused an operation in the way that it does while another program has the file open. */
export const isInUse = (error: unknown): boolean =>
  path.sep === '\\' && ['EPERM', 'EBUSY', 'EACCES'].includes(String(codeOf(error)));

const PAUSES_IN_USE_MS = [5, 10, 20, 40, 80, 160, 320];

/** Waits for a reader, such as a virus scanner, to let go of the file. */
export function whenFree<T>(operation: () => T): T {
  for (const pause of PAUSES_IN_USE_MS) {
    try {
      return operation();
    } catch (error) {
      if (!isInUse(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return operation();
}

/** A reader sees the old content or the new, never a part. Missing folders are made private. */
export function writeAtomically(
  file: string,
  content: string | Uint8Array,
  { mode, owner, flush, orInPlace }: WriteOptions = {},
): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = path.join(
    path.dirname(file),
    `.${path.basename(file)}.${Math.random().toString(36).slice(2)}.tmp`,
  );
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush });
    // Some shared file systems refuse any chown, also one that changes nothing.
    const made = owner && statSync(draft);
    if (made && (made.uid !== owner.uid || made.gid !== owner.gid)) chownSync(draft, owner.uid, owner.gid);
    if (mode !== undefined) chmodSync(draft, mode);
    whenFree(() => renameSync(draft, file));
  } catch (error) {
    unlessFailing(() => rmSync(draft, { force: true }));
    const isStuck = isInUse(error) || ['EBUSY', 'EPERM'].includes(String(codeOf(error)));
    if (!orInPlace || !isStuck || !existsSync(file)) throw error;
    overwrite(file, content);
  }
}

/** Where a write to `file` lands, also through a link whose target is still to be made. */
export function linkTarget(file: string): string {
  const real = unlessMissing(() => realpathSync.native(file));
  if (real !== undefined) return real;
  const target = unlessMissing(() => readlinkSync(file));
  if (target === undefined) return file;
  return linkTarget(path.resolve(realpathSync.native(path.dirname(file)), target));
}

/** Keeps the file's links, mode and owner, and on a failure its content. A new file is private. */
export function replaceUserFile(file: string, content: string | Uint8Array): void {
  const target = linkTarget(file);
  const old = unlessMissing(() => statSync(target));
  const options = { flush: true, mode: old && old.mode & 0o7777, owner: old, orInPlace: true };
  // A rename would part the file from its other hard links.
  if (old && old.nlink > 1) {
    overwrite(target, content);
    return;
  }
  try {
    writeAtomically(target, content, options);
  } catch (error) {
    if (!old || !isNewFileRefused(error)) throw error;
    overwrite(target, content);
  }
}

const LACKS_OF_ROOM: Readonly<Record<string, string>> = {
  ENOSPC: 'The disk is full. Make room, and try again.',
  EDQUOT: 'Your disk quota is used up. Make room, and try again.',
  EFBIG: 'The system limits the size of files. Raise that limit, and try again.',
};

/** The cause and the remedy, if a write has failed for lack of room. */
export const lackOfRoom = (error: unknown): string | undefined => LACKS_OF_ROOM[String(codeOf(error))];

/** Removes the file. Of several processes that try, one gets true. */
export function takeFile(file: string): boolean {
  const taken = path.join(path.dirname(file), `.${path.basename(file)}.taken-by-${process.pid}`);
  const moved = unlessMissing(() => {
    whenFree(() => renameSync(file, taken));
    return true;
  });
  rmSync(taken, { force: true });
  return moved === true;
}

/** The folder's entries, sorted, without those being written or taken. A missing folder has none. */
export function listFolder(folder: string): string[] {
  return (unlessMissing(() => readdirSync(folder)) ?? []).filter((name) => !name.startsWith('.')).sort();
}

/** Zero for a missing file. */
export const writtenAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const isFolder = (file: string): boolean =>
  statSync(file, { throwIfNoEntry: false })?.isDirectory() === true;

/** A stream's bytes. It stops at the limit and gives undefined, so an endless source ends too. */
export async function readUpTo(
  limit: number,
  chunks: AsyncIterable<Uint8Array> | null,
): Promise<Buffer | undefined> {
  const kept: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

/** The path from `folder` to `file`, which is empty for the folder itself. Undefined if the file is outside. */
export function pathInside(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] === '..' || path.isAbsolute(relative) ? undefined : relative;
}

export const isInside = (folder: string, file: string): boolean => pathInside(folder, file) !== undefined;

/** Resolves links as far as the path exists. */
export function realPathOf(file: string): string {
  const parent = path.dirname(file);
  const resolved = unlessFailing(() => realpathSync.native(file));
  return resolved ?? (parent === file ? file : path.join(realPathOf(parent), path.basename(file)));
}
