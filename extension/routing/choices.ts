import type { FolderKey, Place } from './place';

/** A session, as routing sees it. */
export interface Candidate {
  readonly id: string;
  readonly agent: string;
  readonly place: Place;
  readonly isActive: boolean;
  readonly lastAskedAt: number;
}

/** Enough of a session to know it again, or its successor after a restart. */
export interface KnownSession {
  readonly id: string;
  readonly agent: string;
  readonly folder: FolderKey;
}

export interface Choice {
  readonly folder: FolderKey;
  readonly chosen: KnownSession;
  /** The sessions that the user passed over. Any other that turns up beside them reopens the question. */
  readonly passedOver: readonly KnownSession[];
}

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
