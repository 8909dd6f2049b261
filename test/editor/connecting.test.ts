import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, chmodSync } from 'node:fs';
import path from 'node:path';
import { accountOf } from '../../bridge/common/agents/account';
import { offerFile, spendOffer } from '../../extension/features/start/unconnected';
import { STOPS_DAEMON, useFakeDaemons } from '../support/agents/fake-daemon';
import { agentWithId } from '../support/agents/temporary-home';
import { assertIncludes } from '../support/assertions';
import { argumentsOf, installFakeAgent } from '../support/fake-agent/installed';
import { SessionsView } from '../support/sessions-view';
import {
  clickInDialog,
  connectInEditor,
  dialogText,
  disconnectInEditor,
  runDoctor,
  terminalNamed,
} from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { eventually, waitFor } from '../support/wait';

describe('connecting in one step [slow]', () => {
  const stage = useSharedEditor({ files: { 'shop/notes.txt': 'notes\n' } });
  const { editor, window, programs } = stage;
  const view = new SessionsView(window);
  const startDaemon = useFakeDaemons();
  const inHome = (name: string) => path.join(editor.home, name);

  async function startUnconnected(name: string, variables = '') {
    const agent = editor.prepareAgent({ programName: 'claude', bridge: false });
    const terminal = await window.createTerminal({ name });
    await terminal.run(`${variables} ${agent.commandLine}`);
    await agent.started();
    await editor.waitForSession(terminal);
    return agent;
  }

  async function hasConnectButton(label: string) {
    await view.hover(label);
    await view.row(label).getByRole('button', { name: /^Ask/ }).waitFor();
    return view
      .row(label)
      .getByRole('button', { name: /^Connect/ })
      .isVisible();
  }

  afterEach(async () => {
    await stage.reset();
    spendOffer(inHome('.socratic-shell'));
    const own = ['.socratic-shell', '.bashrc', '.bash_profile'];
    for (const name of [
      ...readdirSync(editor.home).filter((each) => !own.includes(each)),
      '.socratic-shell/connections',
    ])
      rmSync(inHome(name), { recursive: true, force: true });
  });

  it('offers to connect all that are installed, takes no focus, and asks one consent', async () => {
    rmSync(offerFile(inHome('.socratic-shell')));
    editor.writeFiles({ [inHome('.gemini/settings.json')]: '{\n,}', [inHome('.claude.json')]: '{}' });
    await startUnconnected('api');
    await window.openFile('notes.txt');
    await window.page.locator('.notification-toast', { hasText: 'Claude Code is not connected' }).waitFor();
    assert.ok(await window.page.evaluate(() => !!document.activeElement?.closest('.editor-instance')));

    await window.notifications.click('Claude Code is not connected', 'Connect All…');
    await window.quickInput.pick('Allow them');
    const consent = await dialogText(window);
    assert.match(consent, /Claude Code: edit ~\/\.claude\.json; create \d files\nCodex: create 2 files/);
    assert.ok(!existsSync(inHome('.codex')));
    await clickInDialog(window, 'Connect');
    const { message, buttons } = await window.notifications.waitFor('connected for new sessions');
    assert.match(
      message,
      /^Claude Code, Codex, opencode, .* are connected for new sessions\. “api” must restart/,
    );
    assert.deepEqual(buttons, ['Restart Session']);
    await window.notifications.waitFor(/Gemini CLI is not connected\. .*settings\.json, line 2/);
    assert.match(readFileSync(inHome('.codex/config.toml'), 'utf8'), /approval_mode/);
  });

  it("connects a second account's folder from its row, restarts the session in it, and disconnects it", async () => {
    const work = inHome('work');
    await startUnconnected('second', `CLAUDE_CONFIG_DIR=~/work`);
    await window.startAgent({ name: 'bridged' });
    assert.equal(await connectInEditor(window, 'claude', 'Ask me each time'), 'changed');
    await window.notifications.waitFor('“second” is not connected: it runs Claude Code in');
    assert.match(
      JSON.stringify(await runDoctor(editor)),
      /"fault","text":"Terminal \W+second\W+ runs Claude Code in/,
    );
    await window.notifications.clear();

    await view.show();
    assert.equal(await hasConnectButton('bridged'), false);
    await view.runAction('second', /^Connect/);
    await window.quickInput.pick('Ask me each time');
    assertIncludes(await dialogText(window), `Create ${work}/settings.json`);
    await clickInDialog(window, 'Connect');
    const restarted = installFakeAgent(stage, 'claude');
    await window.notifications.click(/work is connected for new sessions\. “second” must restart/, 'Restart');
    assert.match(await dialogText(window), /comes back without FAKE_AGENT_CONFIG,/);
    await clickInDialog(window, 'Restart');
    await restarted.started();
    assert.deepEqual(await accountOf(agentWithId('claude'), restarted.pid), { CLAUDE_CONFIG_DIR: work });
    assert.deepEqual(argumentsOf(restarted), [], 'its settings connect it, and not its launch');
    assert.equal(await disconnectInEditor(window, 'claude'), 'changed');
    assert.ok(!existsSync(work));
  });

  it("sees Codex's daemon at Connect and in Doctor, and stops it when told to", async () => {
    programs.install('codex', STOPS_DAEMON);
    const daemon = await startDaemon(inHome('.codex'));
    await connectInEditor(window, 'codex', 'Ask me each time');
    await window.notifications.waitFor('background server is still running');
    assert.doesNotMatch((await window.notifications.messages()).join(), /Codex is connected/);
    await window.notifications.clear();

    await window.executeCommand('socraticShell.doctor');
    const report = await window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());
    assert.match(report!, /^\d\. Codex has its settings, but its shared background server/m);
    assert.equal(daemon.signalCode, null);
    await window.notifications.click('background server is still running', 'Stop Server');
    await window.notifications.waitFor('Codex is connected.');
    await waitFor('the daemon to end', () => daemon.signalCode === 'SIGTERM');
  });

  it('shows the entries for read-only settings, and starts a session that needs no Connect', async () => {
    editor.writeFiles({ [inHome('.claude/settings.json')]: '{}' });
    chmodSync(inHome('.claude/settings.json'), 0o444);
    // Its bridge is still to come, as behind a trust dialog.
    const agent = installFakeAgent(stage, 'claude', { bridge: false });
    const ending = window.executeCommand('socraticShell.connect', 'claude');
    await window.quickInput.pick('Ask me each time');
    assert.equal(await ending, 'failed');
    const shown = await window.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText());
    assert.match(shown!, /settings\.json:\n\n\{\n +"hooks"/);

    await window.notifications.click('settings.json is read-only', 'Start Session…');
    await window.quickInput.pick('shop');
    await agent.started();
    await editor.waitForSession(await terminalNamed(window, 'Claude Code'));
    await view.show();
    await eventually(async () => assert.equal(await hasConnectButton('shop'), false));
  });
});
