import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../base/errors';
import { fieldsOf, readGit } from '../base/git';
import { inSlices } from '../base/time';
import { omitted, STAMP_STEP_MS, type Checkpoint, type Entry, type Keeper } from './checkpoint';
import { committedVersions } from './committed';
import { gapSchema } from './store';
import { isSameVersion, omissionSchema, statusOf, versionSchema } from './versions';

/** More than these are what a switch of branches or an unpacked archive changes. */
export const MAX_CHANGED_FILES = 2000;

const changeSchema = z.object({
  /** Absolute. */
  file: z.string(),
  before: versionSchema,
  after: versionSchema,
  changedAt: z.optional(z.number()),
  /** The tool call or the save was for this very file. */
  isAimed: z.optional(z.boolean()),
  /** The file is older than the step, so an undo could delete what is kept nowhere else. */
  unsure: z.optional(z.boolean()),
});
export type Change = z.infer<typeof changeSchema>;

export const findingsSchema = z.object({
  changes: z.array(changeSchema),
  leftOut: z.array(z.object({ file: z.string(), why: omissionSchema })),
  gap: z.optional(gapSchema),
});
export type Findings = z.infer<typeof findingsSchema>;

/** What differs between two looks at each path, which are named from `root`. */
export function findingsIn(root: string, since: number, pairs: Iterable<readonly [Entry, Entry]>): Findings {
  const findings: Findings = { changes: [], leftOut: [] };
  for (const [old, now] of pairs) {
    const file = path.resolve(root, now.path);
    // The files of a folder that is renamed keep their times.
    const changedAt = (now.changedAt ?? 0) >= since ? now.changedAt : undefined;
    if (old.version === undefined || now.version === undefined) {
      const why = old.why ?? now.why;
      if (why && old.stamp !== now.stamp) findings.leftOut.push({ file, why });
    } else if (!isSameVersion(old.version, now.version))
      findings.changes.push({ file, before: old.version, after: now.version, changedAt });
  }
  return findings;
}

async function committedBetween(
  { root, commit: old }: Checkpoint,
  { commit }: Checkpoint,
): Promise<string[]> {
  const commits = [old, commit].filter((id) => id !== undefined);
  if (old === commit) return [];
  const command = commits.length === 2 ? ['diff-tree', '--no-renames'] : ['ls-tree'];
  return fieldsOf(await readGit(root, [...command, '-r', '-z', '--name-only', ...commits]));
}

/** What changed from one checkpoint to another that has just been taken, commits included. */
export async function compare(before: Checkpoint, after: Checkpoint, keeper: Keeper): Promise<Findings> {
  const { root } = after;
  const byPath = ({ entries }: Checkpoint) => new Map(entries.map((entry) => [entry.path, entry]));
  const [olds, nows] = [byPath(before), byPath(after)];
  const unseenFolderOf = (name: string): Entry | undefined =>
    [...name.matchAll(/\//g)].map(({ index }) => olds.get(name.slice(0, index + 1))).find(Boolean);

  const pairs: (readonly [Entry, Entry])[] = [];
  const wereClean = new Map<string, Entry>();
  const names = new Set([...olds.keys(), ...nows.keys(), ...(await committedBetween(before, after))]);
  let isCut = false;
  for await (const name of inSlices(names)) {
    const [old, listed] = [olds.get(name), nows.get(name)];
    // What an ignored folder held is not known, also once it is ignored no more.
    if (!old && unseenFolderOf(name)) continue;
    if (old?.why) pairs.push([old, listed ?? omitted(root, name, old.why)]);
    else if (old)
      pairs.push([old, listed && listed.why !== 'ignored' ? listed : keeper.look(root, name, old)]);
    else if (wereClean.size === MAX_CHANGED_FILES) isCut = true;
    else {
      const now = listed ?? keeper.look(root, name);
      if (now.why) pairs.push([{ path: name, stamp: 'clean', why: now.why }, now]);
      else wereClean.set(name, now);
    }
  }

  const versions = new Map([...wereClean].map(([name, { version }]) => [name, version]));
  const committed = before.commit && (await committedVersions(root, before.commit, versions, keeper));
  const sparse = new Set(await absentByDesign(after, [...wereClean.values()], nows));
  for (const [name, now] of wereClean) {
    const old = (committed ? committed.get(name) : undefined) ?? { version: null };
    if (!sparse.has(name)) pairs.push([{ path: name, stamp: 'clean', ...old }, now]);
  }
  const { changes, leftOut } = findingsIn(root, before.at, pairs);
  return {
    changes: await markInherited(changes, before.at),
    leftOut,
    gap: isCut ? { kind: 'tooMany' } : undefined,
  };
}

/** Finds the files that git had not shown, or that were moved in from a place that is not kept. */
async function markInherited(changes: readonly Change[], since: number): Promise<Change[]> {
  const deleted = new Set(changes.flatMap(({ before, after }) => (after ? [] : before?.hash)));
  const marked = [];
  for await (const change of inSlices(changes)) {
    const { file, before, after } = change;
    const status = after && !deleted.has(after.hash) ? unlessFailing(() => statusOf(file)) : undefined;
    // A file system that keeps no time of birth gives 0.
    const time = (before ? status?.ctimeMs : status?.birthtimeMs) ?? 0;
    marked.push(time > 0 && time < since - STAMP_STEP_MS ? { ...change, unsure: true } : change);
  }
  return marked;
}

/** The files that a sparse checkout leaves off the disk. They have not been deleted. */
async function absentByDesign(
  { root }: Checkpoint,
  entries: readonly Entry[],
  listed: ReadonlyMap<string, Entry>,
): Promise<string[]> {
  if (!entries.some(({ path: name, version }) => version === null && !listed.has(name))) return [];
  const tagged = fieldsOf(await readGit(root, ['ls-files', '-z', '-t']));
  return tagged.flatMap((line) => (line.startsWith('S ') ? line.slice(2) : []));
}
