import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { unlessMissing } from './errors';

/** Writes a file that only this user can read. A reader sees the old content or the new, never a part. */
export function writePrivateFile(file: string, content: string | Uint8Array, mode = 0o600): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = path.join(path.dirname(file), `.${path.basename(file)}.${process.pid}.tmp`);
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Removes the file. Of several processes that try, one gets true. */
export function takeFile(file: string): boolean {
  const taken = path.join(path.dirname(file), `.${path.basename(file)}.taken-by-${process.pid}`);
  const moved = unlessMissing(() => {
    renameSync(file, taken);
    return true;
  });
  rmSync(taken, { force: true });
  return moved === true;
}

/** The folder's entries, sorted, without those being written or taken. A missing folder has none. */
export function listFolder(folder: string): string[] {
  return (unlessMissing(() => readdirSync(folder)) ?? []).filter((name) => !name.startsWith('.')).sort();
}
