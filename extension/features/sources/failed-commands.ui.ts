import * as vscode from 'vscode';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { inert } from '../../../bridge/common/base/text';
import type { Subject } from '../../asks/ask';
import { plainOutput } from '../../asks/paste-safety';
import { CommandOutput, consume } from '../../seats/command-output';

/** The exit code after Ctrl+C, which is the user's doing and no failure. */
const INTERRUPTED = 130;

interface Failure {
  readonly execution: vscode.TerminalShellExecution;
  readonly exitCode: number;
  readonly output: CommandOutput;
}

/** The only way to the text that a terminal shows is through the clipboard, whose own text is put back. */
async function outputOnScreen(): Promise<string> {
  const { clipboard } = vscode.env;
  const kept = await clipboard.readText();
  try {
    await clipboard.writeText('');
    await vscode.commands.executeCommand('workbench.action.terminal.copyLastCommandOutput');
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(kept);
  }
}

/** Each terminal's last failed command, as shell integration reports it. It is kept in memory only. */
export class FailedCommands {
  private readonly outputs = new WeakMap<vscode.TerminalShellExecution, CommandOutput>();
  private readonly lastStarted = new WeakMap<vscode.Terminal, vscode.TerminalShellExecution>();
  /** The latest comes last. */
  private readonly failures = new Map<vscode.Terminal, Failure>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      this.lastStarted.set(terminal, execution);
      void this.record(execution);
    }),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      if (!exitCode || exitCode === INTERRUPTED || execution.commandLine.value.trim() === '') return;
      this.failures.delete(terminal);
      this.failures.set(terminal, {
        execution,
        exitCode,
        output: this.outputs.get(execution) ?? new CommandOutput(),
      });
    }),
    vscode.window.onDidCloseTerminal((terminal) => this.failures.delete(terminal)),
  );

  /** The active terminal's, else the latest in any terminal: the active one is often the agent's. */
  async last(): Promise<{ subject: Subject; title: string } | undefined> {
    const all = [...this.failures];
    const found = all.find(([terminal]) => terminal === vscode.window.activeTerminal) ?? all.at(-1);
    if (!found) return undefined;
    const [terminal, failure] = found;
    const { execution, exitCode } = failure;
    const output = await this.outputOf(terminal, failure);
    const command = execution.commandLine.value;
    const folder = execution.cwd?.fsPath;
    const excerpt = {
      source: 'a failed command',
      note: `exit code ${exitCode}${folder === undefined ? '' : `, in ${folder}`}`,
      language: 'console',
      text: `$ ${command}\n${output === '' ? '[the editor reported no output]' : output}`,
      onDisk: false,
    };
    const title = `“${inert(redactSecrets(command), 50)}” in terminal ${terminal.name}`;
    return { subject: { excerpts: [excerpt], folder }, title };
  }

  whyNone(): string {
    const terminal = vscode.window.activeTerminal;
    return terminal && !terminal.shellIntegration
      ? `Terminal ${inert(terminal.name)} has no shell integration, so its commands cannot be seen. Pipe the output to "socratic-shell ask".`
      : 'No command has failed in an open terminal since this window loaded.';
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A remote window drops the output of a command that ends within milliseconds, as a mistyped one does. */
  private async outputOf(terminal: vscode.Terminal, { execution, output }: Failure): Promise<string> {
    let raw = output.take();
    const isOnScreen =
      terminal === vscode.window.activeTerminal && this.lastStarted.get(terminal) === execution;
    // A browser may refuse the clipboard, which must not stop the ask.
    if (raw === '' && isOnScreen) raw = await outputOnScreen().catch(() => '');
    // It may be asked about again.
    output.write(raw);
    return plainOutput(raw);
  }

  private async record(execution: vscode.TerminalShellExecution): Promise<void> {
    const output = new CommandOutput();
    this.outputs.set(execution, output);
    for await (const chunk of consume(execution.read())) output.write(chunk);
  }
}
