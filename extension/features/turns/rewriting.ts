import {
  chmodSync,
  chownSync,
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  type BigIntStats,
} from 'node:fs';
import { accessSync, constants, rmdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { codeOf, unlessFailing } from '../../../bridge/common/base/errors';
import { isInUse, whenFree } from '../../../bridge/common/base/files';
import { overwrite } from '../../../bridge/common/base/overwrite';
import { inSlices } from '../../../bridge/common/base/time';
import { platform } from '../../../bridge/common/platform/system';
import {
  hashOf,
  isSameFile,
  LINK_MODE,
  stampOf,
  statusOf,
  type Blobs,
  type Version,
} from '../../../bridge/common/turns/versions';

/** One file's part in an undo or a redo, by absolute paths. For a rename, `source` and `target` differ. */
export interface Rewrite {
  readonly source: string;
  readonly target: string;
  /** Of `source`, when it was read. */
  readonly stamp: string;
  readonly written: Version;
  /** Where the new content waits until all of them are whole. */
  readonly draft: string;
  /**
   * The editor refuses to save over a file that is newer than what it has read. So a file with unsaved edits,
   * which get the same change, keeps its time.
   */
  readonly keepsTime?: boolean;
}

/** The nearest folder above a path that exists as a folder. */
export function folderAbove(file: string): string {
  const parent = path.dirname(file);
  return statusOf(parent)?.isDirectory() === true || parent === file ? parent : folderAbove(parent);
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(file) : file;
  });
}

/** Whether a file can be put at `target` once those in `leaving` have gone. A link above would lead elsewhere. */
export function isFree(target: string, leaving: ReadonlySet<string>): boolean {
  for (let above = path.dirname(target); above !== path.dirname(above); above = path.dirname(above))
    if (statusOf(above)?.isDirectory() === false) return leaving.has(above);
  return statusOf(target)?.isDirectory() !== true || filesUnder(target).every((file) => leaving.has(file));
}

export function holds(file: string, version: Version): boolean {
  const status = statusOf(file);
  if (!status || status.isDirectory()) return version === null;
  return (
    hashOf(status.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file)) === version?.hash
  );
}

/** On Windows a program can keep a file to itself. */
export function requireUnlocked(file: string): void {
  try {
    closeSync(openSync(file, 'r+'));
  } catch (error) {
    if (codeOf(error) === 'EBUSY') throw inUse(file, error);
  }
}

const inUse = (file: string, cause: unknown): Error =>
  new Error(`${file} cannot be replaced. If another program has it open, close it there and try again.`, {
    cause,
  });

/** Windows replaces no file that is open or read-only. */
function putInPlace(draft: string, target: string): void {
  const old = statusOf(target);
  const isReadOnly = old !== undefined && platform.files.guardsReadOnly === true && (old.mode & 0o200) === 0;
  if (isReadOnly) chmodSync(target, old.mode | 0o200);
  try {
    whenFree(() => renameSync(draft, target));
  } catch (error) {
    if (isReadOnly) chmodSync(target, old.mode);
    throw isInUse(error) ? inUse(target, error) : error;
  }
}

/** A full disk or a folder that cannot be written to shows here, before any file has changed. */
export function writeDraft(blobs: Blobs, { source, written, draft, keepsTime }: Rewrite): void {
  const old = statusOf(source);
  if (old) accessSync(path.dirname(source), constants.W_OK);
  if (!written) return;
  const content = blobs.read(written.hash);
  if (written.mode === LINK_MODE) {
    symlinkSync(content, draft);
    return;
  }
  writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
  // Only root can give a file away, and any other user's new file is theirs already.
  if (old) unlessFailing(() => chownSync(draft, old.uid, old.gid));
  chmodSync(draft, written.mode);
  if (old && keepsTime) utimesSync(draft, old.atime, old.mtime);
}

/** Moves the draft's content, mode and time into the file that is there. */
function pourDraft({ draft, target, keepsTime }: Rewrite): void {
  const [content, { mode, atime, mtime }, old] = [readFileSync(draft), statSync(draft), statSync(target)];
  rmSync(draft);
  const isReadOnly = (old.mode & 0o200) === 0;
  if (isReadOnly) chmodSync(target, old.mode | 0o200);
  try {
    overwrite(target, content);
  } finally {
    if (isReadOnly) chmodSync(target, old.mode);
  }
  if (mode !== old.mode) chmodSync(target, mode);
  if (keepsTime) utimesSync(target, atime, mtime);
}

const staysAFile = ({ source, target, written }: Rewrite): boolean =>
  source === target && written !== null && written.mode !== LINK_MODE && statusOf(target)?.isFile() === true;

/** A file that is mounted cannot be replaced. */
function replaceOrPour(rewrite: Rewrite): void {
  try {
    putInPlace(rewrite.draft, rewrite.target);
  } catch (error) {
    if (codeOf(error) !== 'EBUSY' || !staysAFile(rewrite)) throw error;
    pourDraft(rewrite);
  }
}

/** The same for all the names of one file. */
const inodeOf = ({ dev, ino }: BigIntStats): string => `${dev} ${ino}`;

/** Some disks round a file's time down to the second. */
const TIME_GRAIN_MS = 1000;

export interface TurnStart {
  readonly at: number;
  /** What each of the turn's files held then, by where the file is now. */
  readonly contents: ReadonlyMap<string, Version>;
}

/**
 * For each file that must keep its hard links, the rewrites of its names. One that was last written before the turn,
 * or whose names had or get different contents, was linked by the turn: a write in place would destroy another file.
 */
async function linkedGroups(rewrites: readonly Rewrite[], start: TurnStart): Promise<Rewrite[][]> {
  const groups = new Map<string, Rewrite[]>();
  for await (const rewrite of inSlices(rewrites)) {
    if (!staysAFile(rewrite)) continue;
    const status = statSync(rewrite.target, { bigint: true });
    const key = inodeOf(status);
    if (status.nlink > 1 && status.mtimeMs >= start.at - TIME_GRAIN_MS)
      groups.set(key, [...(groups.get(key) ?? []), rewrite]);
  }
  const earlier = new Map<string, string | undefined>();
  for await (const [file, version] of inSlices(groups.size > 0 ? [...start.contents] : [])) {
    const status = unlessFailing(() => lstatSync(file, { bigint: true }));
    if (!status) continue;
    const key = inodeOf(status);
    if (earlier.has(key) && earlier.get(key) !== version?.hash) groups.delete(key);
    earlier.set(key, version?.hash);
  }
  return [...groups.values()].filter(
    (names) => new Set(names.map(({ written }) => written?.hash)).size === 1,
  );
}

/** Removes the folders above a deleted file that are empty, if they were made after `since`. */
function prune(file: string, since: number): void {
  const folder = path.dirname(file);
  if ((statusOf(folder)?.birthtimeMs ?? 0) < since || readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  prune(folder, since);
}

/** Throws if the file has been written to since it was read. A folder in its place is `isFree`'s to judge. */
export function requireUnchanged({ source, stamp }: Rewrite): void {
  const status = statusOf(source);
  if (status && !status.isDirectory() && stampOf(status) !== stamp)
    throw new Error(`${source} was changed at the same moment. Try again.`);
}

/** A change to one name of a file shows in the stamps of its other names, so all are checked before the first. */
async function checkerOf(rewrites: readonly Rewrite[]): Promise<(rewrite: Rewrite) => void> {
  const byFile = new Map<string, Rewrite[]>();
  const unchecked = new Map<Rewrite, Rewrite[]>();
  for await (const rewrite of inSlices(rewrites)) {
    const status = unlessFailing(() => lstatSync(rewrite.source, { bigint: true }));
    if (!status?.isFile() || status.nlink < 2) continue;
    const key = inodeOf(status);
    const names = byFile.get(key) ?? [];
    names.push(rewrite);
    byFile.set(key, names);
    unchecked.set(rewrite, names);
  }
  return (rewrite) => (unchecked.get(rewrite)?.splice(0) ?? [rewrite]).forEach(requireUnchanged);
}

/** Puts the drafts in place. After a failure, each file holds its old content or its new, whole. */
export async function commitDrafts(rewrites: readonly Rewrite[], start: TurnStart): Promise<void> {
  const linked = await linkedGroups(rewrites, start);
  const check = await checkerOf(rewrites);
  for await (const [first, ...others] of inSlices(linked)) {
    if (!first) continue;
    check(first);
    pourDraft(first);
    for (const { draft } of others) rmSync(draft);
  }
  const poured = new Set(linked.flat());
  const leaving = rewrites.filter(({ written, source, target }) => !written || source !== target);
  for await (const rewrite of inSlices(leaving.filter(({ written }) => !written))) {
    check(rewrite);
    if (statusOf(rewrite.source)?.isDirectory() === false) rmSync(rewrite.source);
  }
  for await (const rewrite of inSlices(rewrites)) {
    const { source, target, written } = rewrite;
    if (!written || poured.has(rewrite)) continue;
    check(rewrite);
    // The old name goes first only where it is in the way. Its content is in the draft and the store.
    if (target.startsWith(source + path.sep) || source.startsWith(target + path.sep))
      rmSync(source, { force: true });
    if (statusOf(target)?.isDirectory() && filesUnder(target).length === 0)
      rmSync(target, { recursive: true });
    mkdirSync(path.dirname(target), { recursive: true });
    replaceOrPour(rewrite);
    // Where case is ignored, a name that differs only by it is the file that has just been written.
    if (statusOf(source)?.isDirectory() === false && !isSameFile(source, target)) rmSync(source);
  }
  for await (const { source } of inSlices(leaving)) unlessFailing(() => prune(source, start.at));
}
