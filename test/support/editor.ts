import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type { BrowserContext } from 'playwright-core';
import { spendOffer } from '../../extension/features/start/unconnected';
import manifest from '../../package.json';
import { installExtension, startCodeServer, type CodeServer } from '../../scripts/editors/code-server';
import {
  obtainCodeServer,
  type CodeServerProgram,
  type Release,
} from '../../scripts/editors/code-server-cache';
import {
  addHelperExtension,
  bundleProgram,
  writeSettings,
  type Profile,
} from '../../scripts/editors/profile';
import { cacheFolder, projectRoot } from '../../scripts/project';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { openBrowser } from './browser';
import { ControlServer } from './control-channel';
import { EditorWindow } from './editor-window';
import { FakeAgent, shellQuote, type FakeAgentOptions } from './fake-agent/fake-agent';
import { waitFor } from './wait';

export interface EditorOptions {
  release?: Release;
  /** By default, the one that `npm run package` wrote. */
  vsix?: string;
  /** The home folder's path within the temporary folder. */
  homeName?: string;
  settings?: Record<string, unknown>;
  environment?: Record<string, string>;
  /** False for a VSIX that does not activate with its window. */
  activatesByItself?: boolean;
  /** Every extension that ships with the editor, where otherwise only `NEEDED_BUILT_INS` load. */
  allBuiltIns?: boolean;
}

export const TEST_SETTINGS = {
  // What no test looks at is not drawn, and nothing blinks: each frame is painted in software.
  'breadcrumbs.enabled': false,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.quickSuggestions': { other: 'off' },
  'editor.stickyScroll.enabled': false,
  'terminal.integrated.shellIntegration.decorationsEnabled': 'never',
  'terminal.integrated.stickyScroll.enabled': false,
  'terminal.integrated.suggest.enabled': false,
  'workbench.iconTheme': null,
  'workbench.localHistory.enabled': false,
  'workbench.hover.delay': 300,
  'files.autoSave': 'off',
  'git.enabled': false,
  // The editor's search for open ports reads all of /proc, and keeps the extension host busy.
  'remote.autoForwardPorts': false,
  'remote.autoForwardPortsSource': 'output',
  'terminal.integrated.confirmOnKill': 'never',
  'terminal.integrated.defaultProfile.linux': 'bash',
  'terminal.integrated.defaultProfile.osx': 'bash',
  // The DOM renderer, whose text the tests can read.
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.localEchoEnabled': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.reduceMotion': 'on',
};

/** The others slow every load of a window, and start language servers that no test uses. */
const NEEDED_BUILT_INS = [
  ...['git', 'git-base', 'ipynb', 'notebook-renderers', 'theme-defaults'],
  ...['javascript', 'json', 'markdown-basics', 'python', 'typescript-basics'],
];

/** A setting that means nothing. */
export const SPARE_SETTING = 'testDriver.spare';

const DRIVER_CONTRIBUTES = {
  configuration: { properties: { [SPARE_SETTING]: { type: 'number' } } },
  // An extension can register a language model only for a vendor that its manifest declares.
  languageModelChatProviders: [{ vendor: 'test', displayName: 'Test' }],
};

export const packagedVsix = path.join(projectRoot, `${manifest.name}-${manifest.version}.vsix`);

/** A code-server with the VSIX installed, a temporary home and profile, and a browser logged in to it. */
export class Editor {
  root!: string;
  home!: string;
  launcher!: string;
  profile!: Profile;
  server!: CodeServer;
  browser!: BrowserContext;
  drivers!: ControlServer;
  activatesByItself = true;
  readonly windows: EditorWindow[] = [];
  /** The shells of the terminals that the tests made. */
  readonly shellPids = new Set<number>();
  private readonly agents: FakeAgent[] = [];
  private builtIns?: string[];
  program!: CodeServerProgram;

  async start({ release, vsix = packagedVsix, homeName = 'home', ...options }: EditorOptions = {}) {
    this.program = await obtainCodeServer(release);
    this.activatesByItself = options.activatesByItself ?? true;
    this.root = makeTemporaryFolder('socratic-test-');
    this.home = this.path(homeName);
    this.launcher = path.join(this.home, '.socratic-shell/bin/socratic-shell');
    this.drivers = new ControlServer(this.path('driver.sock'));
    const environment = {
      HOME: this.home,
      PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      SOCRATIC_SHELL_TEST_DRIVER: this.drivers.socketPath,
      ...options.environment,
    };
    this.profile = { folder: this.path('profile'), environment };
    this.writeShellStartUp();
    // The offer to connect would come in whichever test first has an agent with no bridge.
    spendOffer(path.join(this.home, '.socratic-shell'));
    await Promise.all([
      writeSettings(this.profile, { ...TEST_SETTINGS, ...options.settings }),
      addHelperExtension(
        this.profile,
        'test-driver',
        path.join(__dirname, 'driver-extension/extension.ts'),
        DRIVER_CONTRIBUTES,
      ),
      bundleProgram(path.join(__dirname, 'fake-agent/program.ts'), this.path('fake-agent.js')),
    ]);
    await this.install(vsix);
    this.builtIns = options.allBuiltIns ? undefined : NEEDED_BUILT_INS;
    await this.serve();
    return this;
  }

  /** As after a power cut: the editor and all in its terminals are killed, and it starts with no window. */
  async reboot() {
    await this.server.stop();
    await this.browser.browser()?.close();
    this.windows.length = 0;
    await this.serve();
  }

  private async serve() {
    this.server = await startCodeServer(this.program, this.profile, this.builtIns);
    this.browser = await openBrowser(this.server);
  }

  writeShellStartUp() {
    // The system's profile resets PATH, and may put the machine's own agents on it.
    this.writeFiles({
      [path.join(this.home, '.bashrc')]: `PATH=${shellQuote(this.profile.environment.PATH!)}\nPS1='$ '\n`,
      [path.join(this.home, '.bash_profile')]: '. ~/.bashrc\n',
    });
  }

  install(vsix: string) {
    return installExtension(this.program, this.profile, vsix);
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

  openWindow(folder: string) {
    return new EditorWindow(this, folder).open();
  }

  /** A fake agent that is not started yet. `EditorWindow.startAgent` covers the usual case. */
  prepareAgent(options?: FakeAgentOptions) {
    const paths = { folder: this.root, program: this.path('fake-agent.js'), launcher: this.launcher };
    const agent = new FakeAgent({ ...paths, node: process.execPath }, options);
    this.agents.push(agent);
    return agent;
  }

  /** Runs the launcher from outside the editor. It rejects, with `code` and `stderr`, if that fails. */
  runLauncher(args: string[], env: Record<string, string> = {}) {
    return promisify(execFile)(this.launcher, args, { env: { HOME: this.home, PATH: '', ...env } });
  }

  async endedSessions(): Promise<
    { id: string; agent: string; terminal: string; cwd: string; endedAt: string; summary?: string }[]
  > {
    return JSON.parse((await this.runLauncher(['sessions', '--ended', '--json'])).stdout);
  }

  async sessions() {
    return (await Promise.all(this.windows.map((window) => window.sessions()))).flat();
  }

  waitForSession({ shellPid }: { shellPid: number }) {
    return waitFor(`a session in the terminal of process ${shellPid}`, async () =>
      (await this.sessions()).find((session) => session.shellPid === shellPid),
    );
  }

  /** Keeps a screenshot of each window, the logs, and what the fake agents read. */
  async keepEvidence(title: string) {
    if (!this.profile) return;
    const folder = path.join(cacheFolder, 'test-failures', title.replace(/\W+/g, '-').slice(0, 120));
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(this.root, { recursive: true, encoding: 'utf8' })) {
      if (/(\.log|\/received)$/.test(name)) cpSync(this.path(name), path.join(folder, name));
    }
    await Promise.allSettled(
      this.windows.map((window, index) => window.screenshot(path.join(folder, `window-${index + 1}.png`))),
    );
    console.log(`      Screenshots and logs: ${folder}`);
  }

  endAgents() {
    for (const agent of this.agents.splice(0)) agent.dispose();
  }

  async stopPrograms() {
    this.endAgents();
    await this.browser?.browser()?.close();
    await this.server?.stop();
    this.drivers?.close();
  }

  async stop() {
    await this.stopPrograms();
    if (this.root) rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Keeps evidence when `setUp` or a test of the enclosing `describe` fails. */
export function setUpWithEvidence(editor: Editor, setUp: () => Promise<unknown>) {
  before('set up the editor', async function () {
    // The first run may have to download the editor.
    this.timeout(600_000);
    try {
      await setUp();
    } catch (error) {
      await editor.keepEvidence(this.test!.fullTitle());
      throw error;
    }
  });
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') await editor.keepEvidence(this.currentTest.fullTitle());
  });
}

/** A private editor for the enclosing `describe`. It costs a cold start, so prefer `useSharedEditor`. */
export function useEditor(options: EditorOptions = {}, setUp?: (editor: Editor) => Promise<unknown>) {
  const editor = new Editor();
  setUpWithEvidence(editor, async () => {
    await editor.start(options);
    await setUp?.(editor);
  });
  after('stop the editor', () => editor.stop());
  return editor;
}
