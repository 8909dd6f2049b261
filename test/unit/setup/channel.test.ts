import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { builtInAgents } from '../../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import {
  applyPlan,
  describePlan,
  planConnect,
  planDisconnect,
  planUpdate,
} from '../../../bridge/common/setup/connect/plan';
import { checkAgent } from '../../../bridge/common/setup/doctor';
import { planLaunch } from '../../../bridge/common/setup/launch';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { takeAgentsToUpdate } from '../../../extension/features/start/update-offer';
import { connectAsFirstRelease } from '../../support/agents/first-release-connect';
import { agentWithId, testedAgents, useTemporaryHome } from '../../support/agents/temporary-home';
import { FIRST_RELEASE_AGENTS } from '../../support/first-release';

const SETTINGS = '.copilot/settings.json';
const EXTENSION = '.copilot/extensions/socratic-shell/extension.mjs';
const [claude, opencode, copilot] = ['claude', 'opencode', 'copilot'].map(agentWithId);
const earlierAgents = FIRST_RELEASE_AGENTS.map(agentWithId);

/** The agent with no tool for comments, and with a plugin that waits for no hook. */
function beforeTurns(agent: AgentDefinition): AgentDefinition {
  const files = (context) =>
    agent.connection!.files(context).map((file) =>
      'text' in file
        ? { ...file, text: file.text.replace(/reply_to_comment|waits: true, /g, '') }
        : {
            ...file,
            entries: file.entries.filter((entry) => !JSON.stringify(entry).includes('reply_to_comment')),
          },
    );
  return { ...agent, connection: { files } };
}

describe('setting a channel up', () => {
  const home = useTemporaryHome();
  const connect = async (agent: AgentDefinition, experimental = false) =>
    applyPlan(await planConnect(agent, home.context(), { allowTools: false, experimental }));
  const disconnect = async (agent: AgentDefinition) => applyPlan(await planDisconnect(agent, home.context()));
  const probe = (agent: AgentDefinition) => new AgentProber(home.context()).probe(agent);
  const offered = async () =>
    (await takeAgentsToUpdate(builtInAgents, home.context())).map(({ agent }) => agent.id);

  async function channelsOfLaunch(agent: AgentDefinition, environment = {}) {
    const installation = { path: '/agent', extraPath: [] };
    const plan = await planLaunch(agent, installation, home.context(environment), { allowTools: false });
    assert.ok(plan.connected && !plan.args.includes('--experimental'));
    return plan.files.filter(({ text }) => text.includes('serveChannel')).length;
  }

  for (const agent of [claude, opencode, copilot]) {
    it(`${agent.id}: an earlier connection is no fault, and its update adds only the channel`, async () => {
      await connectAsFirstRelease(agent, home.context());
      const before = home.snapshot();
      const status = await probe(agent);
      assert.equal(status.connected, 'yes');
      const { level, text, remedy } = checkAgent(status).at(-1)!;
      assert.match(`${level} ${text} ${remedy}`, /^note .*no keystrokes.*socratic-shell connect/);

      await applyPlan(await planUpdate(agent, home.context(), { experimental: true }));
      const after = new Map(home.snapshot() as [string, unknown][]);
      for (const [name, content] of before) assert.equal(after.get(name as string), content);
      assert.equal((await probe(agent)).channelGap, undefined);
      await disconnect(agent);
      assert.deepEqual(home.snapshot(), []);
    });

    it(`${agent.id}: a launch brings one only while the settings have none, however old`, async () => {
      home.write(SETTINGS, '{ "experimental": true }');
      assert.equal(await channelsOfLaunch(agent), 1);
      await connectAsFirstRelease(agent, home.context());
      assert.equal(await channelsOfLaunch(agent), 1);
      const plan = await planUpdate(agent, home.context(), {});
      await applyPlan(plan);
      assert.equal(await channelsOfLaunch(agent), 0);
      const { path } = plan.changes.find(({ preview }) => preview.after.includes('serveChannel'))!;
      writeFileSync(path, `${readFileSync(path, 'utf8')}// An older release's.\n`);
      assert.deepEqual([await channelsOfLaunch(agent), (await probe(agent)).channelGap], [0, 'update']);
    });
  }

  it('offers the update once, for the connected agents that gain by it', async () => {
    assert.deepEqual(await offered(), []);
    for (const agent of earlierAgents) await connectAsFirstRelease(agent, home.context());
    const [first, second] = await Promise.all([offered(), offered()]);
    assert.deepEqual([[...first, ...second], await offered()], [['claude', 'opencode', 'copilot'], []]);
  });

  for (const agent of earlierAgents)
    it(`${agent.id}: hooks and allowed tools from before turns still count, and are offered an update`, async () => {
      await applyPlan(await planConnect(beforeTurns(agent), home.context(), { allowTools: true }));
      const [{ parts }] = await takeAgentsToUpdate([agent], home.context());
      assert.deepEqual(parts, [agent === opencode ? 'hooks' : 'tools']);
      const status = await probe(agent);
      assert.equal(status.connected, 'yes');
      assert.match(JSON.stringify(checkAgent(status)), /An update gives/);
      const launch = await planLaunch(agent, { path: '/agent', extraPath: [] }, home.context(), {
        allowTools: true,
      });
      assert.deepEqual(launch.files, []);

      await applyPlan(await planUpdate(agent, home.context(), {}));
      assert.deepEqual((await planConnect(agent, home.context(), { allowTools: true })).changes, []);
      await disconnect(agent);
      assert.deepEqual(home.snapshot(), []);
    });

  it('offers nothing after a Connect of this release, also with experimental mode declined', async () => {
    for (const agent of testedAgents) await connect(agent);
    assert.deepEqual(await offered(), []);
  });

  for (const settings of [undefined, '{ "experimental": false } // mine\n', '{ broken']) {
    it(`leaves Copilot's experimental mode off without consent, with the settings ${settings?.trim()}`, async () => {
      if (settings) home.write(SETTINGS, settings);
      await connect(copilot);
      assert.equal(existsSync(home.path(SETTINGS)) ? home.read(SETTINGS) : undefined, settings);
      assert.deepEqual([existsSync(home.path(EXTENSION)), await channelsOfLaunch(copilot)], [false, 0]);
      const { connected, channelGap } = await probe(copilot);
      assert.deepEqual([connected, channelGap], ['yes', 'experimental']);
    });
  }

  it('switches it on with consent, keeps it at the next Connect, and restores it at Disconnect', async () => {
    home.write(SETTINGS, '{ "experimental": false } // mine\n');
    const before = home.snapshot();
    const plan = await planConnect(copilot, home.context(), { allowTools: false, experimental: true });
    assert.match(describePlan(plan), /settings\.json\n +- Switch on the agent's experimental mode/);
    await applyPlan(plan);
    await connect(copilot);
    assert.match(home.read(SETTINGS), /"experimental": true/);
    assert.match(home.read(EXTENSION), /joinSession/);
    await disconnect(copilot);
    assert.deepEqual(home.snapshot(), before);
  });

  it("uses experimental mode that is the user's own, and leaves it on", async () => {
    home.write(SETTINGS, '{ "experimental": true }');
    const before = home.snapshot();
    await connect(copilot);
    assert.match(home.read(EXTENSION), /joinSession/);
    await disconnect(copilot);
    assert.deepEqual(home.snapshot(), before);
  });

  it("keeps the user's own settings for opencode's interface", async () => {
    assert.equal(await channelsOfLaunch(opencode, { OPENCODE_TUI_CONFIG: '/mine.json' }), 0);
    home.write('.config/opencode/tui.json', '{ "plugin": ["mine"] }');
    const before = home.snapshot();
    await connect(opencode);
    assert.deepEqual(JSON.parse(home.read('.config/opencode/tui.json')).plugin, [
      'mine',
      './socratic-shell-tui.js',
    ]);
    await disconnect(opencode);
    assert.deepEqual(home.snapshot(), before);
  });
});
