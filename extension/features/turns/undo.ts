import { rmSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { inSlices } from '../../../bridge/common/base/time';
import { newStepId, Steps, USER } from '../../../bridge/common/turns/steps';
import type { Move, Turn, TurnFile, Undone } from '../../../bridge/common/turns/store';
import {
  isSameFile,
  isSameVersion,
  MAX_FILE_BYTES,
  stampOf,
  statusOf,
  type Version,
} from '../../../bridge/common/turns/versions';
import { CONFLICT, Merger } from './merging';
import type { Shelf } from './recorder';
import {
  commitDrafts,
  folderAbove,
  holds,
  isFree,
  requireUnchanged,
  requireUnlocked,
  writeDraft,
  type Rewrite,
} from './rewriting';

/** How much of one of a turn's files is to be undone from now on. No hunks is a redo of the whole. */
export interface Wish {
  readonly path: string;
  readonly undone: Undone;
}

export interface TextChange {
  readonly file: string;
  readonly from: string;
  readonly to: string;
}

/** The editor's open documents. Their line ends are all line feeds here. */
export interface Documents {
  /** Undefined for a file with no unsaved edits. */
  unsavedText(file: string): string | undefined;
  /** The content as the editor would read it from that file. */
  decode(file: string, version: Version): Promise<string>;
  /** Makes all the changes, or none if a document no longer has its `from`. They stay unsaved. */
  change(changes: readonly TextChange[]): Promise<boolean>;
}

export interface Conflict {
  readonly file: string;
  /** The file with the undo or redo made wherever it can be, and winning where it conflicts. */
  readonly proposal: Version;
}

export type Moved = { readonly paths: readonly string[] } | { readonly conflicts: readonly Conflict[] };

interface Planned extends Move, Omit<Rewrite, keyof Move> {
  readonly text?: TextChange;
}

export const undoneOf = ({ undone }: TurnFile): Undone => undone ?? [];

export function placeOf({ root }: Turn, file: TurnFile, undone = undoneOf(file)): string {
  return path.resolve(root, (undone === 'all' ? file.renamedFrom : undefined) ?? file.path);
}

function withMoves(turn: Turn, moves: readonly Move[]): Turn {
  const byPath = new Map(moves.map((move) => [move.path, move]));
  const files = turn.files.map((file) => {
    const move = byPath.get(file.path);
    if (!move) return file;
    const { to, replaced, written } = move;
    return {
      ...file,
      undone: to.length > 0 ? to : undefined,
      lastMove: { from: undoneOf(file), replaced, written },
    };
  });
  return { ...turn, files, moving: undefined };
}

/** Undoes and redoes what turns changed, by merging into the files as they are now. Make one call at a time. */
export class Undoer {
  private readonly merger: Merger;

  constructor(
    private readonly shelf: Shelf,
    private readonly documents: Documents,
  ) {
    this.merger = new Merger(shelf.store.blobs);
  }

  /** On a conflict nothing changes. If it throws, the turn says which files have. */
  async move(given: Turn, wishes: readonly Wish[]): Promise<Moved> {
    const turn = this.settle(given);
    const startedAt = Date.now();
    const files = new Map(turn.files.map((file) => [file.path, file]));
    const [moves, conflicts]: [Planned[], Conflict[]] = [[], []];
    for await (const { path: name, undone } of inSlices(wishes)) {
      const file = files.get(name);
      if (!file || isDeepStrictEqual(undoneOf(file), undone)) continue;
      const planned = await this.plan(turn, file, undone);
      if ('proposal' in planned) conflicts.push(planned);
      else moves.push(planned);
    }
    const leaving = new Set(
      moves.flatMap(({ source, target, written }) => (!written || source !== target ? source : [])),
    );
    for await (const { target, written } of inSlices(moves))
      if (!isFree(target, leaving) && (written || statusOf(target)?.isDirectory() === false))
        conflicts.push({ file: target, proposal: written });
    if (conflicts.length > 0) return { conflicts };

    await this.carryOut(turn, moves);
    // To an agent that is in a turn meanwhile, these are the user's changes.
    const changes = moves.flatMap(({ source, target, replaced, written }) =>
      source === target
        ? { file: target, before: replaced, after: written, isAimed: true }
        : [
            { file: source, before: replaced, after: null, isAimed: true },
            { file: target, before: null, after: written, isAimed: true },
          ],
    );
    const steps = new Steps(this.shelf.store);
    if (steps.opened().length > 0)
      steps.add({ id: newStepId(), owner: USER, startedAt, endedAt: Date.now(), changes, leftOut: [] });
    return { paths: moves.map((move) => move.path) };
  }

  /** After a crash or a fault in the middle, finds from the files how far the last undo or redo got. */
  settle(turn: Turn): Turn {
    if (!turn.moving) return turn;
    for (const { draft } of turn.moving) rmSync(draft, { force: true });
    const done = turn.moving.filter(({ path: name, to, replaced, written }) => {
      const file = turn.files.find((each) => each.path === name);
      if (!file) return false;
      const [source, target] = [placeOf(turn, file), placeOf(turn, file, to)];
      return (
        holds(target, written) && (source === target ? written?.hash !== replaced?.hash : holds(source, null))
      );
    });
    const settled = withMoves(turn, done);
    this.shelf.save(settled);
    return settled;
  }

  private async carryOut(turn: Turn, moves: readonly Planned[]): Promise<void> {
    const { shelf } = this;
    const rewrites = moves.filter(
      (move) => move.source !== move.target || !isSameVersion(move.replaced, move.written),
    );
    const moving = moves.map(({ path: name, to, replaced, written, draft }) => ({
      path: name,
      to,
      replaced,
      written,
      draft,
    }));
    const latest = (): Turn => shelf.store.read(turn.id) ?? turn;
    shelf.store.write({ ...latest(), moving }, { flush: true });
    try {
      for await (const rewrite of inSlices(rewrites)) writeDraft(shelf.store.blobs, rewrite);
      for await (const move of inSlices(moves)) requireUnchanged(move);
      const texts = moves.flatMap(({ text }) => text ?? []);
      if (texts.length > 0 && !(await this.documents.change(texts)))
        throw new Error('A file was edited at the same moment. Try again.');
      const contents = new Map(turn.files.map((file) => [placeOf(turn, file), file.before]));
      await commitDrafts(rewrites, { at: turn.startedAt, contents });
    } catch (error) {
      this.settle({ ...latest(), moving });
      throw error;
    }
    shelf.save(withMoves(latest(), moving));
  }

  private versionAt({ before, after }: TurnFile, undone: Undone): Version {
    return undone === 'all' ? before : this.merger.without(undone, before, after);
  }

  private async plan(turn: Turn, file: TurnFile, to: Undone): Promise<Planned | Conflict> {
    const { merger, documents } = this;
    const { blobs } = this.shelf.store;
    const [source, target] = [placeOf(turn, file), placeOf(turn, file, to)];
    const [old, wanted] = [this.versionAt(file, undoneOf(file)), this.versionAt(file, to)];
    const status = statusOf(source);
    if ((status?.size ?? 0) > MAX_FILE_BYTES) return { file: source, proposal: wanted };
    if (status?.isFile()) requireUnlocked(source);
    const replaced = blobs.keep(source, status, { flush: true });
    const conflict = async (at = source): Promise<Conflict> => {
      const proposal = await merger.apply(replaced, old, wanted, true);
      return { file: at, proposal: proposal === CONFLICT ? wanted : proposal };
    };

    const { lastMove } = file;
    const takesBack =
      lastMove && isDeepStrictEqual(lastMove.from, to) && isSameVersion(lastMove.written, replaced);
    const written = takesBack ? lastMove.replaced : await merger.apply(replaced, old, wanted);
    if (written === CONFLICT) return conflict();
    const occupant = source === target ? undefined : statusOf(target);
    if (occupant && !isSameFile(source, target) && !holds(target, null) && !holds(target, written))
      return conflict(target);

    const draft = path.join(folderAbove(target), `.socratic-shell-${newStepId()}.tmp`);
    const planned = { path: file.path, to, replaced, written, source, target, draft, stamp: stampOf(status) };
    const unsaved = documents.unsavedText(source);
    if (unsaved === undefined || !replaced) return planned;
    if (!written || source !== target) return conflict();
    const asVersion = (text: string): Version => ({ hash: blobs.put(Buffer.from(text)), mode: 0 });
    const [from, next] = await Promise.all([
      documents.decode(source, replaced),
      documents.decode(source, written),
    ]);
    const merged = await merger.apply(asVersion(unsaved), asVersion(from), asVersion(next));
    if (merged === CONFLICT || !merged) return conflict();
    return {
      ...planned,
      keepsTime: true,
      text: { file: source, from: unsaved, to: blobs.read(merged.hash).toString() },
    };
  }
}
