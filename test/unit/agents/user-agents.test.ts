import assert from 'node:assert/strict';
import { agentOfCommandLine, builtInAgents, headlessArgument } from '../../../bridge/common/agents/catalog';
import { catalogWith } from '../../../bridge/common/agents/user-agents';
import { planLaunch } from '../../../bridge/common/setup/launch';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';

describe("a user's entry from before its agent was built in", () => {
  const home = useTemporaryHome();
  const qwen = agentWithId('qwen');
  const INNER_QWEN = 'node --expose-gc /lib/node_modules/@qwen-code/qwen-code/cli.js';

  function load(entry: { id: string; command: string } & Record<string, unknown>) {
    const { catalog, problems } = catalogWith([{ name: 'Mine', ...entry }]);
    const [agent, ...twins] = catalog.filter(({ id }) => id === entry.id);
    assert.deepEqual([problems, twins, agent.name, agent.command], [[], [], 'Mine', entry.command]);
    const launch = async (prompt?: string) =>
      (
        await planLaunch(agent, { path: '/own', extraPath: [] }, home.context(), {
          allowTools: false,
          prompt,
        })
      ).args;
    const idOf = (line: string) => agentOfCommandLine(catalog, line.split(' '))?.id;
    return { agent, catalog, launch, idOf };
  }

  for (const { id, command } of builtInAgents.slice(5)) {
    it(`${id}: keeps its id and its processes, under that id or another`, () => {
      for (const own of [id, 'mine']) assert.equal(load({ id: own, command }).idOf(command), own);
    });
  }

  it('with the same id and program, starts as it says and gains all but the probe', async () => {
    const entry = { args: ['--yolo'], promptArgs: ['-i', '{prompt}'], headless: { flags: ['--mine'] } };
    const { agent, launch } = load({ id: 'qwen', command: '/opt/qwen', ...entry });
    const [first, connecting, ...last] = await launch('Why so?');
    assert.deepEqual([first, last], ['--yolo', ['-i', 'Why so?']]);
    assert.match(connecting, /^--mcp-config=/);
    assert.deepEqual([agent.screen, agent.signals, agent.probe], [qwen.screen, qwen.signals, undefined]);
    for (const flag of ['--mine', '-p']) assert.equal(headlessArgument(agent, ['qwen', flag]), flag);
  });

  it('with another id, has the whole chain of processes, and leaves Connect to the built-in agent', async () => {
    const { agent, catalog, launch, idOf } = load({ id: 'mine', command: 'qwen', args: ['--yolo'] });
    assert.deepEqual([idOf('node /bin/qwen --yolo'), idOf(`${INNER_QWEN} --yolo`)], ['mine', 'mine']);
    assert.deepEqual([agent.screen, agent.connection, await launch()], [qwen.screen, undefined, ['--yolo']]);
    assert.ok(catalog.includes(qwen));
  });

  for (const [command, ...args] of [
    ['~/bin/qwen-work'],
    ['npx', '@qwen-code/qwen-code'],
    ['docker', 'run', '-p', '80:80', 'qwen'],
  ]) {
    it(`through ${command}, is read as that agent and gets no argument of ours`, async () => {
      const { agent, launch, idOf } = load({ id: 'qwen', command, args });
      assert.deepEqual([agent.screen, idOf(INNER_QWEN), await launch()], [qwen.screen, 'qwen', args]);
      assert.equal(headlessArgument(agent, [command, ...args]), undefined);
      await assert.rejects(launch('Why?'), /takes no opening prompt/);
    });
  }

  it('for another program, has only the id in common', () => {
    const { agent, idOf } = load({ id: 'qwen', command: 'ollama', args: ['run'] });
    assert.deepEqual([agent.screen, agent.paste, agent.connection], [undefined, undefined, undefined]);
    assert.equal(idOf('ollama run'), 'qwen');
  });

  it('for Cursor CLI under its short name, keeps those runs', () => {
    const { idOf } = load({ id: 'mine', command: 'agent' });
    const script = '/share/cursor-agent/versions/1/index.js';
    assert.deepEqual([idOf(`agent ${script}`), idOf(`cursor-agent ${script}`)], ['mine', 'cursor']);
  });

  it('is listed though its program is missing', async () => {
    const { agent } = load({ id: 'aider', command: 'aider' });
    assert.equal((await new AgentProber(home.context()).probeAll([agent])).length, 1);
  });

  it('cannot be there twice', () => {
    const entry = { id: 'qwen', name: 'Mine', command: 'qwen' };
    assert.match(
      catalogWith([entry, entry]).problems.join(),
      /^socraticShell\.agents, item 2: the id "qwen" is taken/,
    );
  });
});
