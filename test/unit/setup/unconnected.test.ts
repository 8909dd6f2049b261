import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { catalogWith } from '../../../bridge/common/agents/user-agents';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { ReadOnlyError } from '../../../bridge/common/setup/connect/files';
import { applyPlan, planConnect, planDisconnect } from '../../../bridge/common/setup/connect/plan';
import { stopDaemon } from '../../../bridge/common/setup/daemon';
import { checkAccounts, checkAgent } from '../../../bridge/common/setup/doctor';
import { AgentProber, connectionOf } from '../../../bridge/common/setup/probe';
import { commandFor, targetOf } from '../../../bridge/common/setup/target';
import { takeOffer, targetsToConnect, withTargets } from '../../../extension/features/start/unconnected';
import { STOPS_DAEMON, useFakeDaemons } from '../../support/agents/fake-daemon';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';
import { describeOnLinux } from '../../support/systems';

const [claude, codex, gemini] = ['claude', 'codex', 'gemini'].map(agentWithId);

describeOnLinux('what is not connected', () => {
  const home = useTemporaryHome();
  const startDaemon = useFakeDaemons();
  const context = () => home.context({ HOME: home.path(), PATH: home.path('bin') });
  const install = (command: string, script = 'echo 1.2.3') =>
    home.write(`bin/${command}`, `#!/bin/sh\n${script}`, 0o755);
  const connect = async (agent, place = context()) =>
    applyPlan(await planConnect(agent, place, { allowTools: false }));
  const { catalog } = catalogWith([{ id: 'mine', name: 'Mine', command: 'mine' }]);
  const names = (targets) => targets.map(({ name }) => name);

  const children = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill()));

  /** A session whose process has this environment. */
  async function run(definition, env = {}, canBeConnected = true) {
    const child = spawn('/bin/cat', { env: { HOME: home.path(), ...env }, cwd: home.path() });
    children.push(child);
    // At the `spawn` event the system may not show its environment yet.
    child.stdin.write('\n');
    await once(child.stdout, 'data');
    const root = (await openProcessTable().get(child.pid!))!;
    return { definition, canBeConnected, process: { root, commandLine: [] } };
  }

  describe('the offer', () => {
    it('covers the agents that are installed or running and lack their settings, and is made once', async () => {
      for (const command of ['codex', 'gemini', 'mine']) install(command);
      await connect(gemini);
      const session = await run(claude);
      const offers = await Promise.all([1, 2, 3].map(() => takeOffer(session, catalog, context())));
      assert.deepEqual(names(offers.flat()), ['Claude Code', 'Codex']);
      assert.deepEqual(await takeOffer(await run(codex), catalog, context()), []);
    });

    it('is not spent on a session that is connected, or whose bridge is only late', async () => {
      install('codex');
      await connect(gemini);
      for (const session of [await run(claude, {}, false), await run(gemini)])
        assert.deepEqual(await takeOffer(session, catalog, context()), []);
      assert.deepEqual(names(await takeOffer(await run(codex), catalog, context())), ['Codex']);
    });
  });

  for (const [agent, variable] of [
    [claude, 'CLAUDE_CONFIG_DIR'],
    [codex, 'CODEX_HOME'],
  ] as const) {
    it(`a second account in ${variable} is named by Doctor, connected in its own folder, and disconnected`, async () => {
      install(agent.command);
      const before = home.snapshot();
      await connect(agent);
      const session = await run(agent, { [variable]: "work's" });
      const prober = new AgentProber(context());
      const listed = [
        { id: `${session.process.root.pid}-1`, agent: agent.id, terminal: 'work', connected: false },
      ];
      const findings = async () =>
        checkAccounts(listed as never, [await prober.probe(agent)], { table: openProcessTable(), prober });
      const [{ level, text, remedy }] = await findings();
      assert.deepEqual(
        [level, text],
        ['fault', `Terminal "work" runs ${agent.name} in ${home.path("work's")}, which is not connected.`],
      );
      assert.match(
        remedy!,
        new RegExp(`env ${variable}='.*work'\\\\''s' socratic-shell connect ${agent.id}$`),
      );

      const [target] = await targetsToConnect(catalog, [session], context());
      await connect(agent, target.context);
      assert.match(
        JSON.stringify(home.snapshot().filter(([name]) => `${name}`.startsWith('work'))),
        /socratic-shell/,
      );
      assert.deepEqual([await findings(), (await prober.probe(agent)).connected], [[], 'yes']);
      await applyPlan(await planDisconnect(agent, context()));
      assert.deepEqual(home.snapshot(), before);
    });
  }

  it("tells the default folder from the editor's, and takes the editor's own for no second account", async () => {
    const moved = home.context({ CODEX_HOME: home.path('moved') });
    const sessions = [await run(codex), await run(codex, { CODEX_HOME: 'moved' })];
    const targets = (await withTargets(sessions, moved)).map(({ target }) => target);
    assert.deepEqual(names(targets), ['Codex in its default folder', 'Codex']);
    assert.deepEqual(
      targets.map((target) => commandFor(target, 'codex')),
      ['env -u CODEX_HOME codex', 'codex'],
    );
  });

  describe("Codex's daemon", () => {
    beforeEach(() => connect(codex));

    it('keeps Codex from counting as connected until it is stopped', async () => {
      install('codex', STOPS_DAEMON);
      await startDaemon(home.path('.codex'));
      const finding = checkAgent(await new AgentProber(context()).probe(codex)).at(-1)!;
      assert.equal(finding.level, 'fault');
      assert.match(finding.remedy!, /codex app-server daemon stop$/);
      assert.deepEqual(await targetsToConnect([codex], [], context()), []);
      await stopDaemon(targetOf(codex, context()));
      assert.equal((await connectionOf(codex, context())).connected, 'yes');
    });

    it('is not believed to have stopped', async () => {
      install('codex');
      await startDaemon(home.path('.codex'));
      await assert.rejects(
        stopDaemon(targetOf(codex, context())),
        /did not stop.*codex app-server daemon stop/,
      );
    });

    it("is not another account's, nor a stranger with its recorded PID", async () => {
      await startDaemon(home.path('other'));
      await startDaemon(home.path('.codex'), '--unrelated');
      assert.equal((await connectionOf(codex, context())).connected, 'yes');
    });
  });

  describe('read-only settings', () => {
    const refusal = (agent) =>
      connect(agent).then(
        () => assert.fail('It was connected.'),
        (error) => (assert.ok(error instanceof ReadOnlyError, error), error),
      );

    it("give the entries that are lacking and none of the user's, and with those the rest is connected", async () => {
      const own = 'token = "a-secret"\n';
      mkdirSync(home.path('.codex'));
      symlinkSync(home.write('store/config.toml', own, 0o444), home.path('.codex/config.toml'));
      const before = home.snapshot();
      const { instructions } = await refusal(codex);
      assert.deepEqual(home.snapshot(), before);
      assert.doesNotMatch(instructions, /a-secret|hooks\.json/);
      const entries = instructions.split(`In ${home.path('.codex/config.toml')}:\n`)[1];
      assert.deepEqual(Object.keys(parseToml(entries)), ['features', 'mcp_servers']);

      chmodSync(home.path('store/config.toml'), 0o644);
      chmodSync(home.write('store/config.toml', own + entries), 0o444);
      await connect(codex);
      assert.equal((await connectionOf(codex, context())).connected, 'yes');
    });

    it('include a file that cannot be made in its folder', async () => {
      mkdirSync(home.path('.gemini'), { mode: 0o555 });
      assert.match((await refusal(gemini)).instructions, /settings\.json:\n\n\{[^]*"mcpServers"/);
    });
  });
});
