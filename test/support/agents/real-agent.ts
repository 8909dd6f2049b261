import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import psList, { type ProcessDescriptor } from 'ps-list';
import { unlessFailing } from '../../../bridge/common/base/errors';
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

  until(pattern: RegExp, patience = START_PATIENCE_MS) {
    return eventually(async () => assert.match(await this.terminal.screen(), pattern), patience);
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
    await this.until(this.recipe.ready).catch((error) => {
      console.log(this.endOfLog());
      throw error;
    });
    await this.settled();
    return this.session();
  }

  private endOfLog() {
    const { logFile } = this.recipe;
    const { home } = this.terminal.window.editor;
    const log = logFile && unlessFailing(() => readFileSync(path.join(home, logFile), 'utf8'));
    const lines = (log ?? '').split('\n').slice(-25);
    return lines.map((line) => line.slice(0, 200)).join('\n');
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

  /** Types a prompt or a command as the user does, and submits it. */
  async enter(text: string) {
    await this.press([text]);
    await this.until(new RegExp(text.slice(-20).replace(/\W/g, '\\$&')));
    await this.settled();
    await this.press(['\r']);
  }

  async prompt(text: string) {
    await this.settled();
    await this.enter(text);
    return this.requestWith(text);
  }

  /** Asks about what is selected. The ask must go with no key pressed. */
  async ask(question: string) {
    assert.equal(await this.terminal.window.ask(question), 'submitted');
    return this.requestWith(question);
  }

  /** One whole turn. The model answers only once the session is `working`, so the window cannot miss the turn. */
  async turn(begin: () => Promise<ModelRequest>) {
    const reply = `Answer number ${++this.turns}`;
    const finish = this.model.hang();
    const request = await begin();
    await this.waitForStatus('working');
    finish({ text: reply });
    await this.until(new RegExp(reply));
    await this.waitForStatus('idle');
    return request;
  }

  /** All that runs under the terminal's shell, Codex's daemon included. */
  async processes() {
    return treeOf(await psList(), ({ ppid }) => ppid === this.terminal.shellPid);
  }

  /** Ends those processes and the ones that have left the terminal, and leaves the shell. */
  async kill() {
    const { home } = this.terminal.window.editor;
    const own = this.recipe.environment({ home, folders: [], modelUrl: this.model.url });
    const marks = Object.entries({ HOME: home, ...own }).map((pair) => pair.join('='));
    const isOwn = ({ pid, ppid }: ProcessDescriptor) =>
      ppid === this.terminal.shellPid || hasVariables(pid, marks);
    const killed = new Set<number>();
    await waitFor('the agent to end', async () => {
      const left = treeOf(await psList(), isOwn).filter(({ pid }) => isRunning(pid));
      for (const { pid } of left) {
        killed.add(pid);
        try {
          process.kill(pid, 'SIGKILL');
        } catch (error) {
          if (isRunning(pid)) throw error;
        }
      }
      return left.length === 0;
    });
    this.removeLocks(home, killed);
  }

  /** An orphan counts as alive until init reaps it, so a resume would find its conversation in use. */
  private removeLocks(home: string, killed: ReadonlySet<number>) {
    const { locks } = this.recipe;
    if (!locks) return;
    const folder = path.join(home, locks.folder);
    for (const file of unlessFailing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [])
      if (killed.has(Number(locks.name.exec(path.basename(file))?.[1]))) rmSync(path.join(folder, file));
  }
}

function treeOf(processes: ProcessDescriptor[], isRoot: (process: ProcessDescriptor) => boolean) {
  const tree = new Set(processes.filter(isRoot));
  for (const parent of tree) for (const child of processes) if (child.ppid === parent.pid) tree.add(child);
  return [...tree];
}

function hasVariables(pid: number, variables: string[]) {
  const environment = unlessFailing(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))?.split('\0');
  return variables.every((variable) => environment?.includes(variable));
}
