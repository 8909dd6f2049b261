import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { type RealAgent, useRealAgents } from '../support/agents/in-editor';
import { type Recipe, RECIPES } from '../support/agents/recipes';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes } from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { replaceAgent, sendHandOver } from '../support/replace-dialogs';
import {
  askNewSession,
  connectInEditor,
  disconnectInEditor,
  pickAgentAndFolder,
  terminalNamed,
} from '../support/setup-dialogs';
import { waitForStatus } from '../support/turns';
import { eventually, waitFor } from '../support/wait';

const CODE = 'def total(prices):\n    return sum(prices) * 1.2';
const TRUSTED = ['project', 'other'];
const SECRET = 'the content of the mentioned file';
const AWKWARD = ['!touch ran', '/exit', 'see @x', 'continued \\', 'read @secret.txt now'];

/** The dialog about an unknown folder, and the keys that trust it. Codex asks only about hooks here. */
const FOLDER_TRUST: Record<string, { dialog: RegExp; accept?: string[] }> = {
  claude: { dialog: /Yes, I trust this folder/, accept: ['\x1b[B', '\r'] },
  // It runs its opening prompt with the dialog still open.
  gemini: { dialog: /Do you trust/ },
  copilot: { dialog: /Do you trust/, accept: ['\r'] },
};

/** Whether all of `part` is in `whole`, which an agent may have added its own state to. */
function assertKept(whole: unknown, part: unknown, where: string) {
  if (typeof part !== 'object' || part === null) return assert.equal(whole, part, where);
  for (const [key, value] of Object.entries(part)) assertKept(whole?.[key], value, `${where}: ${key}`);
}

describe('real agents in the editor', function () {
  this.timeout(180_000);
  const agents = useRealAgents(TRUSTED);

  before(() =>
    agents.editor.writeFiles({
      ...Object.fromEntries(
        ['project', 'other', 'unknown'].map((name) => [`workspace/${name}/prices.py`, CODE]),
      ),
      'workspace/project/awkward.txt': AWKWARD.join('\n'),
      'workspace/project/secret.txt': SECRET,
    }),
  );

  async function claimedShells() {
    const { sessions } = await agents.diagnosis();
    return sessions.filter(({ connected }) => connected).map(({ agent, shellPid }) => ({ agent, shellPid }));
  }

  function assertClaimed({ recipe, terminal }: RealAgent) {
    return eventually(async () =>
      assert.deepEqual(await claimedShells(), [{ agent: recipe.id, shellPid: terminal.shellPid }]),
    );
  }

  function configOf({ id }: Recipe) {
    const { home, launcher } = agents.editor;
    const files = agentWithId(id).connection!.files({ home, launcher, environment: {} });
    return new Map(
      files.map((file) => [file.path, existsSync(file.path) ? readFileSync(file.path, 'utf8') : undefined]),
    );
  }

  for (const recipe of RECIPES) {
    const { id, name, connection } = agentWithId(recipe.id);

    it(`${name}: takes asks with no set-up, and runs and attaches nothing for awkward ones`, async () => {
      const agent = await agents.start(recipe, { cwd: 'project' });
      const session = await agent.ready();
      assert.equal(session.agent, id);
      assert.deepEqual(await claimedShells(), []);
      await agents.window.openFile('project/prices.py', [1, 2]);
      const request = await agent.ask('Why this factor?');
      assertIncludes(request.text, CODE);
      assertIncludes(request.text, 'prices.py:1-2');

      for (const [index, selection] of AWKWARD.entries()) {
        await agents.window.openFile('project/awkward.txt', [index + 1, index + 1]);
        // The question ends the message, so it has the awkward ending too. A mention there is the user's own.
        const { text } = await agent.ask(`Awkward case ${index + 1} ${selection.replace(/@\S+/, '@qqq')}`);
        assertIncludes(text, `awkward.txt:${index + 1}`);
      }
      assert.ok(!existsSync(path.join(session.cwd, 'ran')));
      for (const { text } of agent.model.requests) {
        assert.ok(!text.includes(SECRET));
        assert.doesNotMatch(text, /<tagged_files>[^<]*secret\.txt/);
      }
      assert.equal((await agents.editor.waitForSession(agent.terminal)).id, session.id);
    });

    it(`${name}: starts with a pending ask, and no ask answers its trust screen`, async () => {
      const { window } = agents;
      await window.openFile('unknown/prices.py', [1, 2]);
      const question = 'Is "$(touch ran)" safe here?';
      const { outcome, terminal } = await askNewSession(window, question, name, 'workspace/unknown');
      const agent = agents.adopt(recipe, terminal);
      assert.match(await outcome, /^(typed|submitted)$/);

      const trust = FOLDER_TRUST[id] ?? recipe.hookTrust;
      if (trust) {
        await agent.until(trust.dialog);
        await agent.settled();
        await window.openFile('unknown/prices.py', [1, 2]);
        assert.notEqual(await window.ask('y 1\ntouch ran\n'), 'submitted');
        await agent.settled();
        assert.match(await terminal.screen(), trust.dialog);
        assert.ok(!agent.model.requests.some(({ text }) => text.includes('y 1\n')));
        await agent.press(trust.accept ?? []);
      }
      assertIncludes((await agent.requestWith(question)).text, CODE);
      if (connection?.launch) {
        await assertClaimed(agent);
        await window.waitForLog(new RegExp(`Ask .*shell ${terminal.shellPid}\\): submitted`));
      }

      await agent.kill();
      await waitFor('the shell', async () => {
        // What an agent asked the terminal before it was killed may spoil one command line.
        await terminal.run(`touch after-${id}`);
        return existsSync(path.join(window.folder, `unknown/after-${id}`));
      });
      assert.ok(!existsSync(path.join(window.folder, 'unknown/ran')));
    });

    it(`${name}: connects, is claimed by its own terminal, and disconnects`, async () => {
      const { window } = agents;
      const original = configOf(recipe);
      assert.equal(
        await connectInEditor(window, id, recipe.asksForMcpTools ? 'Allow them' : undefined),
        'changed',
      );
      const connected = configOf(recipe);
      await window.createTerminal({ name: 'before', cwd: 'project' });
      const agent = await agents.start(recipe, { cwd: 'project' });
      await agent.trustHooks();
      await agent.ready();
      await window.createTerminal({ name: 'after', cwd: 'project' });
      await assertClaimed(agent);
      await agent.kill();

      const used = configOf(recipe);
      assert.equal(await disconnectInEditor(window, id), 'changed');
      for (const [file, text] of configOf(recipe)) {
        const parse = file.endsWith('.toml') ? parseToml : parseJson;
        // A file that the agent has rewritten since cannot come back byte for byte.
        if (used.get(file) === connected.get(file)) assert.equal(text, original.get(file), file);
        else assertKept(parse(text!), recipeContent(recipe, file), file);
        assert.ok(!text?.includes(agents.editor.launcher), file);
      }
    });
  }

  function stageOf({ id }: Recipe) {
    const folders = TRUSTED.map((name) => agents.editor.path('workspace', name));
    return { home: agents.editor.home, folders, modelUrl: agents.models.get(id)!.url };
  }

  function recipeContent(recipe: Recipe, file: string) {
    const content = recipe.files(stageOf(recipe))[path.relative(agents.editor.home, file)];
    assert.ok(content, `${file} is not the user's own`);
    return typeof content === 'string' ? parseToml(content) : content;
  }

  it('replaces Claude Code with Codex, whose model gets the hand-over', async () => {
    const { editor, window } = agents;
    const [claude, codex] = ['claude', 'codex'].map((name) => RECIPES.find(({ id }) => id === name)!);
    execFileSync('git', ['init', '--quiet', editor.path('workspace/project')], {
      env: editor.profile.environment,
    });
    // Without this, Codex remembers that an earlier test has trusted the hooks.
    editor.writeFiles({
      [path.join(editor.home, '.codex/config.toml')]: codex.files(stageOf(codex))[
        '.codex/config.toml'
      ] as string,
    });
    await window.openFile('project/prices.py', [1, 2]);
    const started = window.executeCommand('socraticShell.startSession');
    const old = agents.adopt(claude, await pickAgentAndFolder(window, 'Claude Code', 'workspace/project'));
    await started;
    const oldPid = Number.parseInt((await old.ready()).id);
    old.model.script({ text: 'The factor is half corrected.' });
    await old.ask('Correct the factor');
    await waitForStatus(old, 'idle');

    const ending = replaceAgent(old.terminal, 'codex');
    await sendHandOver(window);
    const successor = agents.adopt(codex, await terminalNamed(window, 'Codex'));
    await successor.until(codex.hookTrust!.dialog);
    assert.ok(isRunning(oldPid));
    await successor.trustHooks();
    assert.equal(await ending, 'replaced');

    const { text } = await successor.requestWith('a hand-over from Claude Code');
    const folder = editor.path('workspace/project');
    for (const part of [
      '> Correct the factor',
      'The factor is half corrected.',
      '- prices.py (untracked)',
      `<cwd>${folder}</cwd>`,
    ])
      assertIncludes(text, part);
    assert.ok(!isRunning(oldPid));
    assert.deepEqual(
      (await editor.sessions()).map(({ agent }) => agent),
      ['codex'],
    );
    await old.terminal.run('echo usable');
    await old.terminal.waitForText(/^usable$/m);
  });

  it("two plain Codex terminals get their own asks, and neither gets the daemon's bridge", async () => {
    const { editor, window } = agents;
    const codex = RECIPES.find(({ id }) => id === 'codex')!;
    // Registered by hand, so that nothing keeps Codex out of its daemon.
    const config = path.join(editor.home, '.codex/config.toml');
    const server = `\n[mcp_servers.socratic-shell]\ncommand = ${JSON.stringify(editor.launcher)}\nargs = ["mcp"]\n`;
    editor.writeFiles({ [config]: readFileSync(config, 'utf8') + server });
    const terminals = new Map<string, RealAgent>();
    for (const cwd of ['project', 'other']) {
      terminals.set(cwd, await agents.start(codex, { cwd, name: cwd }));
      await terminals.get(cwd)!.ready();
    }

    for (const [folder, agent] of [...terminals].reverse()) {
      await window.openFile(`${folder}/prices.py`, [1, 2]);
      const { text } = await agent.ask(`A question for ${folder}`);
      assertIncludes(text, `<cwd>${path.join(window.folder, folder)}</cwd>`);
      assert.equal(text.match(/A question for/g)?.length, 1);
    }
    await waitFor("the daemon's bridge", async () => (await agents.diagnosis()).unlinked.length > 0);
    const { sessions } = await agents.diagnosis();
    assert.deepEqual(
      sessions.map(({ shellPid, connected }) => ({ shellPid, connected })),
      [...terminals.values()].map(({ terminal }) => ({ shellPid: terminal.shellPid, connected: false })),
    );
  });
});
