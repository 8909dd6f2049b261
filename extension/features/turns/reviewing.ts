import path from 'node:path';
import type { Turn, TurnFile } from '../../../bridge/common/turns/store';
import type { Merger } from './merging';
import { joinPieces } from './net-change';

/** One file of one turn. */
export interface Entry {
  readonly turn: Turn;
  readonly file: TurnFile;
}

export const fileOf = ({ turn, file }: Entry): string => path.resolve(turn.root, file.path);

/** `turns` are newest first. */
const standingIn = (turns: readonly Turn[]): Entry[] =>
  turns.flatMap((turn) => turn.files.flatMap((file) => (file.undone === 'all' ? [] : { turn, file })));

/** For each file, what one session's turns have changed in it since it was last marked reviewed, newest first. */
export function unreviewedIn(turns: readonly Turn[]): Map<string, Entry[]> {
  const entries = new Map<string, Entry[]>();
  for (const entry of standingIn(turns).filter(({ file }) => !file.reviewed))
    entries.set(fileOf(entry), [...(entries.get(fileOf(entry)) ?? []), entry]);
  return new Map([...entries].sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** Several turns' changes of a file, newest first, as one. */
export async function joinEntries(merger: Merger, entries: readonly Entry[]): Promise<Entry | undefined> {
  const [latest] = entries;
  const pieces = entries.toReversed().map(({ file: { before, after, undone } }) => ({
    before,
    after: Array.isArray(undone) ? merger.without(undone, before, after) : after,
  }));
  if (!latest || entries.length === 1) return latest;
  const { before, after } = await joinPieces(merger, pieces);
  return { turn: latest.turn, file: { path: latest.file.path, before, after } };
}

/** For each file that these turns have changed, their sessions, the latest first. */
export function sessionsByFile(turns: readonly Turn[]): Map<string, Set<string>> {
  const sessions = new Map<string, Set<string>>();
  for (const entry of standingIn(turns))
    sessions.set(fileOf(entry), (sessions.get(fileOf(entry)) ?? new Set<string>()).add(entry.turn.session));
  return sessions;
}

/** The turns that change when files are marked. A mark also holds for the file in the session's earlier turns. */
export function withMarks(
  turns: readonly Turn[],
  isMeant: (file: string) => boolean,
  reviewed: boolean,
): Turn[] {
  return turns.flatMap((turn) => {
    const files = turn.files.map((file) =>
      isMeant(fileOf({ turn, file })) && (file.reviewed ?? false) !== reviewed ? { ...file, reviewed } : file,
    );
    return files.some((file, index) => file !== turn.files[index]) ? { ...turn, files } : [];
  });
}
