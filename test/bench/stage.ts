import { existsSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { build } from 'esbuild';
import { bundleOptions } from '../../scripts/bundle';
import { Editor, type EditorOptions } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { shellQuote, type FakeAgentOptions } from '../support/fake-agent/fake-agent';
import { waitFor } from '../support/wait';

const PROGRAMS = ['empty-server', 'flood', 'spawner', 'walker'];

/** Waits until the machine has been all but idle for half a second, or for `withinMs` at most. */
export async function calm(withinMs = 20_000) {
  const busyMs = () => os.cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);
  for (let waited = 0; waited < withinMs; waited += 500) {
    const before = busyMs();
    await delay(500);
    if (busyMs() - before <= 50) return;
  }
}

/** An editor window with a VSIX installed, and the programs that the benchmarks run in its terminals. */
export class Stage {
  readonly editor = new Editor();
  window!: EditorWindow;
  /** The editor's own Node, which the launcher uses, and so every baseline too. */
  private node = '';

  async open(options?: EditorOptions) {
    await this.editor.start({ ...options, allBuiltIns: true });
    const entryPoints = PROGRAMS.map((name) => path.join(__dirname, 'programs', `${name}.ts`));
    await build({ ...bundleOptions, entryPoints, outdir: this.editor.path('programs') });
    this.editor.writeFiles({ 'project/0/code.txt': 'some code\n' });
    this.window = await this.editor.openWindow('project');
    this.node = await this.window.evaluate(() => process.execPath);
  }

  /** A fake agent in a new terminal, with a folder of that name. Its bridge gets a clean environment. */
  startAgent(name: string, options: FakeAgentOptions) {
    const bridgeEnvironment = { HOME: this.editor.home, PATH: '/usr/bin:/bin' };
    return this.window.startAgent({ name, cwd: name, listed: false, bridgeEnvironment, ...options });
  }

  /** A shell line that runs one of the programs with a clean environment. */
  commandLine(program: string, ...args: string[]) {
    const words = [this.node, this.editor.path('programs', `${program}.js`), this.editor.launcher, ...args];
    return `env -i HOME="$HOME" PATH=/usr/bin:/bin ${words.map(shellQuote).join(' ')}`;
  }

  /** Runs a program in a new terminal to its end, and gives the JSON that it printed. */
  async resultOf(program: string, ...args: string[]) {
    const [draft, file] = [this.editor.path('result.draft'), this.editor.path('result.json')];
    const terminal = await this.window.createTerminal({ name: program });
    await calm();
    await terminal.run(`${this.commandLine(program, ...args)} > ${draft}; mv ${draft} ${file}`);
    await waitFor(`${program} to end`, () => existsSync(file), 180_000);
    const text = readFileSync(file, 'utf8');
    if (text === '') throw new Error(`${program} failed:\n${await terminal.screen()}`);
    rmSync(file);
    await terminal.close();
    return JSON.parse(text);
  }

  /** When the window claimed each bridge, by the bridge's PID, from the log's own time stamps. */
  async claimTimes(pids: readonly number[]) {
    return waitFor('the claims to be logged', async () => {
      const lines = (await this.window.log()).matchAll(/^(\S+) (\S+) \[info\] Claimed bridge (\d+) /gm);
      const zone = await this.window.evaluate(() => new Date().getTimezoneOffset() * 60_000);
      const times = new Map(
        [...lines].map(([, day, time, pid]) => [Number(pid), Date.parse(`${day}T${time}Z`) + zone]),
      );
      return pids.every((pid) => times.has(pid)) && pids.map((pid) => times.get(pid)!);
    });
  }
}
