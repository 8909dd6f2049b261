import assert from 'node:assert/strict';
import type { StartedAgent } from '../support/assertions';
import { useSharedEditor } from '../support/shared-editor';
import type { Terminal } from '../support/terminal';
import { eventually, waitFor } from '../support/wait';

describe('a screen that was not seen from the start [slow]', () => {
  let inShell: StartedAgent, direct: Terminal;

  const { editor, window } = useSharedEditor({}, async () => {
    inShell = await window.startAgent({ name: 'in shell', programName: 'claude', bridge: false });
    await inShell.press('a draft');
    const { argv, env } = editor.prepareAgent({ programName: 'claude', bridge: false });
    direct = await window.createTerminal({
      name: 'direct',
      shellPath: argv[0],
      shellArgs: argv.slice(1),
      env,
    });
  });

  const isRegained = ({ shellPid }: Terminal) =>
    window.waitForLog(new RegExp(String.raw`screen of .* \(shell ${shellPid}\) is watched`));

  it('is had in a terminal without a shell', async () => {
    await isRegained(direct);
  });

  it('is had again after a reload, also in terminals that are not shown', async () => {
    await window.executeCommand('workbench.action.closePanel');
    await window.reload();
    await isRegained(direct);
    await isRegained(inShell.terminal);
    await inShell.terminal.waitForText(/^─+\n. a draft\n─+$/m);
    assert.equal(inShell.received(), '');
  });

  it('leaves no command with any text behind, and the shell reports the next one', async () => {
    await window.evaluate((vscode, _none, state) => {
      state.ended = [];
      const listener = vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) =>
        state.ended.push([execution.commandLine.value, exitCode]),
      );
      state.disposables.push(listener);
    });
    const ended = () => window.evaluate((_vscode, _none, state) => state.ended);
    await inShell.kill();
    await waitFor('the agent to end', async () => (await ended()).length > 0);
    await inShell.terminal.run('sh -c false');
    await eventually(async () => {
      const [[junk], ...later] = await ended();
      assert.deepEqual([junk, later], ['', [['sh -c false', 1]]]);
    });
  });
});
