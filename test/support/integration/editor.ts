import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { DATA_FOLDER_VARIABLE, PRODUCT_VERSION } from '../../../bridge/common/base/constants';
import type { SessionListing } from '../../../bridge/common/protocol/messages';
import { installLauncher } from '../../../bridge/common/setup/launcher';
import { launcherPath } from '../../../bridge/common/store/folders';
import { makeTemporaryFolder } from '../../../scripts/temporary-folder';
import { FakeAgent, type FakeAgentOptions } from '../fake-agent/fake-agent';
import { usesMacHarness, workingFoldersByLsof } from '../macos/harness';
import { installStandIns, isAsMacos } from '../macos/stand-ins';
import { ON_LINUX, ON_WINDOWS } from '../systems';
import { eventually } from '../wait';
import { programs } from './programs';
import { signal, type HeadlessTerminal } from './terminal';
import { HeadlessWindow } from './window';

export interface EditorOptions {
  /** The home folder's path within the temporary folder. */
  homeName?: string;
}

/**
 * The product without an interface, with a home and a socket folder of its own. This process plays the editor:
 * it is the parent of the windows and of the terminals.
 *
 *     const window = await editor.openWindow();
 *     const agent = await window.startAgent({ hooks: true });
 *     assert.equal((await window.ask('Why?')).outcome, 'submitted');
 */
export class HeadlessEditor {
  root!: string;
  home!: string;
  socketFolder!: string;
  dataFolder!: string;
  launcher!: string;
  /** That of a terminal. */
  environment!: Record<string, string>;
  readonly windows: HeadlessWindow[] = [];
  readonly terminals: HeadlessTerminal[] = [];
  private readonly agents: FakeAgent[] = [];
  private agentProgram!: string;

  async start({ homeName = 'home' }: EditorOptions = {}) {
    this.agentProgram = (await programs()).agent;
    this.root = makeTemporaryFolder('headless-');
    this.home = this.path(homeName);
    this.socketFolder = this.path('sockets');
    this.dataFolder = path.join(this.home, '.socratic-shell');
    this.launcher = launcherPath(this.dataFolder);
    this.environment = this.terminalEnvironment();
    // A window watches Claude Code's folder of status files.
    for (const folder of [path.join(this.home, '.claude/sessions'), this.path('agents')])
      mkdirSync(folder, { recursive: true });
    if (isAsMacos) await installStandIns(this.root);
    await this.install(PRODUCT_VERSION);
    return this;
  }

  protected terminalEnvironment(): Record<string, string> {
    const LANG = ON_LINUX ? 'C.UTF-8' : 'en_US.UTF-8';
    return { HOME: this.home, PATH: `/usr/bin:/bin:${path.dirname(this.launcher)}`, LANG };
  }

  /** Puts the launcher and its copy of the bridge in place, as that release does when it activates. */
  async install(version: string) {
    const { bundleFolder } = await programs();
    await installLauncher({ bundleFolder, dataFolder: this.dataFolder, runtime: process.execPath, version });
  }

  get windowEnvironment() {
    // A window that guesses at tmux's socket must not come upon the user's own.
    return { ...this.environment, [DATA_FOLDER_VARIABLE]: this.dataFolder, TMUX_TMPDIR: this.root };
  }

  /** Resolves a path against the temporary folder. */
  path(...segments: string[]) {
    return path.resolve(this.root, ...segments);
  }

  writeFiles(files: Record<string, string>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  /** Windows on the same folder share their recent asks and remembered choices. By default it is a new one. */
  async openWindow(folder = `project-${this.windows.length + 1}`, wrapper?: string[]) {
    const storage = this.path('storage', createHash('sha256').update(folder).digest('hex').slice(0, 8));
    for (const made of [this.path(folder), storage]) mkdirSync(made, { recursive: true });
    const window = new HeadlessWindow(this, this.path(folder), storage, wrapper);
    this.windows.push(window);
    await window.start();
    return window;
  }

  /** A fake agent that is not started yet. `HeadlessWindow.startAgent` covers the usual case. */
  prepareAgent(options?: FakeAgentOptions) {
    const paths = { folder: this.path('agents'), program: this.agentProgram, launcher: this.launcher };
    const agent = new FakeAgent({ ...paths, node: process.execPath }, options);
    this.agents.push(agent);
    return agent;
  }

  /** Runs the launcher from outside the editor. It rejects, with `code` and `stderr`, if that fails. */
  runLauncher(args: string[]) {
    return promisify(execFile)(this.launcher, args, { cwd: this.home, env: { HOME: this.home, PATH: '' } });
  }

  /** What `sessions --json` lists, which is those of every window. */
  async sessions(): Promise<SessionListing[]> {
    return JSON.parse((await this.runLauncher(['sessions', '--json'])).stdout);
  }

  /** The processes that work in this editor's folder, which are all that it started, orphans included. */
  processes() {
    if (usesMacHarness)
      return workingFoldersByLsof().flatMap(({ pid, folder }) =>
        folder.startsWith(`${this.root}/`) ? pid : [],
      );
    return readdirSync('/proc').flatMap((pid) => {
      try {
        return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(`${this.root}/`) ? +pid : [];
      } catch {
        return [];
      }
    });
  }

  /** Ends all that it started, and removes its folder. It can then be started again. */
  async stop() {
    if (!this.root) return;
    await Promise.all(this.windows.splice(0).map((window) => window.close()));
    for (const terminal of this.terminals.splice(0)) terminal.close();
    for (const pid of this.processes()) signal(pid, 'SIGKILL');
    for (const agent of this.agents.splice(0)) agent.dispose();
    // On Windows a process that is still ending holds its folder, and rmSync's own retries do not wait for that.
    await eventually(() => rmSync(this.root, { recursive: true, force: true }));
  }
}

export type UseOptions = EditorOptions & { each?: boolean };

/** Its tests are skipped on Windows, which has `useWindowsEditor`. */
export function useHeadlessEditor(options: UseOptions = {}) {
  before(function () {
    if (ON_WINDOWS) this.skip();
  });
  return useEditor(new HeadlessEditor(), options);
}

/** One editor for the enclosing `describe`, or with `each` a new one for each of its tests. */
export function useEditor<Editor extends HeadlessEditor>(
  editor: Editor,
  { each = false, ...options }: UseOptions,
) {
  (each ? beforeEach : before)('start the editor', () => editor.start(options));
  afterEach(function () {
    if (this.currentTest?.state !== 'failed') return;
    for (const { log } of editor.windows) console.log(log.slice(-20).join('\n').replace(/^/gm, '        '));
  });
  (each ? afterEach : after)('stop the editor', () => editor.stop());
  return editor;
}
