import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { builtInAgents } from '../../../bridge/common/agents/catalog';
import { showsOnly } from '../../../bridge/common/agents/screen';
import type { TerminalSize } from '../../../bridge/common/platform/system';
import { applyPlan, planConnect } from '../../../bridge/common/setup/connect/plan';
import { makeTemporaryFolder } from '../../../scripts/temporary-folder';
import { MockModel, type Reply } from '../agents/mock-model';
import { isGone, Pty } from '../agents/pty';
import { agentIdOf, KEY_GAP_MS, prepareAgent, type PreparedAgent, type Recipe } from '../agents/recipes';
import { installRecordingLauncher } from '../agents/recording-launcher';
import { expectationOf, isMet } from './expectations';
import { READERS } from './readers';
import { recordingOf, type Recording } from './recordings';

/** A classic terminal, a split, and VS Code's panel. */
const SIZES = [
  { columns: 80, rows: 24 },
  { columns: 45, rows: 30 },
  { columns: 200, rows: 12 },
];
const STEADY_MS = 350;
/** A screen on which text streams is never steady. */
const LONGEST_REPAINT_MS = 900;

const LATEST_DRAWING_MS = 3000;

export interface Launch {
  args?: string[];
  /** By default, the terminal is like VS Code's. */
  environment?: Record<string, string>;
  namesColours?: boolean;
  /** The agent runs at the first, and each scene is recorded at all. */
  sizes?: TerminalSize[];
  /** What to wait for, if not the input box. */
  until?: RegExp;
}

/** One real agent with a home and a mock model of its own, and the screens recorded from it so far. */
export class Studio {
  readonly recordings: Recording[] = [];
  pty!: Pty;
  private readonly root = makeTemporaryFolder('agent-');
  readonly home = join(this.root, 'home');
  readonly folder = join(this.home, 'project');
  private readonly prepared: PreparedAgent;
  private sizes = SIZES;

  private constructor(
    readonly recipe: Recipe,
    readonly model: MockModel,
  ) {
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(join(this.folder, 'a.ts'), 'const a = 1;\n');
    this.prepared = prepareAgent(recipe, { home: this.home, folders: [this.folder], modelUrl: model.url });
  }

  static async open(recipe: Recipe) {
    return new Studio(recipe, await MockModel.start());
  }

  get reader() {
    return READERS[this.recipe.id];
  }

  get area() {
    return this.reader.read(this.pty.view);
  }

  /** Changes a file under the home, such as the agent's settings. */
  edit(name: string, change: (text: string) => string) {
    const file = join(this.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, change(readFileSync(file, { encoding: 'utf8', flag: 'a+' })));
  }

  configure(name: string, settings: object) {
    this.edit(name, (text) => JSON.stringify({ ...JSON.parse(text || '{}'), ...settings }));
  }

  async connect() {
    const dataFolder = join(this.home, 'data');
    const launcher = join(dataFolder, 'bin/socratic-shell');
    installRecordingLauncher(launcher);
    const context = { home: this.home, environment: this.prepared.environment, dataFolder, launcher };
    const agent = builtInAgents.find(({ id }) => id === agentIdOf(this.recipe))!;
    await applyPlan(await planConnect(agent, context, { allowTools: true }));
  }

  /** Starts the agent, or starts it again, and does not wait for it. */
  async spawn({ args, environment, namesColours = true, sizes = SIZES }: Launch = {}) {
    await this.pty?.close();
    this.sizes = sizes;
    const line = this.prepared.shellLine(args, { COLORTERM: 'truecolor', ...environment });
    this.pty = new Pty(line, this.folder, { size: sizes[0], namesColours });
  }

  async start(launch: Launch = {}) {
    await this.spawn(launch);
    await this.pty.until(launch.until ?? this.recipe.ready);
    await this.pty.settled();
  }

  /** Presses the keys, and waits for what they bring. */
  async press(keys: readonly string[], until?: RegExp) {
    await this.pty.press(keys);
    if (until) await this.pty.until(until);
    await this.steady();
  }

  async paste(text: string, until?: RegExp) {
    await this.press([`\x1b[200~${text}\x1b[201~`], until);
  }

  async command(text: string, until?: RegExp) {
    await this.press([text]);
    await this.press(['\r'], until);
  }

  /** Submits a prompt, and waits until the model has it. */
  async prompt(text: string, replies: Reply[] = [], until?: RegExp) {
    const asked = this.model.mainRequests.length;
    this.model.script(...replies);
    await this.paste(`${text} `);
    await this.pty.press(['\r']);
    await this.pty.until(() => this.model.mainRequests.length > asked);
    if (until) await this.pty.until(until);
    await this.steady();
  }

  /** Does as the extension would, at the first moment that the reader allows each step. */
  async askAtOnce(message: string, onWait?: () => void) {
    let isPasted = false;
    const listener = this.pty.terminal.onWriteParsed(() => {
      if (isPasted) return;
      isPasted = this.area.kind === 'empty' && this.pty.terminal.modes.bracketedPasteMode;
      if (isPasted) this.pty.write(`\x1b[200~${message}\x1b[201~`);
      else onWait?.();
    });
    await this.pty.until(() => {
      const { area } = this;
      return area.kind === 'draft' && showsOnly(this.reader, area.text, message);
    });
    listener.dispose();
    await delay(KEY_GAP_MS);
    this.pty.write('\r');
    await this.pty.until(() => this.model.mainRequests.some(({ text }) => text.includes(message.trim())));
  }

  /** Records the screen as it is, less the random part of the temporary folder's name. */
  snap(scene: string) {
    const recording = recordingOf(scene, this.pty.terminal);
    const drawing = recording.drawing.replaceAll(basename(this.root).slice(-6), 'XXXXXX');
    this.recordings.push({ ...recording, drawing });
  }

  /** Records the screen at each size. */
  async record(scene: string) {
    const [usual, ...others] = this.sizes;
    await this.snapOnceDrawn(scene);
    for (const size of others) {
      await this.resize(size);
      await this.snapOnceDrawn(scene);
    }
    if (others.length > 0) await this.resize(usual);
  }

  async close() {
    await this.pty?.close();
    this.endDetachedProcesses();
    await this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** An agent's daemon can leave the terminal's tree, but still works in this home, as nothing else does. */
  private endDetachedProcesses() {
    for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
      try {
        if (readlinkSync(`/proc/${pid}/cwd`).startsWith(this.home)) process.kill(Number(pid), 'SIGKILL');
      } catch (error) {
        if (!isGone(error) && (error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
      }
    }
  }

  /** A loaded machine draws late. A screen that is still misread after the wait is kept, for the unit test to show. */
  private async snapOnceDrawn(scene: string) {
    const { cols: columns, rows } = this.pty.terminal;
    const expectation = expectationOf(this.recipe.id, scene, { columns, rows });
    const deadline = Date.now() + LATEST_DRAWING_MS;
    await this.pty.until(() => isMet(expectation, this.reader, this.area) || Date.now() > deadline);
    this.snap(scene);
  }

  private async resize(size: TerminalSize) {
    let repainted = false;
    const listener = this.pty.terminal.onWriteParsed(() => (repainted = true));
    const deadline = Date.now() + LONGEST_REPAINT_MS;
    this.pty.resize(size);
    await this.pty.until(() => repainted || Date.now() > deadline);
    listener.dispose();
    // Gemini CLI repaints at the old size for a while.
    if (this.recipe.id === 'gemini') await this.steady(3 * STEADY_MS);
    else await this.steady();
  }

  private async steady(duration = STEADY_MS) {
    const start = Date.now();
    let [shape, since] = ['', start];
    await this.pty.until(() => {
      const now = this.pty.screen.replace(/[^\p{L}─\n]/gu, '');
      if (now !== shape) [shape, since] = [now, Date.now()];
      if (this.pty.terminal.modes.synchronizedOutputMode) return false;
      return Date.now() - since > duration || Date.now() - start > duration + LONGEST_REPAINT_MS;
    });
  }
}
