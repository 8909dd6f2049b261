import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import {
  askAndReceive,
  assertExited,
  assertIncludes,
  assertNothingTyped,
  receive,
  type StartedAgent,
} from '../support/assertions';
import { isRunning } from '../support/fake-agent/fake-agent';
import { argumentsOf, installFakeAgent } from '../support/fake-agent/installed';
import { Repository } from '../support/git';
import { TOKENS } from '../support/made-up-secrets';
import { handOverText, replaceAgent, sendHandOver } from '../support/replace-dialogs';
import { SessionsView } from '../support/sessions-view';
import { clickInDialog, dialogText, terminalNamed } from '../support/setup-dialogs';
import { useSharedEditor } from '../support/shared-editor';
import { hooksOf, waitForStatus } from '../support/turns';
import { waitFor } from '../support/wait';

describe('Replace Agent', () => {
  const stage = useSharedEditor({ files: { 'shop/prices.py': 'TAX = 1.2\n' } }, async () => {
    Repository.create(window.folder);
    await view.show();
  });
  const { editor, window } = stage;
  const view = new SessionsView(window);

  afterEach(stage.reset);

  const terminalCount = () => window.evaluate((vscode) => vscode.window.terminals.length);

  async function assertUntouched(old: StartedAgent) {
    await assertNothingTyped(old);
    assert.doesNotMatch(await view.waitFor(/^(?![^]*Handing over)/), /Replaced/);
  }

  it('hands over, moves a queued ask and a remembered choice, and only then ends the old agent [slow]', async () => {
    const old = await window.startAgent({ name: 'old', hooks: true });
    const other = await window.startAgent({ name: 'other' });
    await old.press(`Fix the tax, with the key ${TOKENS.github}\r`);
    await old.openDialog('npm test');
    await waitForStatus(old, 'waiting');
    await window.openFile('prices.py', [1, 1]);
    const asked = window.ask('And the rounding?');
    await window.quickInput.pick('old');
    assert.equal(await asked, 'held');

    const successor = installFakeAgent(stage, 'claude');
    const ending = window.executeCommand('socraticShell.replaceAgent');
    await window.quickInput.pick('old');
    await waitFor(
      'the agent picker',
      async () => (await window.quickInput.title()) === 'Replace the agent of “old”',
    );
    await window.quickInput.pick('Claude Code');
    const draft = await handOverText(window);
    for (const part of ['> Fix the tax, with the key [redacted]', 'npm test', '- prices.py (untracked)'])
      assertIncludes(draft, part);
    await window.page.keyboard.insertText('Mind the VAT.\n');
    await waitFor('the edit', async () => (await handOverText(window)).includes('VAT'));
    await sendHandOver(window);
    assertIncludes(await dialogText(window), 'Claude Code is in the middle of a turn');
    assert.equal(await terminalCount(), 2);
    await clickInDialog(window, 'Replace');

    await successor.started();
    const opening = argumentsOf(successor).at(-1)!;
    assert.match(opening, /^From the editor >>> about a hand-over from Claude Code:/);
    assertIncludes(opening, `Mind the VAT.\n${draft}`);
    await view.waitFor(/Handing over to Claude Code \| not ready yet/);
    // Its turn's end would release the queued ask to the old agent, if nothing kept it back.
    await old.press('\r');
    await old.endTurn();
    await waitForStatus(old, 'idle');
    await hooksOf(successor).start();
    assert.ok(isRunning(old.pid));
    await hooksOf(successor).prompt(opening);
    assert.equal(await ending, 'replaced');
    await assertExited(old.pid);
    assert.equal(old.received(), '');
    assert.equal(
      (await editor.waitForSession(await terminalNamed(window, 'Claude Code'))).cwd,
      window.folder,
    );
    assert.deepEqual(readdirSync(path.join(editor.home, '.socratic-shell/starts-v1')), []);

    await hooksOf(successor).stop();
    await receive(successor, 'And the rounding?');
    await window.openFile('prices.py', [1, 1]);
    await askAndReceive(window, successor, 'Who gets this?');
    await assertNothingTyped(other);
  });

  it('makes one replacement of two, and types nothing at a login screen [slow]', async () => {
    const old = await window.startAgent({ name: 'old' });
    await hooksOf(old).start();
    const successor = installFakeAgent(stage, 'codex', { bridge: false, box: false });
    const argument = { sessionId: (await waitForStatus(old, 'idle')).id, agent: 'codex' };
    const endings = [1, 2].map(() => window.executeCommand('socraticShell.replaceAgent', argument));
    assert.equal(await Promise.race(endings), 'failed');
    await window.notifications.waitFor('Claude Code is already being replaced');
    await view.runAction('Handing over to Codex', 'Start the New Agent');
    await successor.started();
    await successor.print('Sign in to go on\r\n');
    await view.waitFor(/not ready yet/);
    assert.equal(await terminalCount(), 2);
    await view.waitFor(/\| quiet .* · Codex$/m);
    await view.runAction('Handing over to Codex', 'Cancel the Replacement');
    assert.deepEqual((await Promise.all(endings)).sort(), ['cancelled', 'failed']);
    await assertNothingTyped(Object.assign(successor, { terminal: await terminalNamed(window, 'Codex') }));
    await assertUntouched(old);
    await window.notifications.click('Claude Code stays', 'End Codex');
    await waitFor('Codex to end', () => !isRunning(successor.pid));
  });

  it('leaves the old agent alone when the new one is signed out or exits, or the editor is closed', async () => {
    const old = await window.startAgent({ name: 'old' });
    await hooksOf(old).start();
    await waitForStatus(old, 'idle');
    installFakeAgent(stage, 'codex', { signedIn: false });
    assert.equal(await replaceAgent(old.terminal, 'codex'), 'failed');
    await window.notifications.waitFor(/Codex is not signed in.*Claude Code is untouched/);

    const successor = installFakeAgent(stage, 'codex', { bridge: false, box: false });
    let ending = replaceAgent(old.terminal, 'codex');
    await handOverText(window);
    await window.executeCommand('workbench.action.closeActiveEditor');
    assert.equal(await ending, 'cancelled');
    assert.equal(await terminalCount(), 1);

    ending = replaceAgent(old.terminal, 'codex');
    await sendHandOver(window);
    await view.waitFor(/not ready yet/);
    await (await successor.started()).exit();
    assert.equal(await ending, 'failed');
    await window.notifications.waitFor(/Codex exited before it had taken over/);
    await assertUntouched(old);
  });

  it('asks first when the old agent has not said what it is doing, and starts nothing on a no [slow]', async () => {
    const old = await window.startAgent({ name: 'old', box: false });
    await waitForStatus(old, 'quiet');
    installFakeAgent(stage, 'codex', { bridge: false });
    const ending = replaceAgent(old.terminal, 'codex');
    await sendHandOver(window);
    assertIncludes(await dialogText(window), 'Claude Code may be in the middle of a turn');
    await clickInDialog(window, 'Cancel');
    assert.equal(await ending, 'cancelled');
    assert.equal(await terminalCount(), 1);
    await assertUntouched(old);
  });

  it('is offered for a new default agent, takes the user’s word without hooks, and lists a survivor [slow]', async () => {
    const old = editor.prepareAgent();
    const deaf = editor.path('ignore-sigterm.js');
    editor.writeFiles({ [deaf]: "process.on('SIGTERM', () => {});" });
    const terminal = await window.createTerminal({ name: 'old', env: { NODE_OPTIONS: `--require ${deaf}` } });
    await terminal.run(old.commandLine);
    await hooksOf(await old.started()).start();
    await waitForStatus({ terminal }, 'idle');

    const successor = installFakeAgent(stage, 'gemini', { bridge: false, box: false });
    await window.configure('socraticShell.defaultAgent', 'gemini');
    await window.notifications.click('Gemini CLI is now the default agent', 'Replace…');
    await sendHandOver(window);
    await successor.started();
    await window.notifications.click('Is Gemini CLI at work', 'Finish Replacing');
    await window.notifications.waitFor('Claude Code did not exit');
    await view.waitFor(/Replaced, and still running/);

    await window.openFile('prices.py', [1, 1]);
    assert.equal(await window.ask('Who gets this?'), 'held');
    await view.waitFor(/ · 1 queued · Gemini CLI$/m);
    assert.equal(old.received(), '');
    await view.runAction('Replaced, and still running', 'End the Replaced Agent');
    await waitFor('the survivor to end', () => !isRunning(old.pid));
  });
});
