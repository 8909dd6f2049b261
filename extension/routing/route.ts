import { heirsOf, newcomersTo, type Candidate, type Choice } from './choices';
import { foldersUpFrom, inDifferentWorktrees, inSameRepository, type FolderKey, type Place } from './place';

export interface Situation {
  /** Where the ask comes from. An untitled buffer in an empty window has no place. */
  readonly place?: Place;
  /** The workspace folder that holds the place, if one does. */
  readonly workspaceFolder?: FolderKey;
  readonly candidates: readonly Candidate[];
  readonly choices: readonly Choice[];
}

export type Route =
  | { readonly kind: 'none'; readonly why: string }
  | { readonly kind: 'session'; readonly why: string; readonly candidate: Candidate }
  | {
      readonly kind: 'pick';
      readonly why: string;
      readonly tied: readonly Candidate[];
      readonly folder?: FolderKey;
    };

/** Decides which session gets an ask, or that the user must, and for which folder that pick then holds. */
export function route(situation: Situation): Route {
  const { place, candidates } = situation;
  const [first, second] = candidates;
  if (!first) return { kind: 'none', why: 'there is no session' };
  if (!second && !(place && inDifferentWorktrees(place, first.place))) {
    return { kind: 'session', why: 'it is the only session', candidate: first };
  }
  for (const folder of place ? foldersUpFrom(place) : []) {
    const decided = byChoice(folder, situation) ?? bySessionsIn(folder, situation);
    if (decided) return decided;
  }
  return {
    kind: 'pick',
    why: 'no session works in or above the folder',
    tied: [],
    folder: rootOf(situation),
  };
}

/** The folder for which a pick holds when no tie caused it. */
export function rootOf({ place, workspaceFolder }: Situation): FolderKey | undefined {
  return place?.checkout?.worktree ?? workspaceFolder ?? place?.key;
}

function byChoice(folder: FolderKey, { choices, candidates }: Situation): Route | undefined {
  const choice = choices.find((remembered) => remembered.folder === folder);
  if (!choice) return undefined;
  const heirs = heirsOf(choice, candidates);
  const [heir] = heirs;
  if (!heir) return undefined;
  const tied = heirs.length > 1 ? heirs : [heir, ...newcomersTo(choice, heir, candidates)];
  return tied.length === 1
    ? { kind: 'session', why: `it was chosen for ${folder}`, candidate: heir }
    : { kind: 'pick', why: `a session is new since the choice for ${folder}`, tied, folder };
}

function bySessionsIn(folder: FolderKey, { candidates }: Situation): Route | undefined {
  const tied = candidates.filter(({ place }) => place.key === folder);
  const [candidate] = tied;
  if (!candidate) return undefined;
  return tied.length === 1
    ? { kind: 'session', why: `it works in ${folder}`, candidate }
    : { kind: 'pick', why: `${tied.length} sessions work in ${folder}`, tied, folder };
}

/** The picker's order. The first row is its pre-selection. */
export function rank({ place, candidates, choices }: Situation, favoured: readonly Candidate[]): Candidate[] {
  const latest = choices.at(-1);
  const lastPicked = latest ? heirsOf(latest, candidates) : [];
  const merits = (candidate: Candidate): number[] =>
    [
      favoured.includes(candidate),
      lastPicked.includes(candidate),
      place?.checkout !== undefined && place.checkout.worktree === candidate.place.checkout?.worktree,
      place !== undefined && inSameRepository(place, candidate.place),
      candidate.isActive,
      candidate.lastAskedAt,
    ].map(Number);
  return candidates.toSorted((first, second) => {
    const theirs = merits(first);
    const gaps = merits(second).map((merit, index) => merit - (theirs[index] ?? 0));
    return gaps.find((gap) => gap !== 0) ?? first.id.localeCompare(second.id);
  });
}
