import path from 'node:path';
import { pathInside } from '../../../bridge/common/base/files';
import type { TurnFile } from '../../../bridge/common/turns/store';
import { isSameVersion } from '../../../bridge/common/turns/versions';
import type { Piece } from './attribution';
import { CONFLICT, type Merger } from './merging';

/** As a turn names a file. */
export const nameIn = (root: string, file: string): string =>
  pathInside(root, file)?.split(path.sep).join('/') ?? file;

/**
 * The pieces as one change, which holds nothing that others did between them. Where that cannot be taken
 * out, it holds that too and is unsure.
 */
export async function joinPieces(merger: Merger, pieces: readonly Piece[]): Promise<Piece> {
  const after = pieces.at(-1)?.after ?? null;
  let before = after;
  for (const piece of pieces.toReversed()) {
    const earlier = await merger
      .apply(before, piece.after, piece.before)
      .catch((): typeof CONFLICT => CONFLICT);
    if (earlier === CONFLICT) return { before: pieces[0]?.before ?? null, after, unsure: true };
    before = earlier;
  }
  return { before, after, unsure: pieces.some(({ unsure }) => unsure) || undefined };
}

/** A file counts as renamed if it first held just what a deleted one last did. */
export async function netChanges(
  merger: Merger,
  piecesByName: ReadonlyMap<string, readonly Piece[]>,
): Promise<TurnFile[]> {
  const files = new Map<string, TurnFile>();
  const deletedWith = new Map<string | undefined, string[]>();
  for (const [name, pieces] of piecesByName) {
    const net = await joinPieces(merger, pieces);
    if (isSameVersion(net.before, net.after)) continue;
    files.set(name, { path: name, ...net });
    const lastHeld = pieces.at(-1)?.before?.hash;
    if (!net.after) deletedWith.set(lastHeld, [...(deletedWith.get(lastHeld) ?? []), name]);
  }
  for (const added of [...files.values()].filter(({ before }) => !before)) {
    const twins = deletedWith.get(piecesByName.get(added.path)?.[0]?.after?.hash) ?? [];
    const namesake = twins.findIndex((name) => path.basename(name) === path.basename(added.path));
    const old = files.get(twins.splice(Math.max(0, namesake), 1)[0] ?? '');
    if (!old) continue;
    files.delete(old.path);
    files.set(added.path, {
      ...added,
      renamedFrom: old.path,
      before: old.before,
      unsure: added.unsure ?? old.unsure,
    });
  }
  return [...files.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
}
