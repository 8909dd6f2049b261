import * as z from 'zod/mini';
import { foldersUpFrom, inDifferentWorktrees, inSameRepository, type FolderKey, type Place } from './place';

/** A session, as routing sees it. */
export interface Candidate {
  readonly id: string;
  readonly agent: string;
  readonly place: Place;
  readonly isActive: boolean;
  readonly lastAskedAt: number;
}

/** Enough of a session to know it again, or its successor after a restart. `folder` is a FolderKey. */
const knownSession = z.object({ id: z.string(), agent: z.string(), folder: z.string() });
type KnownSession = z.infer<typeof knownSession>;

export const choiceSchema = z.object({
  folder: z.string(),
  chosen: knownSession,
  /** The sessions that the user passed over. Any other that turns up beside them reopens the question. */
  passedOver: z.array(knownSession),
});
export type Choice = z.infer<typeof choiceSchema>;

const known = ({ id, agent, place }: Candidate): KnownSession => ({ id, agent, folder: place.key });

const succeeds = (candidate: Candidate, session: KnownSession): boolean =>
  candidate.agent === session.agent && candidate.place.key === session.folder;

/** Gives the choices with this one last, where it is also the workspace's pre-selection. */
export function withChoice(
  choices: readonly Choice[],
  folder: FolderKey,
  chosen: Candidate,
  candidates: readonly Candidate[],
): Choice[] {
  const passedOver = candidates.filter(({ id }) => id !== chosen.id).map(known);
  return [
    ...choices.filter((choice) => choice.folder !== folder),
    { folder, chosen: known(chosen), passedOver },
  ];
}

/** Gives the choices with `successor` in the place of `old`, whether that was chosen or passed over. */
export function withSuccessor(
  choices: readonly Choice[],
  old: Candidate,
  successor: Candidate,
  candidates: readonly Candidate[],
): Choice[] {
  const others = candidates.filter(({ id }) => id !== old.id && id !== successor.id);
  const before = [old, ...others];
  return choices.map((choice) => {
    if (choice.chosen.id === successor.id) return choice;
    const passedOver = choice.passedOver.filter(({ id }) => id !== old.id && id !== successor.id);
    const [heir, rival] = heirsOf(choice, before);
    if (heir === old && !rival) return { ...choice, chosen: known(successor), passedOver };
    const undecided =
      heir !== undefined && (rival !== undefined || newcomersTo(choice, heir, before).includes(old));
    return undecided ? choice : { ...choice, passedOver: [...passedOver, known(successor)] };
  });
}

/** The sessions that the choice may mean today: the same one, else those that could be its restart. */
export function heirsOf({ chosen, passedOver }: Choice, candidates: readonly Candidate[]): Candidate[] {
  const same = candidates.find(({ id }) => id === chosen.id);
  if (!same) {
    return candidates.filter(
      (heir) => succeeds(heir, chosen) && !passedOver.some(({ id }) => id === heir.id),
    );
  }
  // A session that has left the folder it was chosen in, or gone into a nested worktree, has left the choice.
  const { key, checkout } = same.place;
  return key.startsWith(chosen.folder) && chosen.folder.startsWith(checkout?.worktree ?? '') ? [same] : [];
}

/** The sessions in the choice's folder, or its heir's, that the user has not yet had to decide about. */
export function newcomersTo(choice: Choice, heir: Candidate, candidates: readonly Candidate[]): Candidate[] {
  const departed = choice.passedOver.filter(({ id }) => !candidates.some((candidate) => candidate.id === id));
  return candidates.filter((candidate) => {
    const beside = candidate.place.key === choice.folder || candidate.place.key === heir.place.key;
    if (candidate === heir || !beside || choice.passedOver.some(({ id }) => id === candidate.id))
      return false;
    const predecessor = departed.findIndex((session) => succeeds(candidate, session));
    if (predecessor >= 0) departed.splice(predecessor, 1);
    return predecessor < 0;
  });
}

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
  const why = 'no session works in or above the folder';
  return { kind: 'pick', why, tied: [], folder: rootOf(situation) };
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
