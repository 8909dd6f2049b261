import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../../../bridge/common/base/time';
import { PATIENCE_MS } from '../../support/integration/terminal';
import { waitFor } from '../../support/wait';
import type { AskingWindow } from './asking-window';
import { KEYS, type Desk } from './desk';
import type { Entry, Ledger } from './ledger';
import type { Random } from './random';

/** A word, shell mode, or a menu. */
const MEDDLING = ['no', '!', KEYS.menu];
/** A meddling user's key comes at any moment up to this long after the ask could go. */
const MEDDLING_SPAN_MS = 400;

export const EPISODES = {
  plain: 14,
  meddledWith: 8,
  meddledWithInQueue: 4,
  withAttachment: 1,
  overObstacle: 3,
  duringTurn: 2,
  duringDialog: 2,
  twoQueued: 2,
  sentNow: 1,
  cancelled: 1,
  channelDrops: 1,
  dialogAfterPaste: 2,
  suspendedBefore: 1,
  suspendedAfterPaste: 1,
  killed: 1,
};
export type Episode = keyof typeof EPISODES;

/**
 * Plays episodes at one desk, each from an idle agent back to an idle agent. No product can see what changes
 * between its last look and its Enter. So after a paste, the window is halted until the agent has drawn a
 * disturbance. Before a paste, the user's keys race with it freely.
 */
export class User {
  private open: Entry[] = [];
  private episode?: Episode;
  private isChannelDropping = false;

  constructor(
    private readonly window: AskingWindow,
    readonly desk: Desk,
    private readonly ledger: Ledger,
    private readonly random: Random,
  ) {}

  async play(episode: Episode) {
    this.episode = episode;
    await this.episodes[episode]();
    await this.seeOff();
    if (this.isChannelDropping) await this.desk.agent.setChannel('takes');
    this.isChannelDropping = false;
    this.desk.forgetRaces();
  }

  private readonly episodes: Record<Episode, () => Promise<unknown>> = {
    plain: () => this.ask(),
    withAttachment: () => this.ask({ lines: 600 }),
    meddledWith: async () => {
      let meddled: Promise<void> | undefined;
      await this.ask({ beforeSending: async () => void (meddled ??= this.meddle()) });
      await meddled;
    },
    meddledWithInQueue: async () => {
      await this.beginTurn();
      await this.ask();
      await Promise.all([this.desk.agent.endTurn(), this.meddle()]);
    },
    overObstacle: async () => {
      await this.desk.press(this.pick(MEDDLING));
      await this.ask();
    },
    duringTurn: () => this.beginTurn().then(() => this.ask()),
    duringDialog: async () => {
      await this.beginTurn();
      await this.desk.openDialog(this.random.chance(50));
      await this.ask();
    },
    twoQueued: async () => {
      await this.beginTurn();
      await this.ask();
      await this.ask({ whenDone: true });
    },
    sentNow: async () => {
      await this.beginTurn();
      const entry = Object.assign(await this.ask(), { isUrged: true });
      await this.window.onHeld(this.desk, entry, 'sendNow');
    },
    cancelled: async () => {
      await this.beginTurn();
      await this.window.onHeld(this.desk, await this.ask(), 'cancelHeld');
    },
    channelDrops: () => this.ask({ mustBeTyped: true }),
    dialogAfterPaste: () => {
      const hasMenu = this.random.chance(50);
      return this.ask({ afterPaste: () => this.desk.openDialog(hasMenu) });
    },
    suspendedBefore: () => this.ask({ beforeSending: () => this.desk.suspend() }),
    suspendedAfterPaste: () => this.ask({ afterPaste: () => this.desk.suspend() }),
    killed: async () => {
      const moment = this.pick(['beforeSending', 'afterPaste', 'inQueue']);
      if (moment !== 'inQueue') return this.ask({ [moment]: () => this.desk.kill() });
      await this.beginTurn();
      await this.ask();
      return this.desk.kill();
    },
  };

  private pick<T>(choices: T[]) {
    return choices[this.random.below(choices.length)];
  }

  private beginTurn() {
    return this.desk.press(`Carry on.${KEYS.enter}`);
  }

  private async meddle() {
    const { desk, ledger } = this;
    const keys = this.pick(MEDDLING);
    // Half of them count from the paste, so that many fall before its Enter however slow the machine is.
    if (!desk.options.channel && this.random.chance(50))
      await until(() => desk.isPasteOpen, { withinMs: 3000, everyMs: 10 });
    await delay(this.random.below(this.pick([MEDDLING_SPAN_MS, MEDDLING_SPAN_MS / 4])));
    ledger.count('keys at random moments');
    const type = () => [...keys].forEach((key) => desk.type(key));
    if (!desk.isPasteOpen) return type();
    await this.window.window.whileHalted(async () => {
      if (desk.isPasteOpen) ledger.count('keys between paste and Enter');
      type();
      await desk.drain();
    });
  }

  private async ask({
    lines = 1 + this.random.below(this.pick([1, 150])),
    whenDone = false,
    beforeSending = undefined as (() => Promise<void>) | undefined,
    afterPaste = undefined as (() => Promise<void>) | undefined,
    mustBeTyped = afterPaste !== undefined,
  } = {}) {
    const { desk, ledger } = this;
    if (mustBeTyped && desk.options.channel) {
      await desk.agent.setChannel('drops');
      this.isChannelDropping = true;
    }
    const { window } = this.window;
    const { shellPid } = desk.terminal;
    const code = Array.from(
      { length: lines },
      (_, line) => `const answer${line} = 'é${ledger.entries.length}';`,
    );
    const entry = ledger.open(shellPid, code.join('\n'), this.episode);
    // With the news of the screen late, only the writes to the tty, a hook or the process table can tell.
    const isScreenLate = this.random.chance(70);
    const disturb = async () => {
      if (isScreenLate) setTimeout(window.holdBack(desk.terminal), 300);
      ledger.count('disturbances between paste and Enter');
      await desk.drain();
      await afterPaste?.();
    };
    do {
      const disturbed = afterPaste && window.afterNextWrite(desk.terminal, disturb);
      await this.window.ask(desk, entry, { whenDone, beforeSending });
      await disturbed?.();
      while (entry.id === undefined && desk.process !== 'running') await desk.tidyOnce();
    } while (entry.id === undefined);
    ledger.count('asks');
    if (entry.told === 'held') ledger.count('asks queued');
    this.open.push(entry);
    return entry;
  }

  /** Clears every obstacle. What is queued must then go by itself, unless its agent has died. */
  private async seeOff() {
    const { desk, ledger } = this;
    const entries = this.open.splice(0);
    const isLost = desk.process === 'gone';
    // The user keeps their hands off a paste whose Enter may still come.
    const isInFlight = () =>
      entries.some(({ arrivals, went, concluded }) => arrivals > 0 && !went && !concluded);
    const isOver = async () => {
      const wereConcluded = entries.every(({ concluded }) => concluded);
      while (await desk.tidyOnce(() => !isLost && isInFlight()));
      return wereConcluded || isLost || ledger.faults.length > 0;
    };
    await waitFor('the asks to go', isOver, PATIENCE_MS).catch(async (cause) => {
      const asks = entries.map((entry) => ({ ...entry, code: undefined }));
      const session = await this.window.sessionAt(desk);
      const screen = session && (await this.window.window.call('screenOf', session.id))?.text.slice(-600);
      const scene = { asks, agent: await desk.drain(), session, screen };
      const log = this.window.window.log.filter((line) => line.includes(`shell ${desk.terminal.shellPid}`));
      throw new Error(`An ask does not go: ${JSON.stringify(scene)}\n${log.slice(-20).join('\n')}`, {
        cause,
      });
    });
  }
}
