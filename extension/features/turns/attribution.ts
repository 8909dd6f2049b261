import { isInside } from '../../../bridge/common/base/files';
import { namesFile } from '../../../bridge/common/turns/commands';
import type { Change } from '../../../bridge/common/turns/compare';
import type { OpenStep, Step } from '../../../bridge/common/turns/steps';
import { isSameVersion, type Version } from '../../../bridge/common/turns/versions';

/** A file's time lags behind the clock by up to a tick of the kernel's. */
const TICK_MS = 20;

/** One change of a file that was the agent's, or may have been. */
export interface Piece {
  readonly before: Version;
  readonly after: Version;
  readonly unsure?: boolean;
}

/** A step that spans a change of the file, and so may have made it. */
interface Suspect {
  readonly owner: string;
  readonly isOwn?: boolean;
  readonly isAimed?: boolean;
  readonly unsure?: boolean;
  readonly startedAt: number;
  /** Infinity for a step that is still open. */
  readonly endedAt: number;
}

interface Claim {
  readonly step: Step;
  readonly change: Change;
}

/** What the file was seen to hold at one end of a step. */
interface Sighting {
  readonly claim: Claim;
  readonly at: number;
  readonly version: Version;
  readonly changedAt?: number;
}

/**
 * A save, an edit tool or a command that writes to the file by name outranks a command that happened to be running. Of
 * several such the innermost made the change, since the outer ones were waiting, as at a dialog.
 */
function narrow(suspects: readonly Suspect[]): readonly Suspect[] {
  const aimed = suspects.filter(({ isAimed }) => isAimed);
  const best = aimed.toSorted((one, other) => one.startedAt - other.startedAt).at(-1);
  if (!best || best.endedAt === Infinity) return suspects;
  const isRival = ({ isAimed, startedAt, endedAt }: Suspect): boolean =>
    endedAt < best.endedAt && (isAimed === true || startedAt > best.startedAt);
  return [best, ...suspects.filter(isRival)];
}

function suspectIn(step: OpenStep, file: string, changedBy: number): Suspect[] {
  const { owner, kind, root, targets = [], entries, startedAt, looseFrom = Infinity } = step;
  const isEdited = entries?.some(({ path }) => path === file) === true;
  const covers = isEdited || (root !== undefined && isInside(root, file));
  if (!covers || changedBy + TICK_MS < (kind === 'turn' ? looseFrom : startedAt)) return [];
  return [{ owner, startedAt, endedAt: Infinity, isAimed: isEdited || namesFile(targets, file) }];
}

/** Tells one turn's changes from those of the user and of other agents, also within one file. */
export class Attribution {
  private readonly claims = new Map<string, Claim[]>();
  private readonly doubts: readonly Step[];

  constructor(
    private readonly owner: string,
    private readonly own: readonly Step[],
    others: readonly Step[],
    /** Other sessions' steps that have not ended. */
    private readonly open: readonly OpenStep[],
  ) {
    const steps = [...own, ...others].sort((one, other) => one.startedAt - other.startedAt);
    for (const step of steps)
      for (const change of step.changes)
        this.claims.set(change.file, [...(this.claims.get(change.file) ?? []), { step, change }]);
    this.doubts = steps.filter(({ doubt }) => doubt && (doubt.session ?? owner) === owner);
  }

  /** Those that the turn's own steps saw change. */
  files(): string[] {
    return [...new Set(this.own.flatMap(({ changes }) => changes.map(({ file }) => file)))];
  }

  /** Oldest first. */
  piecesOf(file: string): Piece[] {
    const sightings = (this.claims.get(file) ?? []).flatMap((claim): Sighting[] => [
      { claim, at: claim.step.startedAt, version: claim.change.before },
      { claim, at: claim.step.endedAt, version: claim.change.after, changedAt: claim.change.changedAt },
    ]);
    sightings.sort((one, other) => one.at - other.at);
    const spanning = new Set<Claim>();
    return sightings.flatMap((from, index) => {
      if (!spanning.delete(from.claim)) spanning.add(from.claim);
      const to = sightings[index + 1];
      return to && !isSameVersion(from.version, to.version) ? this.judge(file, from, to, [...spanning]) : [];
    });
  }

  private judge(file: string, from: Sighting, to: Sighting, spanning: readonly Claim[]): Piece[] {
    const changedBy = to.changedAt ?? to.at;
    const closed = spanning
      .filter(({ step }) => changedBy + TICK_MS >= (step.looseFrom ?? 0))
      .map(({ step, change }) => ({
        ...step,
        isAimed: change.isAimed,
        unsure: step.unsure === true || change.unsure,
        isOwn: this.own.includes(step),
      }));
    const suspects = narrow([...closed, ...this.open.flatMap((step) => suspectIn(step, file, changedBy))]);
    const own = suspects.filter(({ isOwn }) => isOwn);
    if (own.length === 0) return [];
    const isAimed = own.some((suspect) => suspect.isAimed);
    const unsure =
      suspects.some(({ owner }) => owner !== this.owner) ||
      own.every((suspect) => suspect.unsure) ||
      this.doubts.some((step) => castsDoubt(step, { file, from, to, isAimed }));
    return [{ before: from.version, after: to.version, unsure }];
  }
}

function castsDoubt(
  { doubt, startedAt, endedAt }: Step,
  { file, from, to, isAimed }: { file: string; from: Sighting; to: Sighting; isAimed: boolean },
): boolean {
  if (endedAt < from.at || startedAt > to.at) return false;
  if (doubt?.under) return doubt.under.some((folder) => isInside(folder, file));
  if (to.changedAt === undefined) return !isAimed;
  const isInItsTime = to.changedAt + TICK_MS >= startedAt && to.changedAt <= endedAt;
  // While the agent's own dialog was open, not even the call that it was about can have made a change.
  return isInItsTime && (!isAimed || doubt?.session !== undefined);
}
