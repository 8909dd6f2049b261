import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../base/errors';
import { askGit, fieldsOf, readGit, withoutFilters } from '../base/git';
import { secretNamesBy } from '../base/secret-files';
import { inSlices } from '../base/time';
import { StoredFormat } from '../store/formats';
import type { Recording } from './recording';
import type { TurnStore } from './store';
import { hashOf, MAX_FILE_BYTES, omissionSchema, stampOf, statusOf, versionSchema } from './versions';
import type { Blobs, Omission } from './versions';

/** Some file systems keep times in steps of 2 s, so a later write in that step could leave the stamp as it is. */
export const STAMP_STEP_MS = 2000;
/** One checkpoint takes no more of the store than this. */
const SHARE_OF_STORE = 1 / 4;

/** One path at one moment. It has a `version`, or says `why` not. */
export const entrySchema = z.object({
  path: z.string(),
  stamp: z.string(),
  changedAt: z.optional(z.number()),
  version: z.optional(versionSchema),
  why: z.optional(omissionSchema),
});
export type Entry = z.infer<typeof entrySchema>;

const checkpointSchema = z.object({
  root: z.string(),
  at: z.number(),
  /** Absent before the first commit. */
  commit: z.optional(z.string()),
  /** What differs from that commit, and what git does not look into. A folder's path ends with a slash. */
  entries: z.array(entrySchema),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;
export const checkpointFormat = new StoredFormat(1, checkpointSchema);

/** The root of the worktree around a folder whose links are resolved. */
export function worktreeAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return folder === path.dirname(folder) ? undefined : worktreeAround(path.dirname(folder));
}

/** Keeps files as they are now, within the room that one checkpoint has. */
export class Keeper {
  private room: number;

  constructor(
    readonly blobs: Blobs,
    maxBytes: number,
    readonly isSecret: (file: string) => boolean = () => false,
  ) {
    this.room = maxBytes * SHARE_OF_STORE;
  }

  static for(store: TurnStore, { maxBytes, secrets }: Recording): Keeper {
    return new Keeper(store.blobs, maxBytes, secretNamesBy(secrets));
  }

  hasRoomFor(size: number): boolean {
    if (size > Math.min(MAX_FILE_BYTES, this.room)) return false;
    this.room -= size;
    return true;
  }

  /** `known` is taken as it is, if the file still has its stamp. */
  look(root: string, name: string, known?: Entry): Entry {
    const file = path.resolve(root, name);
    const status = unlessFailing(() => statusOf(file) ?? null);
    const seen = { path: name, stamp: stampOf(status ?? undefined), changedAt: status?.ctimeMs };
    if (this.isSecret(file)) return { ...seen, why: 'secret' };
    if (status === undefined) return { ...seen, why: 'unreadable' };
    if (!status) return { ...seen, version: null };
    if (status.isDirectory() && existsSync(path.join(file, '.git'))) return { ...seen, why: 'nested' };
    if (!this.hasRoomFor(status.size)) return { ...seen, why: 'tooLarge' };
    if (known?.version && known.stamp === seen.stamp && this.blobs.has(known.version.hash)) return known;
    if (status.isFile() && !isReadable(file)) return { ...seen, why: 'unreadable' };
    return { ...seen, version: this.blobs.keep(file, status) };
  }
}

const isReadable = (file: string): boolean =>
  unlessFailing(() => (accessSync(file, constants.R_OK), true)) ?? false;

export function omitted(root: string, name: string, why: Omission): Entry {
  return { path: name, stamp: stampOf(unlessFailing(() => statusOf(path.join(root, name)))), why };
}

function submodulesOf(root: string): string[] {
  const list = unlessFailing(() => readFileSync(path.join(root, '.gitmodules'), 'utf8')) ?? '';
  return [...list.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)].map(([, name]) => `${name ?? ''}/`);
}

async function listDifferences(root: string): Promise<string[]> {
  const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  // To look inside a submodule, git would run with that submodule's own filters.
  const args = ['status', ...options, '--ignore-submodules=all'];
  return fieldsOf(await readGit(root, args, { settings: await withoutFilters(root) }));
}

/** Writes nothing to the repository. Only files that have changed since the worktree's last checkpoint are read. */
export async function takeCheckpoint(store: TurnStore, root: string, keeper: Keeper): Promise<Checkpoint> {
  const at = Date.now();
  const [lines, head] = await Promise.all([
    listDifferences(root),
    askGit(root, ['rev-parse', '--quiet', '--verify', 'HEAD']),
  ]);
  const latestFile = path.join(store.folder, 'latest', `${hashOf(root).slice(0, 16)}.json`);
  const latest = checkpointFormat.read(latestFile);
  const settledBy = (latest?.at ?? 0) - STAMP_STEP_MS;
  const settled = latest?.entries.filter(({ changedAt = Infinity }) => changedAt < settledBy);
  const known = new Map(settled?.map((entry) => [entry.path, entry]));

  const entries = new Map(submodulesOf(root).map((name) => [name, omitted(root, name, 'nested')]));
  for await (const line of inSlices(lines)) {
    const name = line.slice(3);
    // After `git rm --cached`, a file is listed both as deleted and as untracked or ignored.
    if (entries.has(name)) continue;
    if (line.startsWith('!!')) entries.set(name, omitted(root, name, 'ignored'));
    else if (name.endsWith('/')) entries.set(name, omitted(root, name, 'nested'));
    else entries.set(name, keeper.look(root, name, known.get(name)));
  }
  const commit = head.exitCode === 0 ? head.stdout.toString().trim() : undefined;
  const checkpoint = { root, at, commit, entries: [...entries.values()] };
  checkpointFormat.write(latestFile, checkpoint);
  return checkpoint;
}
