import assert from 'node:assert/strict';
import { assertIncludes, assertNothingTyped, receive } from '../support/assertions';
import { useEditor } from '../support/editor';
import type { EditorWindow } from '../support/editor-window';
import { TOKENS } from '../support/made-up-secrets';
import { SessionsView } from '../support/sessions-view';
import { clickInDialog } from '../support/setup-dialogs';
import { hooksOf, waitForStatus } from '../support/turns';
import { eventually } from '../support/wait';

const MAKEFILE = 'all:\n\tcc main.c';

describe('submitting and holding in the editor', () => {
  let window: EditorWindow;
  let view: SessionsView;
  let agent: Awaited<ReturnType<EditorWindow['startAgent']>>;
  let hooks: ReturnType<typeof hooksOf>;
  const editor = useEditor({}, async () => {
    editor.writeFiles({ 'project/code.txt': 'some code\n', 'project/Makefile': MAKEFILE });
    window = await editor.openWindow('project');
    view = await new SessionsView(window).show();
  });

  /** Takes a paste and its Enter as a prompt, and gives what the prompt hook printed. */
  async function takePrompt(question: string) {
    const message = await receive(agent, question);
    assert.equal(await agent.nextInput(/\r/), '\r');
    return (await hooks.prompt(message)).stdout;
  }

  beforeEach(async () => {
    await window.reset();
    await eventually(async () => assert.deepEqual(await editor.sessions(), []));
    agent = await window.startAgent({ name: 'agent' });
    hooks = hooksOf(agent);
    await hooks.start();
    await waitForStatus(agent, 'idle');
    await window.openFile('code.txt');
  });

  it('submits to an idle agent, leaves the focus, and adds the attachment to the turn', async () => {
    await window.openFile('Makefile', [1, 2]);
    const asked = window.ask('Why a tab?');
    const added = JSON.parse(await takePrompt('Why a tab?'));
    assertIncludes(added.hookSpecificOutput.additionalContext, MAKEFILE);
    assert.equal(await asked, 'submitted');
    assert.ok(await window.textEditorHasFocus());
  });

  it('leaves Enter to the user while the agent works, and when the setting is off', async () => {
    await hooks.prompt('Work');
    assert.equal(await window.ask('Meanwhile?'), 'typed');
    await hooks.prompt(await receive(agent, 'Meanwhile?'));
    await window.waitForFocusIn('agent');
    await hooks.stop();

    const allow = (value?: boolean) =>
      window.evaluate(
        (vscode, on) => vscode.workspace.getConfiguration().update('socraticShell.pressEnter', on, true),
        value,
      );
    await allow(false);
    assert.equal(await window.ask('By hand?'), 'typed');
    await allow();
    await receive(agent, 'By hand?');
    await window.waitForLog(/pressEnter is off/);
    await assertNothingTyped(agent);
  });

  it('holds asks behind a dialog, and sends one after each turn, in order, without moving the focus', async () => {
    await hooks.prompt('Work');
    await hooks.dialog('rm x');
    assert.equal(await window.ask('First?'), 'held');
    await window.runFromPalette('Ask Socratic Shell');
    await window.quickInput.inputBox();
    await window.quickInput.type('Second?');
    await window.press('Alt+Enter');
    await view.waitFor(/Held: First\?.*\n {2}Held: Second\?/);
    await window.openFile('code.txt');
    await assertNothingTyped(agent);

    await hooks.stop();
    assert.equal(await takePrompt('First?'), '');
    await view.waitFor(/First\?\n {2}Held: Second\?/);
    await assertNothingTyped(agent);
    await hooks.stop();
    await takePrompt('Second?');
    assert.ok(await window.textEditorHasFocus());
  });

  it('checks an edit of a held ask for secrets, and drops the held copy of one that is sent again', async () => {
    await hooks.dialog('rm x');
    assert.equal(await window.ask('Plain?'), 'held');
    await view.runAction('Held: Plain', 'Edit');
    await window.quickInput.answer(`Is ${TOKENS.github} valid?`);
    await clickInDialog(window, 'Send Without Secrets');
    await view.waitFor(/Held: Is \[redacted\].? valid/);

    const recent = window.executeCommand('socraticShell.showRecentAsks');
    await window.quickInput.pick('redacted');
    await window.quickInput.pick('Edit and Send');
    await window.quickInput.answer('Second try?');
    await recent;
    await view.waitFor(/^(?![^]*redacted)[^]*Held: Second try/);
  });

  it('keeps held asks through a reload, to be edited, cancelled or pasted once', async () => {
    await hooks.dialog('rm x');
    for (const question of ['Keep?', 'Drop?', 'Last?']) assert.equal(await window.ask(question), 'held');
    await window.reload();
    await view.show();
    await hooks.stop();
    await view.waitFor(/idle[^]*Held: Keep\?.*\n {2}Held: Drop\?.*\n {2}Held: Last\?/);

    await view.runAction('Held: Drop', 'Cancel');
    await view.runAction('Held: Keep', 'Edit');
    await window.quickInput.answer('Reworded?');
    await view.waitFor(/Held: Reworded\?.*\n {2}Held: Last\?/);
    await view.runAction('Held: Reworded', 'Send Now');
    assertIncludes(await receive(agent, 'Reworded?'), 'some code');
    await view.waitFor(/watched\n {2}Held: Last\?/);
    await assertNothingTyped(agent);

    await agent.exit();
    const { buttons } = await window.notifications.waitFor('exited while the ask was held');
    assert.ok(buttons.includes('Copy'));
  });
});
