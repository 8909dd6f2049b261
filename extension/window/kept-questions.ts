import { createHash } from 'node:crypto';
import path from 'node:path';
import { redactSecrets } from '../../bridge/common/base/secrets';
import { isDelivered, type Ask, type Excerpt, type Outcome, type Subject } from '../asks/ask';

const MAX_KEPT = 20;

/** An excerpt with a checksum in place of its text, which can have a megabyte. */
interface Place extends Pick<Excerpt, 'source' | 'lines' | 'note'> {
  readonly checksum?: string;
}

interface Kept {
  readonly askId: string;
  readonly question: string;
  readonly places: readonly Place[];
  /** An agent has it, or will get it. It is offered again only if that fails. */
  isUnderWay: boolean;
}

const placesOf = ({ excerpts }: Subject): Place[] =>
  excerpts.map(({ source, lines, note, text }) => ({
    ...{ source, lines, note },
    checksum: text && createHash('sha256').update(text).digest('hex'),
  }));

/** A second selection is seldom exactly the first, and the code may have been edited or moved in between. */
function isSamePlace(one: Place, other: Place): boolean {
  if (one.source !== other.source) return false;
  if (one.checksum !== undefined && one.checksum === other.checksum) return true;
  if (!one.lines || !other.lines)
    return path.isAbsolute(one.source) && one.lines === other.lines && one.note === other.note;
  const [first, second] = [one.lines, other.lines];
  const shared = Math.min(first.to, second.to) - Math.max(first.from, second.from) + 1;
  return shared * 2 > Math.max(first.to - first.from, second.to - second.from) + 1;
}

function isSameSubject(one: readonly Place[], other: readonly Place[]): boolean {
  const most = Math.max(one.length, other.length);
  const shared = one.filter((place) => other.some((each) => isSamePlace(place, each)));
  return most === 0 || shared.length * 2 > most;
}

/** An ask that is sent again has another id, and may have lost its secrets or gained a list of comments. */
function repeats(ask: Ask, { question, places }: Kept): boolean {
  return (
    [question, redactSecrets(question)].some((words) => `${ask.question}\n`.startsWith(`${words}\n`)) &&
    placesOf(ask).every((place) => places.some((each) => isSamePlace(place, each)))
  );
}

/** The questions that reached nobody, each for the next ask about the same thing. They stay in memory. */
export class KeptQuestions {
  private kept: Kept[] = [];

  about(subject: Subject): string | undefined {
    const places = placesOf(subject);
    return this.kept.findLast((each) => !each.isUnderWay && isSameSubject(each.places, places))?.question;
  }

  keep(ask: Ask): void {
    const { id: askId, question, origin } = ask;
    if (origin !== 'editor' || question.trim() === '') return;
    this.kept = [...this.kept, { askId, question, places: placesOf(ask), isUnderWay: false }].slice(
      -MAX_KEPT,
    );
  }

  forget(subject: Subject): void {
    const places = placesOf(subject);
    this.kept = this.kept.filter((each) => each.isUnderWay || !isSameSubject(each.places, places));
  }

  /** Call it with each outcome of each ask. */
  follow(ask: Ask, outcome: Outcome): void {
    const hasGone = outcome === 'held' || isDelivered(outcome);
    for (const each of this.kept) {
      if (each.askId === ask.id && outcome === 'failed') each.isUnderWay = false;
      else if (hasGone && (each.askId === ask.id || repeats(ask, each))) each.isUnderWay = true;
    }
    if (outcome === 'submitted') this.kept = this.kept.filter(({ askId }) => askId !== ask.id);
  }

  clear(): void {
    this.kept = [];
  }
}
