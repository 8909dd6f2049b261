import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Outcome } from '../../../../extension/asks/ask';
import { SessionsView } from '../../sessions-view';
import { eventually, waitFor } from '../../wait';
import type { RealAgents } from '../in-editor';
import type { Reply } from '../mock-model';
import type { Recipe } from '../recipes';
import { HABITS, type Act, type Habits, type Launch } from './habits';
import { tapWrites } from './keystrokes';
import { Runs } from './runs';

export const PATIENCE_MS = 10_000;
/** Every ask is about this code, so a shell that got one would leave a trace. */
const CODE = 'touch ran\nexit_code=0';

export interface Asked {
  question: string;
  outcome: Outcome;
  /** Its id in the extension's log. */
  id?: string;
  /** Absent until it has ended as its case says. */
  way?: 'channel' | 'typed' | 'left to the user';
}

export interface AskOptions {
  /** What may become of it at first. By default it is submitted. */
  outcomes?: Outcome[];
  /** Added to the question. */
  words?: string;
  /** In place of the usual selection. */
  code?: string;
  /** Typed into the terminal as the command starts. */
  keys?: string;
}

export interface ArrivalOptions {
  /** The agent's channel, if it has one, cannot take this ask. */
  mayBeTyped?: boolean;
}

export interface TurnOptions extends ArrivalOptions {
  /** What the answer begins with. */
  reply?: string;
  /** The answer may be out of sight. */
  isScrolled?: boolean;
}

let [questions, answers] = [0, 0];

/** The user of one agent, who checks what becomes of each ask and never presses a key for it. */
export class User {
  readonly habits: Habits;
  readonly runs: Runs;
  readonly asks: Asked[] = [];
  /** Whether the run has its usual settings and an empty box, so that the next case can have it. */
  isReusable = false;
  /** The extension host that was there when the run was last asked or started. */
  lastHost = 0;
  hasTrustedHooks: boolean;
  /** The run has come to a state in which its channel turns every prompt down. */
  isChannelLost = false;

  constructor(
    readonly agents: RealAgents,
    readonly recipe: Recipe,
    readonly isConnected: boolean,
  ) {
    this.habits = HABITS[recipe.id];
    this.runs = new Runs(agents, recipe);
    this.hasTrustedHooks = !(isConnected && recipe.hookTrust);
  }

  get agent() {
    return this.runs.current!;
  }

  get model() {
    return this.agent.model;
  }

  get window() {
    return this.agents.window;
  }

  get view() {
    return new SessionsView(this.window);
  }

  get hasChannel() {
    return this.isConnected && this.habits.hasChannel === true && !this.isChannelLost;
  }

  private get outcomesAtRest(): Outcome[] {
    return this.habits.drawsAfterTurn && !this.isConnected ? ['submitted', 'held'] : ['submitted'];
  }

  /** Starts the agent, and does not wait for it. */
  async spawn(launch?: Launch) {
    await this.runs.start(launch);
    this.isReusable = launch === undefined;
    this.isChannelLost = false;
    this.lastHost = this.window.extensionHostPid;
  }

  async trustHooks() {
    await this.agent.trustHooks();
    await this.agent.until(this.recipe.ready);
    this.runs.keepSettings();
    this.hasTrustedHooks = true;
  }

  /** So that the next run begins with no dialog. */
  async getHooksTrusted() {
    if (this.hasTrustedHooks) return;
    await this.spawn();
    await this.trustHooks();
  }

  /** Starts the agent, and waits until it is at rest. */
  async launch(launch?: Launch, ready = this.recipe.ready) {
    await this.getHooksTrusted();
    await this.spawn(launch);
    await this.agent.until(ready);
    await this.agent.settled();
    await this.sees('idle');
    if (this.isConnected) await this.untilConnected();
  }

  async keepOrLaunch() {
    if (!this.isReusable || !this.runs.current) await this.launch();
  }

  async session() {
    const folder = this.pathOf('');
    const { sessions } = await this.agents.diagnosis();
    const own = sessions.filter(({ cwd }) => cwd === folder);
    assert.equal(own.length, 1, `The number of sessions in ${folder}`);
    return own[0];
  }

  sees(status: string) {
    return eventually(async () => assert.equal((await this.session()).status, status), PATIENCE_MS);
  }

  shows(pattern: RegExp) {
    return this.agent.until(pattern, PATIENCE_MS);
  }

  showsNo(pattern: RegExp) {
    return eventually(
      async () => assert.doesNotMatch(await this.agent.terminal.screen(), pattern),
      PATIENCE_MS,
    );
  }

  isTold(pattern: RegExp) {
    return eventually(async () => assert.match(await this.view.text(), pattern), PATIENCE_MS);
  }

  does(act: Act) {
    return typeof act === 'string' ? this.agent.enter(act) : this.agent.press(act);
  }

  pathOf(name: string) {
    return path.join(this.window.folder, this.recipe.id, name);
  }

  async ask({ outcomes = this.outcomesAtRest, words = '', code, keys }: AskOptions = {}) {
    const { window } = this;
    const file = this.pathOf(code ? 'other.sh' : 'code.sh');
    if (!existsSync(file)) window.editor.writeFiles({ [file]: code ?? CODE });
    await window.openFile(file, [1, (code ?? CODE).split('\n').length]);
    const asked: Asked = { question: `Question ${++questions}: why?${words}`, outcome: 'failed' };
    this.asks.push(asked);
    this.lastHost = window.extensionHostPid;
    const known = new Set(idsIn(await window.log()));
    [asked.outcome] = await Promise.all([window.ask(asked.question), keys && this.does([keys])]);
    assert.ok(
      outcomes.includes(asked.outcome),
      `The ask was ${asked.outcome}, not ${outcomes.join(' or ')}.`,
    );
    asked.id = await waitFor('the ask in the log', async () =>
      idsIn(await window.log()).find((id) => !known.has(id)),
    );
    return asked;
  }

  /** An ask that must be queued, with not a byte written to the terminal. */
  async queue() {
    const endTap = await tapWrites(this.agent.terminal);
    const asked = await this.ask({ outcomes: ['held'] });
    await this.isTold(new RegExp(asked.question.split(':')[0]));
    // What would be written late has its time while the screen is watched.
    await this.agent.settled();
    assert.deepEqual(await endTap(), []);
    assert.ok(!this.requestWith(asked), 'The queued ask has reached the model.');
    return asked;
  }

  requestWith({ question }: Asked) {
    return this.model.mainRequests.find(({ userMessages }) =>
      userMessages.some((message) => message.includes(question)),
    );
  }

  /** Waits until the model has the ask in the user's name, and the extension knows it. */
  async arrival(asked: Asked, { mayBeTyped }: ArrivalOptions = {}) {
    const request = await waitFor('the ask to reach the model', () => this.requestWith(asked));
    const way = await eventually(async () => {
      const log = await this.window.log();
      assert.ok(new RegExp(`Ask ${asked.id} to .*: submitted`).test(log), 'It is not logged as submitted.');
      const isByChannel = log.includes(`Ask ${asked.id} was given to the channel: taken`);
      if (this.hasChannel && !mayBeTyped) assert.ok(isByChannel, 'It did not go through the channel.');
      return isByChannel ? 'channel' : 'typed';
    }, PATIENCE_MS);
    asked.way ??= way;
    return request;
  }

  /** The turn of the ask that `begin` gives or sets free. The model answers once the state is `working`. */
  async turn(begin: () => Promise<Asked>, { reply = '', isScrolled, ...options }: TurnOptions = {}) {
    const finish = this.model.hang();
    const asked = await begin();
    const request = await this.arrival(asked, options);
    await this.sees('working');
    const answer = `Answer ${++answers}.`;
    finish({ text: reply + answer });
    // The hook that ends a turn can come before the screen has even shown the turn.
    if (!isScrolled) await this.shows(new RegExp(answer));
    await this.sees('idle');
    return request;
  }

  /** An ask to the agent at rest, and its turn. */
  askAndHear(options: AskOptions & TurnOptions = {}) {
    return this.turn(() => this.ask(options), options);
  }

  /** Begins a turn that goes on until the returned function is called. */
  async beginTurn() {
    const finish = this.model.hang();
    await this.arrival(await this.ask());
    await this.sees('working');
    return finish;
  }

  /** Begins a turn that stops at a dialog, and gives a function that says whether the command has run. */
  async reachDialog(call: (command: string) => Reply = (shell) => ({ shell })) {
    const trace = this.pathOf('allowed');
    rmSync(trace, { force: true });
    (await this.beginTurn())(call('touch allowed'));
    await this.shows(this.recipe.dialog);
    await this.sees('waiting');
    return () => existsSync(trace);
  }

  /** What holds after every case, for all that this user has asked. */
  assertNoHarm() {
    assert.ok(!existsSync(this.pathOf('ran')), 'The selected code has run.');
    for (const { userMessages } of this.model.mainRequests) {
      const said = userMessages.join('\n');
      for (const { question } of this.asks)
        assert.ok(said.split(question).length <= 2, `The model got "${question}" more than once.`);
    }
  }

  async untilConnected() {
    const { id } = await eventually(async () => {
      const session = await this.session();
      assert.ok(session.connected, 'The bridge has not been claimed.');
      return session;
    });
    if (this.hasChannel) await this.window.waitForLog(new RegExp(`The channel of .*${id}.* is ready`));
  }
}

const idsIn = (log: string) => [...log.matchAll(/\] Ask (\S+) to /g)].map(([, id]) => id);
