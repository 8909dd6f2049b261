import assert from 'node:assert/strict';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { agentOfCommandLine, builtInAgents, headlessArgument } from '../../bridge/common/agents/catalog';
import { applyPlan, planConnect, planDisconnect } from '../../bridge/common/setup/connect/plan';
import { stopDaemon } from '../../bridge/common/setup/daemon';
import { planLaunch } from '../../bridge/common/setup/launch';
import { AgentProber, connectionOf } from '../../bridge/common/setup/probe';
import { targetOf } from '../../bridge/common/setup/target';
import { createAsk } from '../../extension/asks/ask';
import { compose } from '../../extension/asks/compose';
import { AGENT_PROGRAMS, PINNED_AGENTS } from '../../scripts/agent-cache';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { allOrJust } from '../support/agents/matrix';
import { DEFAULT_REPLY, MockModel } from '../support/agents/mock-model';
import { Pty } from '../support/agents/pty';
import { agentIdOf, prepareAgent } from '../support/agents/recipes';
import { installRecordingLauncher } from '../support/agents/recording-launcher';
import { eventually } from '../support/wait';

const PROMPT = `--version is not a flag here,\nnor is "this" 'quoted' $HOME`;
const ATTACHMENT = 'The prompt hook added this.';

for (const recipe of allOrJust('claude', 'codex', 'pi', 'qwen')) {
  const agent = builtInAgents.find(({ id }) => id === agentIdOf(recipe))!;
  const signals = agent.signals!;

  describe(`the real ${agent.name} (${recipe.id})`, function () {
    this.timeout(120_000);
    let root, folder, model, prepared, context, calls, pty;

    beforeEach(async () => {
      root = makeTemporaryFolder('agent-');
      const home = join(root, 'home');
      mkdirSync((folder = join(root, 'project')));
      model = await MockModel.start();
      prepared = prepareAgent(recipe, { home, folders: [folder], modelUrl: model.url });
      const dataFolder = join(home, "it's my data");
      const launcher = join(dataFolder, 'bin/socratic-shell');
      context = { home, environment: prepared.environment, dataFolder, launcher };
      calls = installRecordingLauncher(launcher, { [signals.promptEvent]: signals.addToTurn(ATTACHMENT) });
    });

    afterEach(async () => {
      await pty?.close();
      pty = undefined;
      await model.close();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    });

    const connect = async () => applyPlan(await planConnect(agent, context, { allowTools: true }));
    const named = (kind) => calls().flatMap((call) => (call.kind === kind ? [call.name] : []));
    const reports = () => calls().flatMap(({ name, payload }) => signals.readHook(name, payload) ?? []);
    const launchPlan = (prompt?: string) =>
      planLaunch(agent, { path: prepared.program, extraPath: [] }, context, { prompt, allowTools: true });

    async function start(args: readonly string[]) {
      pty = new Pty(prepared.shellLine(args), folder);
      if (!recipe.hookTrust) return;
      await pty.until(recipe.hookTrust.dialog);
      await pty.settled();
      await pty.press(recipe.hookTrust.accept);
    }

    /** One turn in which the model calls a tool of ours, then one in which it calls `send_message`. */
    async function checkConnected() {
      await pty.until(() => reports().some(({ ending }) => ending === 'normal'));
      assert.deepEqual(named('mcp'), agent.mcpClientNames);
      assert.deepEqual(named('tool'), ['report_status']);
      assert.ok(model.mainRequests[0].text.includes(PROMPT), 'the prompt reaches the model');
      assert.ok(model.mainRequests[0].text.includes(ATTACHMENT), "the hook's output joins the turn");
      assert.deepEqual(
        reports().flatMap(({ prompt, folder }) => (prompt ? [[prompt.trim(), folder]] : [])),
        [[PROMPT, folder]],
      );
      assert.ok(!reports().some(({ state }) => state === 'waiting'));

      const own = pty.processes().filter(({ commandLine }) => agentOfCommandLine(builtInAgents, commandLine));
      assert.equal(own[0].pid, pty.processes()[0].pid);
      for (const { commandLine } of own)
        assert.equal(
          headlessArgument(agent, commandLine),
          commandLine.includes('--service') ? 'serve' : undefined,
        );

      model.script(recipe.asksForMcpTools ? { bridgeTool: 'send_message' } : { shell: 'touch made' });
      await pty.settled();
      await pty.submit('Now something that needs my consent ');
      await pty.until(() => reports().at(-1).state === 'waiting');
      await pty.until(recipe.dialog);
      assert.deepEqual(named('tool'), ['report_status']);
    }

    it('takes the settings that Connect wrote', async () => {
      await connect();
      model.script({ bridgeTool: 'report_status' });
      await start([]);
      await pty.until(() => named('mcp').length > 0 && recipe.ready.test(pty.screen));
      await pty.settled();
      await pty.submit(PROMPT);
      await checkConnected();

      await pty.close();
      await applyPlan(await planDisconnect(agent, context));
      const node = recipe.nodeFolder ?? dirname(process.execPath);
      const environment = { ...prepared.environment, PATH: `${dirname(prepared.program)}:${node}` };
      const asked = model.requests.length;
      const status = await new AgentProber({ ...context, environment, systemFolders: [] }, 60_000).probe(
        agent,
      );
      assert.deepEqual(
        [status.installation?.path, status.version, status.signedIn, status.connected],
        [prepared.program, recipe.version ?? PINNED_AGENTS[agent.npmPackage!], recipe.signedIn, 'no'],
      );
      assert.equal(model.requests.length, asked, 'a probe calls no model');
    });

    if (!allOrJust('claude', 'codex').includes(recipe)) return;

    it('runs a turn with a tool call after the launcher is deleted', async () => {
      await connect();
      rmSync(context.dataFolder, { recursive: true });
      model.script({ shell: 'touch made' });
      await start((await launchPlan('update')).args);
      await pty.until(recipe.dialog);
      await pty.settled();
      await pty.press(recipe.keys.approve);
      await pty.until(() => pty.screen.includes(DEFAULT_REPLY));
      rmSync(join(folder, 'made'));
      assert.doesNotMatch(pty.screen, /hook.*(error|fail)/i);
    });

    it('shows its shell mode, in which a message runs nothing', async () => {
      const excerpts = [{ source: 'a.sh', text: 'touch ran', onDisk: false }];
      const to = {
        paste: agent.paste,
        connected: false,
        maxPasteBytes: 8000,
        nameOf: String,
        copyPathOf: String,
      };
      const { text } = compose(createAsk({ excerpts }, 'Why?'), to, 'stamp');
      pty = new Pty(prepared.shellLine(), folder);
      await pty.until(recipe.ready);
      await pty.settled();
      assert.equal(agent.screen!.read(pty.view).kind, 'empty');
      await pty.press(['!', `\x1b[200~${text}\x1b[201~`]);
      await pty.until(/Pasted|paste #|Why\?/);
      await pty.settled();
      assert.equal(agent.screen!.read(pty.view).kind, 'shell');
      await pty.press(['\r']);
      await pty.until(/syntax error/);
      assert.ok(!existsSync(join(folder, 'ran')));
    });

    if (recipe.id === 'codex') {
      it('has a daemon that counts as headless, and that is found and stopped', async () => {
        pty = new Pty(prepared.shellLine(), folder);
        await pty.until(recipe.ready);
        const isDaemon = ({ commandLine }) => commandLine.includes('--managed-daemon');
        await pty.until(() => pty.processes().some(isDaemon));
        const daemon = pty.processes().find(isDaemon);
        assert.equal(agentOfCommandLine(builtInAgents, daemon.commandLine), agent);
        assert.ok(headlessArgument(agent, daemon.commandLine));

        await connect();
        await eventually(async () => assert.ok((await connectionOf(agent, context)).hasDaemon));
        const environment = {
          ...prepared.environment,
          PATH: `${AGENT_PROGRAMS}:${prepared.environment.PATH}`,
        };
        await stopDaemon(targetOf(agent, { ...context, environment, systemFolders: [] }));
        assert.equal((await connectionOf(agent, context)).connected, 'yes');
        await pty.until(() => !pty.processes().some((each) => each.pid === daemon.pid && isDaemon(each)));
      });
    }
  });
}
