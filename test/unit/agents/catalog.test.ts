import assert from 'node:assert/strict';
import { buildSync } from 'esbuild';
import { agentOfCommandLine, builtInAgents, headlessArgument } from '../../../bridge/common/agents/catalog';
import { catalogWith, loadCatalog, saveUserAgents } from '../../../bridge/common/agents/user-agents';
import { projectRoot } from '../../../scripts/project';
import { useTemporaryHome } from '../../support/agents/temporary-home';

const GOOSE = {
  id: 'goose',
  name: 'Goose',
  command: 'goose',
  args: ['session'],
  headless: { flags: ['--text'] },
};
const AIDER = { id: 'aider', name: 'Aider', command: 'python3', args: ['-m', 'aider'] };

describe('the catalog', () => {
  it('loads no library and no engine', () => {
    const { metafile } = buildSync({
      absWorkingDir: projectRoot,
      entryPoints: ['bridge/common/agents/catalog.ts'],
      ...{ bundle: true, platform: 'node', write: false, metafile: true },
    });
    const loaded = new Set(['bridge/common/agents/catalog.ts']);
    for (const file of loaded)
      for (const { path, kind, external } of metafile!.inputs[file].imports)
        if (kind !== 'dynamic-import' && !external) loaded.add(path);
    const heavy = [...loaded].filter((file) => /node_modules|\/(setup|probes)\//.test(file));
    assert.deepEqual(heavy, []);
  });
});

describe('recognition', () => {
  const { catalog } = catalogWith([GOOSE, AIDER]);
  const modules = '/usr/lib/node_modules';
  const nativeCodex = `${modules}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`;

  for (const [line, id, headless] of [
    ['claude --model opus', 'claude'],
    [`${modules}/@anthropic-ai/claude-code/bin/claude.exe -- -p`, 'claude'],
    ['claude --model opus -p hello', 'claude', '-p'],
    ['gemini --prompt-interactive=Why mkdir -p here?', 'gemini'],
    ['claude mcp list', 'claude', 'mcp'],
    ['node /usr/bin/codex --no-daemon', 'codex'],
    [`${nativeCodex} -p work resume --last`, 'codex'],
    [`${nativeCodex} app-server --listen unix:// --managed-daemon`, 'codex', '--managed-daemon'],
    ['codex -c a=1 exec hello', 'codex', 'exec'],
    ['/usr/bin/node --max-old-space-size=12051 /usr/bin/gemini', 'gemini'],
    [`node ${modules}/@google/gemini-cli/bundle/gemini.js --prompt=hello`, 'gemini', '--prompt'],
    ['opencode --prompt run', 'opencode', 'run'],
    ['opencode attach http://localhost:4096', 'opencode'],
    [`node ${modules}/@github/copilot/npm-loader.js`, 'copilot'],
    [`${modules}/@github/copilot-linux-x64/copilot --version`, 'copilot', '--version'],
    ['goose session --resume', 'goose'],
    ['goose session --text hello', 'goose', '--text'],
    ['/usr/bin/python3.12 -m aider', 'aider'],
    ['goose configure'],
    ['python3'],
    ['vim claude'],
    [`${modules}/@github/copilot/ripgrep/rg`],
  ]) {
    it(`${line}: ${id ?? 'no agent'}${headless ? ', headless' : ''}`, () => {
      const agent = agentOfCommandLine(catalog, line.split(' '));
      assert.deepEqual([agent?.id, agent && headlessArgument(agent, line.split(' '))], [id, headless]);
    });
  }
});

describe("the user's own agents", () => {
  const home = useTemporaryHome();

  for (const [change, problem] of [
    [{ id: 'claude' }, /item 1: the id "claude" is taken/],
    [{ id: 'My Agent' }, /id must be a lower-case word/],
    [{ name: undefined }, /name must be text/],
    [{ command: 'goose session' }, /command must be the name of a program/],
    [{ command: './goose' }, /absolute path/],
    [{ command: '/bin/bash' }, /cannot be a shell/],
    [{ args: 'session' }, /args must be a list/],
    [{ promptArgs: ['--ask'] }, /promptArgs must hold \{prompt\}/],
    [{ arguments: [] }, /no keys but id, name/],
  ] as const) {
    it(`leave out only the item with ${JSON.stringify(change)}`, () => {
      const { catalog, problems } = catalogWith([{ ...GOOSE, ...change }, AIDER]);
      assert.deepEqual(
        catalog.slice(builtInAgents.length).map(({ id }) => id),
        ['aider'],
      );
      assert.match(problems.join(), problem);
    });
  }

  it('reach the command line through a file, whose damage costs only them', async () => {
    assert.deepEqual(await loadCatalog(home.path()), { catalog: builtInAgents, problems: [] });
    await saveUserAgents(home.path(), [GOOSE]);
    assert.deepEqual(await loadCatalog(home.path()), catalogWith([GOOSE]));
    home.write('agents.json', '{ "version": 2 }');
    const { catalog, problems } = await loadCatalog(home.path());
    assert.equal(catalog, builtInAgents);
    assert.match(problems.join(), /agents\.json is damaged or from a newer version/);
  });
});
