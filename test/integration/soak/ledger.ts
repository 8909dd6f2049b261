import type { AskResult } from '../../../extension/asks/ask';

const QUESTION = /What is question (\d+)\?/g;

export interface Entry {
  readonly question: string;
  readonly code: string;
  /** The terminal that it is meant for. */
  readonly shellPid: number;
  readonly episode?: string;
  /** The product's id, from the moment when a window took the ask. */
  id?: string;
  /** How often it has reached an agent, as a paste or through a channel. */
  arrivals: number;
  /** Set when an agent took it as a prompt with no key of the user's. */
  went?: 'by typing' | 'through a channel';
  /** A menu that the user had just opened took the paste. */
  swallowed?: boolean;
  /** The user chose Send Now for it. */
  isUrged?: boolean;
  /** The last outcome that a window wrote down. */
  recorded?: AskResult['outcome'];
  /** The last that the user was told, or can read in Recent Asks after its window ended. */
  told?: AskResult['outcome'];
  /** The reason in the last record. */
  reason?: string;
  /** Its window ended while it was being sent. */
  interrupted?: boolean;
  /** No window is working on it any more. */
  concluded: boolean;
}

/** What was asked, what the agents read and what the user was told, and every way in which they disagree. */
export class Ledger {
  readonly entries: Entry[] = [];
  readonly faults: string[] = [];
  readonly counts: Record<string, number> = {};

  count(what: string) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  open(shellPid: number, code: string, episode?: string): Entry {
    const question = `What is question ${this.entries.length}?`;
    const entry = { question, code, shellPid, episode, arrivals: 0, concluded: false };
    this.entries.push(entry);
    return entry;
  }

  entriesIn(text: string): Entry[] {
    return [...text.matchAll(QUESTION)].map(([, index]) => this.entries[Number(index)]);
  }

  noteArrival(shellPid: number, text: string) {
    const [entry, ...others] = this.entriesIn(text);
    if (!entry || others.length > 0) {
      this.faults.push(`A message is not one ask: ${JSON.stringify(text.slice(-200))}`);
      return undefined;
    }
    const whole = text.includes(entry.code) || text.includes('The exact text is');
    if (!whole) this.faults.push(`"${entry.question}" arrived without its code.`);
    if (entry.shellPid !== shellPid) this.faults.push(`"${entry.question}" reached the wrong terminal.`);
    if (++entry.arrivals > 1) this.faults.push(`"${entry.question}" arrived twice.`);
    return entry;
  }

  /** Call when the user has had the last word on the ask. */
  checkTold(entry: Entry) {
    const { question, arrivals, swallowed, told, interrupted } = entry;
    const fault = disagreement(arrivals > 0, told, interrupted || swallowed);
    if (fault !== undefined)
      this.faults.push(`"${question}" ${fault}: ${JSON.stringify({ ...entry, code: undefined })}`);
  }

  /** Call when nothing is under way any more. Counts each ask under how it ended. */
  balance() {
    for (const entry of this.entries) {
      const { id, arrivals, went, swallowed, told } = entry;
      if (id === undefined) continue;
      this.checkTold(entry);
      if (went) this.count(`ended: submitted ${went}`);
      else if (arrivals > 0) this.count(swallowed ? 'ended: taken by a menu' : 'ended: left in the box');
      else this.count(`ended: ${told ?? 'lost'}`);
    }
  }
}

function disagreement(arrived: boolean, told: Entry['told'], mayHaveFailed = false) {
  if (told === undefined) return arrived ? 'is on no record' : 'was lost without a word';
  // A window that ends in the middle of a delivery cannot know how far it got.
  if (mayHaveFailed && told === 'failed') return undefined;
  const toldArrived = told === 'submitted' || told === 'typed';
  if (told !== 'held' && arrived === toldArrived) return undefined;
  return `${arrived ? 'arrived' : 'never arrived'}, and the user was told "${told}"`;
}
