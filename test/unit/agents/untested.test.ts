import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { agentOfCommandLine, builtInAgents, headlessArgument } from '../../../bridge/common/agents/catalog';
import { untestedAgents } from '../../../bridge/common/agents/untested';
import { checkAgent } from '../../../bridge/common/setup/doctor';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { useTemporaryHome } from '../../support/agents/temporary-home';

describe('the untested agents', () => {
  const home = useTemporaryHome();
  const version = '/home/me/.local/share/cursor-agent/versions/2026.10.01-e373342';

  for (const [line, id, headless] of [
    [`/home/me/.local/bin/agent --use-system-ca ${version}/index.js`, 'cursor'],
    [`agent ${version}/index.js resume`, 'cursor'],
    [`cursor-agent ${version}/index.js --resume status`, 'cursor'],
    [
      'C:\\Local\\cursor-agent\\versions\\1\\node.exe C:\\Local\\cursor-agent\\versions\\1\\index.js',
      'cursor',
    ],
    ['cursor-agent --use-system-ca /opt/cursor/index.js', 'cursor'],
    [`cursor-agent ${version}/index.js login`, 'cursor', 'login'],
    [`agent --use-system-ca ${version}/index.js -p hello`, 'cursor', '-p'],
    [`${version}/node ${version}/index.js worker-server`, 'cursor', 'worker-server'],
    ['agent'],
    ['/opt/datadog-agent/bin/agent run'],
    ['node /src/agent/index.js'],
    [`vim ${version}/index.js`],
    [`${version}/rg needle`],
    ['cursor .'],
    ['/home/me/.local/bin/agy --model models', 'antigravity'],
    ['agy --print=hello', 'antigravity', '--print'],
    ['agy remote-control start', 'antigravity', 'remote-control'],
    ['antigravity .'],
    ['kiro-cli', 'kiro'],
    ['kiro-cli --agent doctor chat', 'kiro'],
    ['/home/me/.local/bin/kiro-cli-chat chat', 'kiro'],
    ['/data/kiro-cli/bun /Library/Application Support/kiro-cli/tui.js chat', 'kiro'],
    ['kiro-cli-chat acp', 'kiro', 'acp'],
    ['kiro-cli chat --no-interactive hello', 'kiro', '--no-interactive'],
    ['kiro-cli translate list the files', 'kiro', 'translate'],
    ['kiro-cli _ pre-cmd', 'kiro', '_'],
    ['/home/me/.local/bin/kiro-cli-term'],
    ['zsh (kiro-cli-term)'],
    ['bun /src/tui.js'],
    ['kiro .'],
    ['/home/me/.local/share/uv/tools/aider-chat/bin/python /home/me/.local/bin/aider -v a.py', 'aider'],
    ['python3 -m aider', 'aider'],
    ['python3 -m aider -m hello', 'aider', '-m'],
    ['aider --browser', 'aider', '--browser'],
    ['python3 -m pip install aider'],
  ]) {
    it(`${line}: ${id ?? 'no agent'}${headless ? ', headless' : ''}`, () => {
      const agent = agentOfCommandLine(builtInAgents, line.split(' '));
      assert.deepEqual([agent?.id, agent && headlessArgument(agent, line.split(' '))], [id, headless]);
    });
  }

  it('are listed only when installed, as untested, and are not run for that', async () => {
    const list = () => new AgentProber(home.context()).probeAll(untestedAgents);
    assert.deepEqual(await list(), []);
    for (const { command } of untestedAgents)
      home.write(`.local/bin/${command}`, `#!/bin/sh\n: > '${home.path('ran')}'`, 0o755);
    const statuses = await list();
    assert.deepEqual(
      statuses.map((status) => checkAgent(status).at(-1)!.text.split('.')[0]),
      ['Cursor CLI', 'Antigravity CLI', 'Kiro CLI', 'Aider'].map((name) => `${name} is untested`),
    );
    assert.ok(!existsSync(home.path('ran')));
  });
});
