import { setTimeout as delay } from 'node:timers/promises';
import { PATIENCE_MS } from '../../support/integration/terminal';
import { waitFor } from '../../support/wait';
import type { AskingWindow } from './asking-window';
import type { Desk } from './desk';
import type { Entry, Ledger } from './ledger';
import type { Random } from './random';

/** How long the user waits for a held ask to go by itself. Nothing fails if it takes longer. */
const RELEASE_PATIENCE_MS = 2500;

export const EPISODES = {
  plain: 22,
  withAttachment: 1,
  overDraft: 2,
  duringTurn: 3,
  duringDialog: 3,
  whenDone: 3,
  cancelled: 1,
  dialogAfterPaste: 3,
  suspendedBefore: 2,
  suspendedAfterPaste: 2,
  killedBefore: 1,
  killedAfterPaste: 1,
  killedWhileHeld: 1,
};
export type Episode = keyof typeof EPISODES;

/**
 * Plays episodes at one desk, each from an idle agent back to an idle agent. No product can see what changes
 * between its last check and its write. So an agent is disturbed only while no delivery to it can be under way,
 * or while its window is halted just after a paste.
 */
export class User {
  constructor(
    private readonly window: AskingWindow,
    readonly desk: Desk,
    private readonly ledger: Ledger,
    private readonly random: Random,
  ) {}

  async play(episode: Episode) {
    await this.episodes[episode]();
    await this.desk.tidy();
  }

  /** Only a new agent has a screen that a reloaded window can watch, and so gets Enter. */
  async restartAgent() {
    await this.desk.kill();
    await this.desk.tidy();
  }

  private readonly episodes: Record<Episode, () => Promise<unknown>> = {
    plain: () => this.ask(),
    withAttachment: () => this.ask({ lines: 600 }),
    overDraft: async () => {
      await this.desk.typeDraft();
      await this.ask();
    },
    duringTurn: async () => {
      await this.beginTurn();
      await this.ask();
    },
    duringDialog: async () => {
      await this.beginTurn();
      await this.desk.openDialog(this.random.chance(50));
      const held = await this.ask();
      await this.seeOff([held]);
    },
    whenDone: async () => {
      await this.beginTurn();
      await this.seeOff([await this.ask({ whenDone: true }), await this.ask({ whenDone: true })]);
    },
    cancelled: async () => {
      await this.beginTurn();
      await this.finish(await this.ask({ whenDone: true }), 'cancelHeld');
    },
    dialogAfterPaste: () => {
      const hasMenu = this.random.chance(50);
      return this.ask({ afterPaste: () => this.desk.openDialog(hasMenu) });
    },
    suspendedBefore: () => this.ask({ beforeSending: () => this.desk.suspend() }),
    suspendedAfterPaste: () => this.ask({ afterPaste: () => this.desk.suspend() }),
    killedBefore: () => this.ask({ beforeSending: () => this.desk.kill() }),
    killedAfterPaste: () => this.ask({ afterPaste: () => this.desk.kill() }),
    killedWhileHeld: async () => {
      await this.beginTurn();
      await this.ask({ whenDone: true });
      await this.desk.kill();
    },
  };

  private async beginTurn() {
    await this.desk.typeDraft('Carry on.');
    await this.desk.submit();
  }

  private async ask({
    lines = 1 + this.random.below(150),
    whenDone = false,
    beforeSending = undefined as (() => Promise<void>) | undefined,
    afterPaste = undefined as (() => Promise<void>) | undefined,
  } = {}) {
    const { desk, ledger } = this;
    const { window } = this.window;
    const { shellPid } = desk.terminal;
    const code = Array.from(
      { length: lines },
      (_, line) => `const answer${line} = 'é${ledger.entries.length}';`,
    );
    const entry = ledger.open(shellPid, code.join('\n'));
    // With the news of the screen late, only a hook or the process table can stop the Enter.
    const isScreenLate = this.random.chance(70);
    let catchUp: (() => void) | undefined;
    const disturb = async () => {
      if (isScreenLate) catchUp = window.holdBack(desk.terminal);
      ledger.count('disturbances between paste and Enter');
      await desk.drain();
      await afterPaste?.();
    };
    do {
      const disturbed = afterPaste && window.afterNextWrite(desk.terminal, disturb);
      await this.window.ask(desk, entry, { whenDone, beforeSending });
      await disturbed?.();
      if (entry.id === undefined && beforeSending) await desk.tidy();
    } while (entry.id === undefined);
    catchUp?.();
    ledger.count('asks');
    if (entry.told === 'held') ledger.count('asks held');
    await desk.drain();
    return entry;
  }

  /** Ends one turn for each held ask. It may go by itself, and Send Now may race with that. */
  private async seeOff(entries: Entry[]) {
    const impatient = this.random.chance(25);
    for (const entry of entries.filter(({ told }) => told === 'held')) {
      await this.desk.tidy();
      const watched = (await this.window.sessionAt(this.desk))?.isWatched;
      const deadline = Date.now() + (!watched ? 0 : impatient ? 400 : RELEASE_PATIENCE_MS);
      while (!entry.concluded && Date.now() < deadline) await delay(20);
      await this.finish(entry, 'sendNow');
      await this.desk.drain();
      if (entry.entered) this.ledger.count('held asks that went by themselves');
    }
  }

  private async finish(entry: Entry, action: 'sendNow' | 'cancelHeld') {
    const isOver = () => entry.concluded || entry.told !== 'held';
    const act = async () => isOver() || (await this.window.onHeld(this.desk, entry, action).then(isOver));
    await waitFor(`the end of the held ask "${entry.question}"`, act, PATIENCE_MS);
  }
}
