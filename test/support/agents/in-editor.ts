import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { endpointIn } from '../../../bridge/common/protocol/endpoints';
import { diagnose } from '../../../bridge/common/protocol/messages';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { queryWindow } from '../../../bridge/common/protocol/window-queries';
import { Editor } from '../editor';
import type { EditorWindow } from '../editor-window';
import { Programs } from '../programs-folder';
import type { Terminal } from '../terminal';
import { eventually } from '../wait';
import { connectedFiles } from './checked-connect';
import { MockModel } from './mock-model';
import { RealAgent } from './real-agent';
import { agentIdOf, prepareAgent, RECIPES, type PreparedAgent, type Recipe } from './recipes';

/** The folders of the workspace that the agents trust. */
const TRUSTED = ['project', 'other', 'repository', ...RECIPES.map(({ id }) => id)];
/** Small letters, so that an agent's whole screen fits in the panel. */
const SETTINGS = { 'terminal.integrated.fontSize': 8 };
/** A launch connects an agent or names an account through these, so they are the ones that get past `env -i`. */
const LAUNCH_VARIABLES = [
  'OPENCODE_CONFIG_CONTENT',
  'OPENCODE_TUI_CONFIG',
  'CLAUDE_CONFIG_DIR',
  'QWEN_CODE_SYSTEM_DEFAULTS_PATH',
]
  .map((name) => `\${${name}:+"${name}=$${name}"}`)
  .join(' ');
/** As the editor's terminal sets it. */
const COLOURS = { COLORTERM: 'truecolor' };

/** One window, in which the real agents are on PATH under their own names, each with a mock model. */
export class RealAgents {
  readonly editor = new Editor();
  window!: EditorWindow;
  private readonly programs = new Programs();
  private readonly models = new Map<string, MockModel>();
  private readonly prepared = new Map<string, PreparedAgent>();
  private readonly running: RealAgent[] = [];
  private opened?: Promise<void>;

  constructor(private readonly vsix?: string) {}

  open() {
    return (this.opened ??= this.openWindow());
  }

  /** Gives each agent a new model and its own settings, with no Connect and no trust that a test has granted. */
  async prepare() {
    const { editor } = this;
    rmSync(path.join(editor.home, '.socratic-shell/connections'), { recursive: true, force: true });
    const folders = TRUSTED.map((folder) => editor.path('workspace', folder));
    for (const recipe of RECIPES) {
      const model = await MockModel.start();
      this.models.set(recipe.id, model);
      // Those of a second recipe are the first one's, which has just written its settings among them.
      for (const file of recipe.agentId ? [] : connectedFiles(editor, recipe)) rmSync(file, { force: true });
      this.prepared.set(recipe.id, prepareAgent(recipe, { home: editor.home, folders, modelUrl: model.url }));
      this.install(recipe, recipe.id);
    }
  }

  /** Under its agent's name, this recipe is the version that the editor finds and starts. */
  install(recipe: Recipe, name = agentIdOf(recipe)) {
    const command = this.shellLine(recipe).replace('env -i', () => `env -i ${LAUNCH_VARIABLES}`);
    this.programs.install(name, `exec ${command} "$@"`);
  }

  shellLine({ id }: Recipe, args?: readonly string[], environment?: Record<string, string>) {
    return this.prepared.get(id)!.shellLine(args, { ...COLOURS, ...environment });
  }

  /** Types the agent's command into a new terminal, as a user does. Await `ready()` next. */
  async start(recipe: Recipe, { cwd, name = recipe.id }: { cwd: string; name?: string }) {
    if (recipe.agentId) this.install(recipe);
    const terminal = await this.window.createTerminal({ name, cwd });
    await terminal.run(path.join(this.programs.folder, recipe.id));
    return this.adopt(recipe, terminal);
  }

  /** For an agent that the extension started. */
  adopt(recipe: Recipe, terminal: Terminal) {
    const agent = new RealAgent(recipe, this.models.get(recipe.id)!, terminal);
    this.running.push(agent);
    return agent;
  }

  /** This window's terminals, sessions and unclaimed bridges. */
  diagnosis() {
    const locations = systemLocations();
    const endpoint = endpointIn(locations.folders[0], this.window.extensionHostPid, locations);
    return queryWindow(endpoint, diagnose, {}, 10_000);
  }

  /** These agents, and no others, have a bridge that their own terminal has claimed. */
  assertClaimed(...agents: RealAgent[]) {
    return eventually(async () => {
      const { sessions } = await this.diagnosis();
      assert.deepEqual(
        new Set(
          sessions.flatMap(({ connected, agent, shellPid }) => (connected ? `${agent} ${shellPid}` : [])),
        ),
        new Set(agents.map(({ recipe, terminal }) => `${agentIdOf(recipe)} ${terminal.shellPid}`)),
      );
    });
  }

  async reset() {
    await this.endAgents();
    await this.window.reset();
  }

  async close() {
    if (!this.opened) return;
    await this.endAgents();
    await this.editor.stop();
    rmSync(this.programs.folder, { recursive: true, force: true });
  }

  private async endAgents() {
    for (const agent of this.running.splice(0)) await agent.kill();
    await Promise.all([...this.models.values()].map((model) => model.close()));
    this.models.clear();
  }

  private async openWindow() {
    this.programs.create();
    await this.editor.start({ vsix: this.vsix, settings: SETTINGS, environment: this.programs.environment });
    await this.openWorkspace();
    await this.window.reset();
  }

  /** Kills the editor with its agents, and opens the workspace again. */
  async reboot() {
    await this.editor.reboot();
    for (const agent of this.running.splice(0)) await agent.kill();
    await this.openWorkspace();
  }

  private async openWorkspace() {
    this.window = await this.editor.openWindow('workspace');
    await (await this.window.createTerminal({ name: 'first' })).focus();
    for (let step = 0; step < 5; step++)
      await this.window.executeCommand('workbench.action.terminal.resizePaneUp');
  }
}

function use(agents: RealAgents) {
  before('open the window', () => agents.open());
  afterEach(async function () {
    if (this.currentTest?.state === 'failed') await agents.editor.keepEvidence(this.currentTest.fullTitle());
  });
  beforeEach('prepare the agents', () => agents.prepare());
  afterEach('end the agents', () => agents.reset());
  return agents;
}

const shared = new RealAgents();
// The benchmarks use this file without mocha.
globalThis.after?.('stop the editor of the real agents', () => shared.close());

/** Gives the enclosing `describe` the window that the whole run shares. The agents end after each test. */
export const useRealAgents = () => use(shared);

/** The same window, with agents that go on from one test to the next. */
export function useRealAgentsThroughout() {
  before('open the window', () => shared.open());
  before('prepare the agents', () => shared.prepare());
  after('end the agents', () => shared.reset());
  return shared;
}

/** The same in an editor of its own, which has another VSIX. */
export function useRealAgentsWith(vsix: string) {
  const agents = use(new RealAgents(vsix));
  after('stop the editor', () => agents.close());
  return agents;
}
