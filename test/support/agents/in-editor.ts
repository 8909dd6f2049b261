import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import psList from 'ps-list';
import { endpointIn } from '../../../bridge/common/protocol/endpoints';
import { diagnose } from '../../../bridge/common/protocol/messages';
import { systemLocations } from '../../../bridge/common/protocol/socket-folders';
import { queryWindow } from '../../../bridge/common/protocol/window-queries';
import type { Editor, EditorOptions } from '../editor';
import type { EditorWindow } from '../editor-window';
import { useEditorWithPrograms, type Programs } from '../editor-with-programs';
import { isRunning } from '../fake-agent/fake-agent';
import type { Terminal } from '../terminal';
import { eventually, waitFor } from '../wait';
import { MockModel } from './mock-model';
import { KEY_GAP_MS, prepareAgent, RECIPES, type Recipe } from './recipes';

const SETTLED_MS = 600;
const START_PATIENCE_MS = 60_000;
/** Small letters, so that an agent's whole screen fits in the panel. */
const SETTINGS = { 'terminal.integrated.fontSize': 8 };
/** Start Session connects opencode through this variable, so it is the one that gets past `env -i`. */
const LAUNCH_VARIABLE = '${OPENCODE_CONFIG_CONTENT:+"OPENCODE_CONFIG_CONTENT=$OPENCODE_CONFIG_CONTENT"}';

/** A real agent in one of the editor's terminals. */
export class RealAgent {
  constructor(
    readonly recipe: Recipe,
    readonly model: MockModel,
    readonly terminal: Terminal,
  ) {}

  until(pattern: RegExp) {
    return eventually(async () => assert.match(await this.terminal.screen(), pattern), START_PATIENCE_MS);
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

  async press(keys: readonly string[]) {
    for (const key of keys) {
      await this.terminal.type(key);
      await delay(KEY_GAP_MS);
    }
  }

  /** Accepts our hooks, where the agent asks about them. */
  async trustHooks() {
    if (!this.recipe.hookTrust) return;
    await this.until(this.recipe.hookTrust.dialog);
    await this.settled();
    await this.press(this.recipe.hookTrust.accept);
  }

  /** Waits for the input box, and gives the session. */
  async ready() {
    await this.until(this.recipe.ready);
    await this.settled();
    return this.terminal.window.editor.waitForSession(this.terminal);
  }

  /** The first request of a turn that holds the text. */
  requestWith(text: string) {
    return waitFor(
      `a request with "${text}"`,
      () => this.model.mainRequests.find((request) => request.text.includes(text)),
      START_PATIENCE_MS,
    );
  }

  /** Does what is left to the user after an ask, and gives the model's request. */
  async finishAsk(outcome: string, question: string) {
    assert.match(outcome, /^(typed|submitted)$/);
    if (outcome === 'typed') {
      await this.settled();
      await this.press(['\r']);
    }
    return this.requestWith(question);
  }

  /** Asks about the editor's selection, which must be routed to this agent, and waits for the turn's end. */
  async ask(question: string) {
    const request = await this.finishAsk(await this.terminal.window.ask(question), question);
    await this.settled();
    return request;
  }

  /** Ends all that runs under the terminal's shell, Codex's daemon included, and leaves the shell. */
  async kill() {
    const processes = await psList();
    const tree = new Set([this.terminal.shellPid]);
    for (const parent of tree) for (const { pid, ppid } of processes) if (ppid === parent) tree.add(pid);
    tree.delete(this.terminal.shellPid);
    for (const pid of tree) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (isRunning(pid)) throw error;
      }
    }
  }
}

/** One window, in which the five agents are on PATH under their own names, each with a mock model. */
export class RealAgents {
  editor!: Editor;
  window!: EditorWindow;
  readonly models = new Map<string, MockModel>();
  private readonly running: RealAgent[] = [];
  private programs!: Programs;

  async open(editor: Editor, programs: Programs, trusted: string[]) {
    [this.editor, this.programs] = [editor, programs];
    const folders = trusted.map((folder) => editor.path('workspace', folder));
    for (const recipe of RECIPES) {
      const model = await MockModel.start();
      this.models.set(recipe.id, model);
      const line = prepareAgent(recipe, { home: editor.home, folders, modelUrl: model.url }).shellLine();
      programs.install(recipe.id, `exec ${line.replace('env -i', () => `env -i ${LAUNCH_VARIABLE}`)} "$@"`);
    }
    this.window = await editor.openWindow('workspace');
    await (await this.window.createTerminal({ name: 'first' })).focus();
    for (let step = 0; step < 5; step++)
      await this.window.executeCommand('workbench.action.terminal.resizePaneUp');
    await this.window.reset();
  }

  /** Types the agent's command into a new terminal, as a user does. Await `ready()` next. */
  async start(
    recipe: Recipe,
    { cwd, name = recipe.id, args = '' }: { cwd: string; name?: string; args?: string },
  ) {
    const terminal = await this.window.createTerminal({ name, cwd });
    await terminal.run(`${path.join(this.programs.folder, recipe.id)} ${args}`);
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

  async reset() {
    for (const agent of this.running.splice(0)) await agent.kill();
    for (const model of this.models.values()) {
      model.clearScript();
      model.requests.length = 0;
    }
    await this.window?.reset();
  }
}

/** For the enclosing `describe`. The agents trust the given folders of the workspace, and end after each test. */
export function useRealAgents(trusted: string[], options: Omit<EditorOptions, 'environment'> = {}) {
  const agents = new RealAgents();
  useEditorWithPrograms({ ...options, settings: { ...SETTINGS, ...options.settings } }, (editor, programs) =>
    agents.open(editor, programs, trusted),
  );
  afterEach('end the agents', () => agents.reset());
  after('stop the models', () => Promise.all([...agents.models.values()].map((model) => model.close())));
  return agents;
}
