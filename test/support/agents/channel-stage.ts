import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PRODUCT_VERSION } from '../../../bridge/common/base/constants';
import { unlessFailing } from '../../../bridge/common/base/errors';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { applyPlan, planConnect } from '../../../bridge/common/setup/connect/plan';
import { planLaunch, writeLaunchFiles } from '../../../bridge/common/setup/launch';
import { installLauncher } from '../../../bridge/common/setup/launcher';
import { launcherPath, sessionFolder, sessionIdOf } from '../../../bridge/common/store/folders';
import { SocketChannel } from '../../../extension/channels/socket-channel';
import { makeTemporaryFolder } from '../../../scripts/temporary-folder';
import { programs } from '../integration/programs';
import { MockModel } from './mock-model';
import { Pty } from './pty';
import { agentIdOf, prepareAgent, type PreparedAgent, type Recipe } from './recipes';
import { agentWithId } from './temporary-home';

const quietLog = { info: () => undefined, warn: console.warn, error: console.error };

/** A real agent on a bare pty, with the real launcher, and the window's end of its channel in this process. */
export class ChannelStage {
  readonly root = makeTemporaryFolder('c-');
  readonly home = join(this.root, 'h');
  readonly folder = join(this.root, 'project');
  readonly dataFolder = join(this.home, '.socratic-shell');
  model!: MockModel;
  prepared!: PreparedAgent;
  pty!: Pty;
  channel!: SocketChannel;
  storage!: string;

  constructor(readonly recipe: Recipe) {}

  get agent() {
    return agentWithId(agentIdOf(this.recipe));
  }

  get context() {
    const { home, dataFolder, prepared } = this;
    return { home, dataFolder, environment: prepared.environment, launcher: launcherPath(dataFolder) };
  }

  /** The background server that the agent has started in this home, while it runs. */
  get serverPid(): number | undefined {
    const { serverFile } = this.recipe;
    return unlessFailing(() => {
      const { pid } = JSON.parse(readFileSync(join(this.home, serverFile!), 'utf8'));
      const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
      return variables.includes(`HOME=${this.home}`) ? pid : undefined;
    });
  }

  async prepare() {
    const { home, folder, dataFolder } = this;
    mkdirSync(folder);
    this.model = await MockModel.start();
    this.prepared = prepareAgent(this.recipe, { home, folders: [folder], modelUrl: this.model.url });
    const { bundleFolder } = await programs();
    await installLauncher({ bundleFolder, dataFolder, runtime: process.execPath, version: PRODUCT_VERSION });
    return this;
  }

  async connect() {
    await applyPlan(await planConnect(this.agent, this.context, { allowTools: true, experimental: true }));
  }

  /** Starts the agent as Start Session does. */
  async launch(...args: string[]) {
    const installation = { path: this.prepared.program, extraPath: [] };
    const plan = await planLaunch(this.agent, installation, this.context, { allowTools: false });
    writeLaunchFiles(plan);
    this.pty = new Pty(this.prepared.shellLine([...plan.args, ...args], plan.environment), this.folder);
    await this.pty.until(this.recipe.ready);
  }

  /** Opens the channel, as a window does that has found the agent or has been reloaded. */
  async listen() {
    const root = (await openProcessTable().get(this.pty.processes()[0].pid))!;
    const id = sessionIdOf(root);
    const storage = (this.storage = sessionFolder(this.dataFolder, id));
    mkdirSync(storage, { recursive: true });
    this.channel?.dispose();
    const owner = { id, storage, process: { root, commandLine: [] }, family: [root], isOwned: () => true };
    this.channel = new SocketChannel(owner, quietLog);
  }

  async openChannel() {
    await this.listen();
    await this.pty.until(() => this.channel.isReady);
  }

  async send(text: string) {
    await this.pty.until(() => this.channel.isReady);
    return this.channel.send(text);
  }

  /** The first request of a turn that holds the text. */
  async requestWith(text: string) {
    const find = () => this.model.mainRequests.find((request) => request.text.includes(text));
    await this.pty.until(find);
    return find()!;
  }

  async close() {
    this.channel?.dispose();
    await this.pty?.close();
    if (this.serverPid) process.kill(this.serverPid, 'SIGKILL');
    await this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
