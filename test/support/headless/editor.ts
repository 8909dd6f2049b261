import { mkdirSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import path from 'node:path';
import { PRODUCT_VERSION } from '../../../bridge/common/protocol/messages';
import { installLauncher } from '../../../bridge/common/setup/launcher';
import { launcherPath } from '../../../bridge/common/store/folders';
import { makeTemporaryFolder } from '../../../scripts/temporary-folder';
import { StandInAgent } from './agent';
import { buildPrograms } from './programs';
import { HeadlessTerminal, signal } from './terminal';
import { HeadlessWindow } from './window';

/**
 * The product without an interface, on Linux, with a home and a socket folder of its own. This process plays
 * the editor: it is the parent of the windows and of the terminals.
 *
 *     const editor = await HeadlessEditor.start();
 *     const window = await editor.openWindow();
 *     const agent = await editor.startAgent(await editor.openTerminal(window));
 *     await window.evaluate(({ core }) => core.sessions.all().length);
 *     await editor.close();
 */
export class HeadlessEditor {
  readonly root = makeTemporaryFolder('headless-');
  readonly socketFolder = path.join(this.root, 'sockets');
  readonly home = path.join(this.root, 'home');
  readonly dataFolder = path.join(this.home, '.socratic-shell');
  readonly launcher = launcherPath(this.dataFolder);
  readonly environment = { HOME: this.home, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
  readonly windows: HeadlessWindow[] = [];
  readonly terminals: HeadlessTerminal[] = [];
  private programs!: Awaited<ReturnType<typeof buildPrograms>>;
  private made = 0;

  static async start() {
    const editor = new HeadlessEditor();
    const { root, home, dataFolder, socketFolder } = editor;
    const bundleFolder = path.join(root, 'dist');
    // Claude Code's folder of status files, which a window watches.
    mkdirSync(path.join(home, '.claude/sessions'), { recursive: true });
    editor.programs = await buildPrograms(bundleFolder, socketFolder);
    installLauncher({ bundleFolder, dataFolder, runtime: process.execPath, version: PRODUCT_VERSION });
    return editor;
  }

  async openWindow() {
    const window = new HeadlessWindow(this.programs.window, this.newFolder('storage'), this.environment);
    this.windows.push(window);
    await window.start();
    return window;
  }

  /** An interactive bash, in a new folder unless one is given. */
  async openTerminal(window: HeadlessWindow, folder = this.newFolder('project')) {
    const terminal = new HeadlessTerminal(folder, this.environment);
    this.terminals.push(terminal);
    await terminal.atPrompt();
    window.attach(terminal);
    return terminal;
  }

  /** Resolves once its bridge has answered and it is idle. A window may not have claimed it yet. */
  startAgent(terminal: HeadlessTerminal) {
    const socket = path.join(this.root, `control-${++this.made}`);
    return StandInAgent.start(
      terminal,
      [process.execPath, this.programs.agent, socket, this.launcher],
      socket,
    );
  }

  /** The processes that work in this editor's folder, which are all that it started, orphans included. */
  processes() {
    return readdirSync('/proc').flatMap((pid) => {
      try {
        return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(`${this.root}/`) ? +pid : [];
      } catch {
        return [];
      }
    });
  }

  async close() {
    for (const window of this.windows) window.destroy();
    for (const terminal of this.terminals) terminal.destroy();
    for (const pid of this.processes()) signal(pid, 'SIGKILL');
    await Promise.all(this.windows.map((window) => window.ended));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private newFolder(kind: string) {
    const folder = path.join(this.root, `${kind}-${++this.made}`);
    mkdirSync(folder);
    return folder;
  }
}
