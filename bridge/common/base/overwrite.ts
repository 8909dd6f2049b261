import { closeSync, fsyncSync, ftruncateSync, openSync, readFileSync, rmSync } from 'node:fs';
import { writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { codeOf, messageOf, unlessFailing } from './errors';

/** Whether a folder has refused a new file, which says nothing about writing to one that it has. */
export const isNewFileRefused = (error: unknown): boolean =>
  ['EACCES', 'EPERM', 'EROFS', 'ENAMETOOLONG'].includes(String(codeOf(error)));

function writeAt(descriptor: number, position: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;)
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  fsyncSync(descriptor);
}

/** Gives whether the file has its old content again. */
function restore(file: string, descriptor: number, old: Buffer): boolean {
  const isWhole = (): boolean => unlessFailing(() => readFileSync(file).equals(old)) === true;
  unlessFailing(() => ftruncateSync(descriptor, old.length));
  // This may stop where the failed write did, and by then has mended all that it had changed.
  if (!isWhole()) unlessFailing(() => writeAt(descriptor, 0, old));
  return isWhole();
}

/** Gives the copy's path: beside the file, or where that cannot be, among the temporary files. */
function keepCopy(file: string, old: Buffer): string {
  const name = `socratic-shell-${Math.random().toString(36).slice(2, 8)}.bak`;
  const write = (copy: string): string => {
    try {
      writeFileSync(copy, old, { mode: 0o600, flag: 'wx', flush: true });
      return copy;
    } catch (error) {
      unlessFailing(() => rmSync(copy, { force: true }));
      throw error;
    }
  };
  try {
    return write(`${file}.${name}`);
  } catch (error) {
    if (!isNewFileRefused(error)) throw error;
    return write(path.join(tmpdir(), name));
  }
}

/**
 * Writes a file in place, for one that a rename must not or cannot replace. After a failure it has its old content.
 * A copy of that is kept meanwhile, and stays if this process is cut off or the disk takes nothing back.
 */
export function overwrite(file: string, content: string | Uint8Array): void {
  const [old, wanted] = [readFileSync(file), Buffer.from(content)];
  const descriptor = openSync(file, 'r+');
  let copy: string | undefined;
  const removeCopy = () => unlessFailing(() => copy && rmSync(copy, { force: true }));
  try {
    copy = keepCopy(file, old);
    // Claiming the room first makes most disks fail before an old byte has changed. Spaces keep settings valid.
    writeAt(descriptor, old.length, Buffer.alloc(Math.max(0, wanted.length - old.length), ' '));
    writeAt(descriptor, 0, wanted);
    ftruncateSync(descriptor, wanted.length);
    fsyncSync(descriptor);
  } catch (error) {
    if (copy && !restore(file, descriptor, old)) {
      const remedy = `Its former content is in ${copy}: copy that over it.`;
      throw new Error(`Only a part was written (${messageOf(error)}). ${remedy}`, { cause: error });
    }
    removeCopy();
    throw error;
  } finally {
    closeSync(descriptor);
  }
  removeCopy();
}
