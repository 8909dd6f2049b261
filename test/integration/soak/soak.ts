import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../../bridge/common/base/errors';
import type { HeadlessEditor } from '../../support/integration/editor';
import { PATIENCE_MS } from '../../support/integration/terminal';
import type { HeadlessWindow } from '../../support/integration/window';
import { eventually } from '../../support/wait';
import { AskingWindow } from './asking-window';
import { Desk } from './desk';
import { Ledger } from './ledger';
import { assertNothingLeft, assertNothingRetained, descriptorsOf, letAnHourPass } from './leftovers';
import { Random } from './random';
import { EPISODES, User, type Episode } from './user';

export interface Plan {
  readonly seed: string;
  readonly sessions: number;
  readonly windows: number;
  readonly asks: number;
  /** How many reloads there are, and as many killed extension hosts and deleted socket folders. */
  readonly faultsOfEachKind: number;
}

/** The heap is first measured after this share of the asks, when all the code has been loaded. */
const WARM_UP = 0.4;
/** V8 goes on compiling for thousands of asks, which takes up to about a third of this. */
const HEAP_ALLOWANCE_BYTES = 2 * 1024 * 1024;

const AGENTS = [{ hooks: true, channel: true }, { hooks: true }, { hooks: false }];

export class Soak {
  readonly ledger = new Ledger();
  heap = { warm: 0, last: 0 };
  private readonly windows: AskingWindow[] = [];
  private readonly users: User[] = [];
  private readonly episodes: Episode[] = [];
  private readonly dealer: Random;
  private readonly storm: Random;
  private readonly faults: { atAsk: number; kind: 'close' | 'kill' | 'sockets' }[];
  private asksDealt = 0;

  constructor(
    private readonly editor: HeadlessEditor,
    private readonly plan: Plan,
  ) {
    this.dealer = new Random(`${plan.seed} episodes`);
    this.storm = new Random(`${plan.seed} faults`);
    const each = plan.faultsOfEachKind;
    this.faults = this.storm
      .deck({ close: each, kill: each, sockets: each })
      .map((kind) => ({ kind, atAsk: this.storm.below(plan.asks) }))
      .sort((first, second) => first.atAsk - second.atAsk);
  }

  /** Rejects at the first fault. */
  async run() {
    let over = false;
    const watch = async () => {
      while (!over && this.ledger.faults.length === 0) await delay(100);
    };
    await Promise.race([this.runToEnd(), watch()]).finally(() => (over = true));
    assert.ok(this.ledger.faults.length === 0, this.ledger.faults.slice(0, 10).join('\n'));
  }

  private async runToEnd() {
    const { editor, plan, ledger } = this;
    // The first window is never restarted, so that what it leaks adds up.
    const steady = await this.openWindow();
    // The next window to start dials this one, which would count.
    const descriptors = descriptorsOf(steady.pid!);
    while (this.windows.length < plan.windows) await this.openWindow();
    await Promise.all(this.windows.map((window, index) => this.openDesks(window, index)));

    await this.playUntil(Math.round(plan.asks * WARM_UP));
    this.heap.warm = await this.heapOf(steady);
    await this.playUntil(plan.asks);
    this.heap.last = await this.heapOf(steady);
    const growth = this.heap.last - this.heap.warm;
    assert.ok(growth < HEAP_ALLOWANCE_BYTES, `The heap has grown by ${growth} bytes.`);

    await Promise.all(this.users.map(({ desk }) => desk.kill()));
    await this.expectListed([]);
    await eventually(() =>
      assert.deepEqual(descriptorsOf(steady.pid!), descriptors, 'Descriptors are left over.'),
    );
    await eventually(() => assertNothingRetained(steady));
    // A session that ended with no window looking is cleared away, and its held asks reported, at the next start.
    await this.windows.at(-1)!.restart('close');
    await letAnHourPass(editor);
    ledger.balance();

    for (const terminal of editor.terminals) terminal.run('exit');
    for (const window of editor.windows) await window.stop();
    await eventually(() => assertNothingLeft(editor));
  }

  /** With new agents, since a live one's output and turns take megabytes that depend on when it was last killed. */
  private async heapOf(window: HeadlessWindow) {
    const desks = this.users.map(({ desk }) => desk);
    await Promise.all(desks.map((desk) => desk.kill()));
    for (const desk of desks) await desk.startAgent();
    await this.expectListed(desks);
    return (await window.call('memory')).bytes;
  }

  private async openWindow() {
    const window = await this.editor.openWindow();
    this.windows.push(new AskingWindow(window, this.ledger));
    return window;
  }

  private async openDesks(window: AskingWindow, first: number) {
    const { plan, ledger } = this;
    for (let index = first; index < plan.sessions; index += plan.windows) {
      const terminal = await window.window.createTerminal({ cwd: `${index}` });
      const desk = new Desk(window.window, terminal, ledger, AGENTS[Math.floor(index / 2) % AGENTS.length]);
      window.desks.push(desk);
      this.users.push(new User(window, desk, ledger, new Random(`${plan.seed} user ${index}`)));
      await desk.startAgent();
    }
  }

  private async playUntil(asks: number) {
    await Promise.all([this.causeFaults(asks), ...this.users.map((user) => this.keepPlaying(user, asks))]);
    await this.expectListed(this.users.map(({ desk }) => desk));
  }

  private async keepPlaying(user: User, asks: number) {
    while (this.asksDealt < asks && this.ledger.faults.length === 0) {
      if (this.episodes.length === 0) this.episodes.push(...this.dealer.deck(EPISODES));
      const dealt = this.episodes.pop()!;
      const episode = dealt === 'twoQueued' && this.asksDealt + 2 > asks ? 'plain' : dealt;
      this.asksDealt += episode === 'twoQueued' ? 2 : 1;
      await user.play(episode);
    }
  }

  /** These come at any moment of any delivery. */
  private async causeFaults(asks: number) {
    while (this.faults.length > 0 && this.faults[0].atAsk < asks) {
      const { atAsk, kind } = this.faults.shift()!;
      while (this.asksDealt <= atAsk && this.ledger.faults.length === 0) await delay(10);
      await delay(this.storm.below(300));
      if (kind === 'sockets') {
        this.deleteSocketFolder();
      } else {
        const window = this.windows[1 + this.storm.below(this.windows.length - 1)];
        await window.restart(kind);
        this.ledger.count(kind === 'close' ? 'reloads' : 'extension hosts killed');
      }
    }
  }

  private deleteSocketFolder() {
    try {
      rmSync(this.editor.socketFolder, { recursive: true, force: true });
    } catch (error) {
      // A window was quicker, and has put its socket back.
      if (codeOf(error) !== 'ENOTEMPTY') throw error;
    }
    this.ledger.count('socket folders deleted');
  }

  /** The command line lists exactly these agents, and each bridge has one connection to each window. */
  private async expectListed(desks: Desk[]) {
    const { windows } = this.editor;
    const expected = desks.map(({ agent, terminal }) => `${agent.pid} in ${terminal.shellPid}`).sort();
    const assertLists = (rows: { id: string; shellPid: number }[]) =>
      assert.deepEqual(rows.map(({ id, shellPid }) => `${parseInt(id)} in ${shellPid}`).sort(), expected);
    await eventually(async () => {
      for (const { agent } of desks) {
        const sockets = descriptorsOf(agent.bridgePid!).filter((kind) => kind === 'socket');
        // Its stdin and stdout are sockets too.
        assert.equal(sockets.length - 2, windows.length, 'A bridge has too few connections, or too many.');
      }
      const rows = (await Promise.all(windows.map((window) => window.sessions()))).flat();
      assertLists(rows);
      assert.ok(rows.every(({ bridges }) => bridges > 0));
      assert.ok(windows.every(({ socket }) => existsSync(socket)));
    }, PATIENCE_MS);
    const { stdout, stderr } = await this.editor.runLauncher(['sessions', '--json']);
    assert.equal(stderr, '');
    assertLists(JSON.parse(stdout));
  }
}
