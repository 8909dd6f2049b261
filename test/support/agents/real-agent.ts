import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import psList from 'ps-list';
import { isRunning } from '../fake-agent/fake-agent';
import type { Terminal } from '../terminal';
import { eventually, waitFor } from '../wait';
import type { MockModel, ModelRequest } from './mock-model';
import { KEY_GAP_MS, type Recipe } from './recipes';

const SETTLED_MS = 600;
const START_PATIENCE_MS = 60_000;
export const CLEAR_LINE = '\x15';

/** A real agent in one of the editor's terminals. */
export class RealAgent {
  private turns = 0;

  constructor(
    readonly recipe: Recipe,
    readonly model: MockModel,
    readonly terminal: Terminal,
  ) {}

  session() {
    return this.terminal.window.editor.waitForSession(this.terminal);
  }

  until(pattern: RegExp) {
    return eventually(async () => assert.match(await this.terminal.screen(), pattern), START_PATIENCE_MS);
  }

  waitForStatus(status: string, patience?: number) {
    return eventually(async () => assert.equal((await this.session()).status, status), patience);
  }

  /** The first request of a turn that holds the text. */
  requestWith(text: string) {
    return waitFor(
      `a request with "${text}"`,
      () => this.model.mainRequests.find((request) => request.text.includes(text)),
      START_PATIENCE_MS,
    );
  }

  /** Waits until the words on the screen stop changing. Agents drop keys while they are still drawing. */
  async settled() {
    let [words, since] = ['', Date.now()];
    await waitFor('the screen to settle', async () => {
      const now = (await this.terminal.screen()).replace(/\P{L}/gu, '');
      if (now !== words) [words, since] = [now, Date.now()];
      return Date.now() - since > SETTLED_MS;
    });
  }

  /** Waits for the input box, and gives the session. */
  async ready() {
    await this.until(this.recipe.ready);
    await this.settled();
    return this.session();
  }

  async press(keys: readonly string[]) {
    for (const [index, key] of keys.entries()) {
      if (index > 0) await delay(KEY_GAP_MS);
      await this.terminal.type(key);
    }
  }

  /** Accepts our hooks, where the agent asks about them. */
  async trustHooks() {
    if (!this.recipe.hookTrust) return;
    await this.until(this.recipe.hookTrust.dialog);
    await this.settled();
    await this.press(this.recipe.hookTrust.accept);
  }

  /** Types a prompt as the user does, after clearing what an interrupt may have put back in the box. */
  async prompt(text: string) {
    await this.settled();
    await this.press([CLEAR_LINE, text]);
    return this.submitBox(text);
  }

  /** The user's Enter, on a box that holds these words. They must not have reached the model without it. */
  async submitBox(words: string) {
    await this.until(new RegExp(`${words.replace(/\W/g, '\\$&')}|\\[Paste`));
    await this.settled();
    assert.ok(!this.model.requests.some(({ text }) => text.includes(words)), `"${words}" went by itself.`);
    await this.press(['\r']);
    return this.requestWith(words);
  }

  /** An ask that Socratic Shell is meant to leave in the box, and then the user's Enter. */
  async askAndSubmitByHand(question: string) {
    assert.equal(await this.terminal.window.ask(question), 'typed');
    return this.submitBox(question);
  }

  /** One whole turn. The model answers only once the session is `working`, so the window cannot miss the turn. */
  async turn(begin: () => Promise<ModelRequest>) {
    const reply = `Answer number ${++this.turns}`;
    const finish = this.model.hang();
    const request = await begin();
    await this.waitForStatus('working');
    finish({ text: reply });
    await this.until(new RegExp(reply));
    await this.settled();
    return request;
  }

  /** All that runs under the terminal's shell, Codex's daemon included. */
  async processes() {
    const processes = await psList();
    const tree = processes.filter(({ ppid }) => ppid === this.terminal.shellPid);
    for (const parent of tree) tree.push(...processes.filter(({ ppid }) => ppid === parent.pid));
    return tree;
  }

  /** Ends those processes, and leaves the shell. */
  async kill() {
    const processes = await this.processes();
    for (const { pid } of processes) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (isRunning(pid)) throw error;
      }
    }
    await waitFor('the agent to end', () => !processes.some(({ pid }) => isRunning(pid)));
  }
}
