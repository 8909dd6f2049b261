import { createHash } from 'node:crypto';

/** A repeatable stream of choices. Each actor has its own, so that timing does not change what it draws. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number) {
    return createHash('sha256').update(`${this.seed} ${this.draws++}`).digest().readUInt32BE() % limit;
  }

  chance(percent: number) {
    return this.below(100) < percent;
  }

  /** Every name as often as its weight says, in a random order. Unlike dice, a deck leaves nothing out. */
  deck<Name extends string>(weights: Record<Name, number>): Name[] {
    return Object.entries<number>(weights)
      .flatMap(([name, weight]) => Array<Name>(weight).fill(name as Name))
      .map((name) => ({ name, place: this.below(2 ** 31) }))
      .sort((first, second) => first.place - second.place)
      .map(({ name }) => name);
  }
}
