import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { EditorWindow } from './editor-window';
import { eventually, waitFor } from './wait';

export interface TerminalOptions {
  name: string;
  /** From the window's folder. It is made if need be. */
  cwd?: string;
  /** A program to run in place of the shell. */
  shellPath?: string;
  shellArgs?: string[];
  env?: Record<string, string>;
}

/** A real terminal. It is known by its shell's PID, so the handle outlives a reload. */
export class Terminal {
  constructor(
    readonly window: EditorWindow,
    readonly name: string,
    readonly shellPid: number,
  ) {}

  static async create(window: EditorWindow, options: TerminalOptions) {
    const cwd = path.resolve(window.folder, options.cwd ?? '.');
    mkdirSync(cwd, { recursive: true });
    const shellPid = await window.evaluate(
      (vscode, settings) => {
        const terminal = vscode.window.createTerminal(settings);
        terminal.show(true);
        return terminal.processId;
      },
      { ...options, cwd },
    );
    window.editor.shellPids.add(shellPid!);
    const terminal = new Terminal(window, options.name, shellPid!);
    if (!options.shellPath) await terminal.waitForText(/^\$$/m);
    return terminal;
  }

  /** Types a command and presses Enter. */
  run(command: string) {
    return this.call('sendText', command, true);
  }

  type(text: string) {
    return this.call('sendText', text, false);
  }

  async focus() {
    await this.call('show', false);
    await this.window.waitForFocusIn(this.name);
  }

  close() {
    return this.call('dispose');
  }

  /** The rows on screen. It brings the terminal to the front of the panel, without focusing it. */
  async screen() {
    await waitFor(`${this.name} to be in front`, () =>
      this.call('show', true).then(({ wasActive }) => wasActive),
    );
    const rows = await this.window.page.evaluate(() =>
      [...document.querySelectorAll('.terminal-wrapper.active .xterm-rows > div')]
        .filter((row) => row.checkVisibility())
        .map((row) => row.textContent!),
    );
    return rows
      .map((row) => row.replaceAll('\u00a0', ' ').trimEnd())
      .join('\n')
      .trimEnd();
  }

  waitForText(pattern: RegExp) {
    return eventually(async () => {
      const screen = await this.screen();
      assert.match(screen, pattern);
      return screen;
    });
  }

  private call(method: 'sendText' | 'show' | 'dispose', ...args: unknown[]) {
    // After a reload the terminals come back some time after the extensions.
    return waitFor(`the terminal ${this.name}`, () =>
      this.window.evaluate(
        async (vscode, call) => {
          for (const terminal of vscode.window.terminals) {
            if ((await terminal.processId) !== call.shellPid) continue;
            Reflect.apply(terminal[call.method], terminal, call.args);
            return { wasActive: terminal === vscode.window.activeTerminal };
          }
          return false;
        },
        { shellPid: this.shellPid, method, args },
      ),
    );
  }
}
