import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { connectAsFirstRelease } from '../support/agents/first-release-connect';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes, assertNothingTyped, attachmentOf } from '../support/assertions';
import { argumentsOf, installFakeAgent } from '../support/fake-agent/installed';
import { isFullRun } from '../support/full-run';
import {
  askNewSession,
  clickInDialog,
  connectInEditor,
  dialogText,
  disconnectInEditor,
  pickAgentAndFolder,
  runDoctor,
  terminalNamed,
} from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf } from '../support/turns';
import { eventually } from '../support/wait';

const CODE = "def total(prices):\n\treturn '$(touch ran)'";
const OWN_AGENTS = [
  { id: 'absent', name: 'Absent', command: 'socratic-test-absent' },
  { id: 'plain', name: 'Plain', command: 'socratic-test-plain' },
];

describe('setting agents up in the editor', () => {
  const stage = useSharedEditor({
    files: { 'shop/api/prices.py': CODE },
    settings: { 'socraticShell.agents': OWN_AGENTS },
    workspaceSettings: {
      'socraticShell.agents': [{ id: 'intruder', name: 'Intruder', command: 'intruder' }],
    },
  });
  const { editor, window, programs } = stage;
  const inHome = (name: string) => path.join(editor.home, name);

  afterEach(stage.reset);

  describe('the catalog', () => {
    it("lists usable agents first, says what the others lack, and has none of the workspace's", async () => {
      installFakeAgent(stage, 'claude', { signedIn: false });
      installFakeAgent(stage, 'codex');
      installFakeAgent(stage, 'socratic-test-plain');
      installFakeAgent(stage, 'aider');
      await window.runFromPalette('Socratic Shell: Show Agents');
      // The list draws only the rows that are in sight.
      async function rowsAt(key: string) {
        await window.press(key);
        return (await window.quickInput.rows()).map(({ label, description }) => `${label}: ${description}`);
      }
      await eventually(async () =>
        assert.deepEqual(
          [...new Set([...(await rowsAt('Control+Home')), ...(await rowsAt('Control+End'))])],
          [
            'Codex: 1.2.3 · signed in · not connected',
            'Gemini CLI: sign-in unknown · not connected',
            'opencode: sign-in unknown · not connected',
            'Copilot CLI: sign-in unknown · not connected',
            'Plain: sign-in unknown · your own agent',
            'pi: sign-in unknown · not connected',
            'Qwen Code: sign-in unknown · not connected',
            'Aider: untested · you press Enter for each ask',
            'Claude Code: 1.2.3 · not signed in · not connected',
            'Absent: not installed',
          ],
        ),
      );
      await window.press('Control+Home');
      await window.quickInput.pick('opencode');
      await window.quickInput.pick('Make It the Default');
      await eventually(() =>
        assert.match(
          readFileSync(editor.path('shop/.vscode/settings.json'), 'utf8'),
          /defaultAgent": "opencode"/,
        ),
      );
      await eventually(async () => {
        const read = (vscode) => vscode.workspace.getConfiguration('socraticShell').defaultAgent;
        assert.equal(await window.evaluate(read), 'opencode');
      });
      const started = window.executeCommand('socraticShell.startSession');
      await eventually(async () => {
        const rows = await window.quickInput.rows();
        assert.equal(rows[0].label, 'Codex');
        assert.equal(rows.find(({ active }) => active)?.label, 'opencode');
      });
      await window.quickInput.cancel();
      assert.equal(await started, 'cancelled');
    });

    it('names a bad entry, keeps the others, and tells the command line', async () => {
      await window.configure('socraticShell.agents', [
        { id: 'sh', name: 'Shell', command: 'bash' },
        OWN_AGENTS[1],
      ]);
      const { message } = await window.notifications.waitFor('Left out');
      assert.match(message, /item 1: command cannot be a shell/);
      await eventually(async () => {
        const { stdout } = await editor.runLauncher(['agents', '--json'], programs.environment);
        assert.deepEqual(
          JSON.parse(stdout)
            .map(({ id }) => id)
            .filter((id) => !agentWithId(id)),
          ['plain'],
        );
      });
    });

    it('refuses an unknown agent, and says how to get one that is not installed', async () => {
      assert.equal(await window.executeCommand('socraticShell.connect', 'clod'), 'failed');
      await window.notifications.waitFor('"clod" is not one of claude, codex');
      assert.equal(await window.executeCommand('socraticShell.startSession', 'absent'), 'failed');
      await window.notifications.waitFor('Absent is not installed. Install socratic-test-absent');
    });

    it('has a walkthrough whose pages are in the package', async () => {
      await window.runFromPalette('Welcome: Open Walkthrough');
      await window.quickInput.pick('Get Started with Socratic Shell');
      await window.page.getByText('Find your agents').first().waitFor();
      await window.page
        .frameLocator('iframe.webview')
        .frameLocator('#active-frame')
        .getByText('@openai/codex')
        // A narrow editor loads the page and keeps it hidden.
        .waitFor({ state: 'attached' });
    });
  });

  describe('Connect and Disconnect', () => {
    const SETTINGS = '\ufeff{\r\n  // mine\r\n  "theme": "dark"\r\n}\r\n';
    const file = () => inHome('.gemini/settings.json');
    beforeEach(() => editor.writeFiles({ [file()]: SETTINGS }));
    afterEach(() => rmSync(inHome('.gemini'), { recursive: true }));

    it('shows the changes and their diff, and changes nothing without consent', async () => {
      const ending = window.executeCommand('socraticShell.connect');
      await window.quickInput.pick('Gemini CLI');
      await window.quickInput.pick('Ask me each time');
      const text = await dialogText(window);
      assertIncludes(text, `Edit ${file()}`);
      assertIncludes(text, 'only in folders that you have told it to trust');
      assert.doesNotMatch(text, /without a dialog/);
      await clickInDialog(window, 'Show Diff');
      await window.page.locator('.multiDiffEntry .view-line', { hasText: 'mcpServers' }).waitFor();
      await window.quickInput.pick('Cancel');
      assert.equal(await ending, 'cancelled');
      assert.equal(readFileSync(file(), 'utf8'), SETTINGS);
      await eventually(async () => assert.equal(await window.page.locator('.multiDiffEntry').count(), 0));
    });

    it('allows the tools only when told to, and restores the settings', async () => {
      const policy = inHome('.gemini/policies/socratic-shell.toml');
      assert.equal(await connectInEditor(window, 'gemini', 'Ask me each time'), 'changed');
      assert.match(readFileSync(file(), 'utf8'), /mcpServers/);
      assert.ok(!existsSync(policy));
      assert.equal(await connectInEditor(window, 'gemini', 'Allow them'), 'changed');
      assert.ok(existsSync(policy));
      assert.equal(await disconnectInEditor(window, 'gemini'), 'changed');
      assert.equal(readFileSync(file(), 'utf8'), SETTINGS);
      assert.deepEqual(readdirSync(inHome('.gemini')), ['settings.json']);
      assert.equal(await window.executeCommand('socraticShell.disconnect', 'gemini'), 'unchanged');
    });

    it('offers the channel to agents that the first release connected, with experimental mode as a choice [slow]', async () => {
      const { home, launcher } = editor;
      const context = { home, launcher, dataFolder: inHome('.socratic-shell'), environment: {} };
      for (const id of ['claude', 'copilot']) await connectAsFirstRelease(agentWithId(id), context);
      await window.reload();
      await window.notifications.click(
        'Claude Code and Copilot CLI brings asks with no keystrokes',
        'Update…',
      );
      assert.match(await dialogText(window), /Update Claude Code\?.*register\.js/s);
      await clickInDialog(window, 'Update');
      await window.quickInput.pick('Switch it on');
      assert.match(await dialogText(window), /Update Copilot CLI\?.*experimental mode/s);
      await clickInDialog(window, 'Update');
      await window.notifications.waitFor('Copilot CLI is up to date');
      const added = [
        '.claude/skills/socratic-shell',
        '.copilot/extensions/socratic-shell',
        '.copilot/settings.json',
      ];
      assert.deepEqual(
        added.filter((name) => existsSync(inHome(name))),
        added,
      );
      for (const id of ['claude', 'copilot']) assert.equal(await disconnectInEditor(window, id), 'changed');
      assert.deepEqual(
        added.filter((name) => existsSync(inHome(name))),
        [],
      );
    });

    it('names the file and line that do not parse, as Doctor does', async () => {
      editor.writeFiles({ [file()]: '{\n  "theme" "dark"\n}' });
      const ending = window.executeCommand('socraticShell.connect', 'gemini');
      await window.quickInput.pick('Allow them');
      assert.equal(await ending, 'failed');
      await window.notifications.waitFor(/settings\.json\D+2\b/);
      const { code, sections } = await runDoctor(editor);
      const faults = sections
        .find(({ id }) => id === 'agents')!
        .findings.filter(({ level }) => level === 'fault');
      assert.equal(code, 1);
      assert.match(faults.map(({ text }) => text).join(), /settings\.json\D+2\b/);
    });
  });

  describe('Start Session', () => {
    it('starts the agent in the chosen folder through shell integration, connected', async () => {
      const agent = installFakeAgent(stage, 'claude');
      await window.openFile('api/prices.py');
      const ending = window.executeCommand('socraticShell.startSession');
      const terminal = await pickAgentAndFolder(window, 'Claude Code', 'shop/api');
      assert.equal(await ending, 'started');
      await agent.started();
      const session = await editor.waitForSession(terminal);
      assert.deepEqual([session.agent, session.cwd], ['claude', editor.path('shop/api')]);
      assert.match(argumentsOf(agent).join(' '), /^--mcp-config=.* --settings=/);
      await window.waitForLog(new RegExp(`shell ${terminal.shellPid}, through shell integration`));
      await window.waitForFocusIn('Claude Code');
      assert.deepEqual(readdirSync(inHome('.socratic-shell/starts-v1')), []);
    });

    it('passes a pending ask as an argument, and types none of it', async () => {
      const agent = installFakeAgent(stage, 'claude');
      await window.openFile('api/prices.py', [1, 2]);
      const question = "!Isn't `touch ran` odd?";
      const { outcome, terminal } = await askNewSession(window, question, 'Claude Code', 'shop');
      assert.equal(await outcome, 'typed');
      await agent.started();
      assert.deepEqual(argumentsOf(agent).slice(-2), [
        '--',
        `From the editor >>> about api/prices.py:1-2:\n\`\`\`python\n${CODE}\n\`\`\`\n${question} `,
      ]);
      assert.doesNotMatch(await terminal.screen(), /touch/);
      assert.ok(!existsSync(editor.path('shop/ran')));
      await assertNothingTyped(Object.assign(agent, { terminal }));
      const started = `Started claude in shell ${terminal.shellPid},`;
      const submitted = new RegExp(`${started}[^]*Ask .*: submitted`);
      assert.doesNotMatch(await window.waitForLog(new RegExp(started)), submitted);
      await hooksOf(agent).prompt(argumentsOf(agent).at(-1)!);
      await window.waitForLog(submitted);
    });

    it('hands over long unsaved text as an attachment, or as a file to an agent with no bridge', async () => {
      const content = 'a line of unsaved text\n'.repeat(10_000);
      const select = () =>
        window.evaluate(async (vscode, text) => {
          await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content: text }));
          await vscode.commands.executeCommand('editor.action.selectAll');
        }, content);
      const claude = installFakeAgent(stage, 'claude');
      await select();
      assert.equal(await (await askNewSession(window, 'Why?', 'Claude Code', 'shop')).outcome, 'typed');
      await claude.started();
      assert.equal(await attachmentOf(claude, argumentsOf(claude).at(-1)!), content);

      const gemini = installFakeAgent(stage, 'gemini', { bridge: false });
      await select();
      assert.equal(await (await askNewSession(window, 'Why?', 'Gemini CLI', 'shop')).outcome, 'typed');
      assert.equal(readFileSync(/in the file (.*)/.exec(argumentsOf(gemini)[0])![1], 'utf8'), content);
      await window.notifications.waitFor('cannot be connected for one launch');
    });

    it('keeps the ask for an agent that takes no opening prompt', async () => {
      const agent = installFakeAgent(stage, 'socratic-test-plain', { bridge: false });
      await window.openFile('api/prices.py', [1, 2]);
      const { outcome } = await askNewSession(window, 'Why?', 'Plain', 'shop');
      assert.equal(await outcome, 'failed');
      await agent.started();
      assert.deepEqual(argumentsOf(agent), []);
      await window.notifications.click('Plain has started, but it takes no opening prompt', 'Send Again');
      assertIncludes(await agent.nextPaste(), 'Why?');
    });

    it('says that the ask failed when the agent exits at once', async () => {
      programs.install('claude', 'exit 3');
      await window.openFile('api/prices.py', [1, 2]);
      assert.equal(await (await askNewSession(window, 'Why?', 'Claude Code', 'shop')).outcome, 'failed');
      await window.notifications.waitFor('Claude Code did not start. It exited with code 3');
    });

    const MOMENTS = ['opens', 'has shell integration', 'runs our command'];
    for (const moments of [MOMENTS, ...(isFullRun ? MOMENTS.map((moment) => [moment]) : [])]) {
      it(`keeps out of the agent's box what another extension types when the terminal ${moments.join(', ')}`, async () => {
        editor.writeFiles({ 'shop/venv/bin/activate': ':' });
        const agent = installFakeAgent(stage, 'claude');
        await window.evaluate(({ window: ui }, wanted, state) => {
          const events = {
            opens: ui.onDidOpenTerminal,
            'has shell integration': ui.onDidChangeTerminalShellIntegration,
            'runs our command': (listener) =>
              ui.onDidStartTerminalShellExecution((event) => {
                if (event.execution.commandLine.value.includes('SOCRATIC_SHELL_LAUNCH')) listener(event);
              }),
          };
          state.typedWhen = [];
          for (const moment of wanted) {
            const listener = events[moment]((event) => {
              listener.dispose();
              (event.terminal ?? event).sendText('source venv/bin/activate');
              state.typedWhen.push(moment);
            });
            state.disposables.push(listener);
          }
        }, moments);
        const ending = window.executeCommand('socraticShell.startSession');
        const terminal = await pickAgentAndFolder(window, 'Claude Code', 'shop');
        assert.equal(await ending, 'started');
        await agent.started();
        assert.deepEqual(await window.evaluate((_vscode, _argument, state) => state.typedWhen), moments);
        await assertNothingTyped(Object.assign(agent, { terminal }));
      });
    }

    it('types nothing at a shell that never reaches a prompt, and starts the agent without it [slow]', async () => {
      editor.writeFiles({ [inHome('.bashrc')]: `cat > ${editor.path('read-by-bashrc')}` });
      const agent = installFakeAgent(stage, 'claude');
      await window.openFile('api/prices.py', [1, 2]);
      const { outcome } = await askNewSession(window, 'Why?', 'Claude Code', 'shop');
      assert.equal(await outcome, 'typed');
      await agent.started();
      assert.equal((await terminalNamed(window, 'Claude Code')).shellPid, agent.pid);
      assert.match(argumentsOf(agent).at(-1)!, /Why\? $/);
      assert.equal(readFileSync(editor.path('read-by-bashrc'), 'utf8'), '');
      assert.equal(await window.evaluate((vscode) => vscode.window.terminals.length), 1);
    });
  });

  describe('Doctor', () => {
    const shownReport = () => window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());

    it('shows who claimed what, why not, and a damaged launcher with its remedy', async () => {
      const claimed = await window.startAgent({ name: 'claimed' });
      const headless = await window.startAgent({ name: 'headless', args: ['-p'], listed: false });
      await window.waitForLog(new RegExp(`\\b${headless.bridgePid}\\b.*headless`));
      const launcher = readFileSync(editor.launcher);
      writeFileSync(editor.launcher, '#!/bin/sh\n');
      try {
        await window.executeCommand('socraticShell.doctor');
        const report = (await shownReport()) ?? '';
        assertIncludes(report, `claude in terminal "claimed" (shell ${claimed.terminal.shellPid}`);
        assertIncludes(report, `from process ${headless.bridgePid}. Its agent runs headless (-p).`);
        assert.match(
          report,
          /^Doctor found.*\n\n1\. .*is damaged.*\n +What to do: Run "Developer: Reload Window"/,
        );
      } finally {
        writeFileSync(editor.launcher, launcher);
      }
    });

    it("finds its own terminal and the editor in a subcommand's process chain", async () => {
      const terminal = await window.createTerminal({ name: 'mine' });
      await terminal.run(`~/.socratic-shell/bin/socratic-shell doctor > report.txt; echo "ended $?"`);
      await terminal.waitForText(/^ended \d/m);
      const report = readFileSync(editor.path('shop/report.txt'), 'utf8');
      assertIncludes(
        report,
        `${terminal.shellPid} bash: terminal "mine" of window ${window.extensionHostPid}`,
      );
      assert.match(report, /: the editor$/m);
      assert.match(report, /ok .*socratic-shell runs version/);
    });
  });
});
