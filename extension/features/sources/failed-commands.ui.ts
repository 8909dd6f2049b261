import * as vscode from 'vscode';
import { Disposables } from '../../../bridge/common/base/events';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { inert } from '../../../bridge/common/base/text';
import type { Subject } from '../../asks/ask';
import { plainOutput } from '../../asks/paste-safety';
import { CommandOutput } from '../../seats/command-output';
import type { Command, Terminals } from '../../ui/terminals';

/** The exit code after Ctrl+C, which is the user's doing and no failure. */
const INTERRUPTED = 130;

interface Failure extends Command {
  readonly exitCode: number;
}

/** Each terminal's last failed command, as shell integration reports it. It is kept in memory only. */
export class FailedCommands {
  /** The latest comes last. */
  private readonly failures = new Map<vscode.Terminal, Failure>();
  private readonly subscriptions = new Disposables(
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      // The command that brings an agent's output back has no text.
      if (!exitCode || exitCode === INTERRUPTED || execution.commandLine.value.trim() === '') return;
      this.failures.delete(terminal);
      const last = this.terminals.lastCommandIn(terminal);
      const output = last?.execution === execution ? last.output : new CommandOutput();
      this.failures.set(terminal, { execution, exitCode, output });
    }),
    vscode.window.onDidCloseTerminal((terminal) => this.failures.delete(terminal)),
  );

  constructor(private readonly terminals: Terminals) {}

  /** The active terminal's, else the latest in any terminal: the active one is often the agent's. */
  last(): { subject: Subject; title: string } | undefined {
    const all = [...this.failures];
    const found = all.find(([terminal]) => terminal === vscode.window.activeTerminal) ?? all.at(-1);
    if (!found) return undefined;
    const [terminal, { execution, exitCode, output }] = found;
    const text = plainOutput(output.tail());
    const command = execution.commandLine.value;
    const folder = execution.cwd?.fsPath;
    const excerpt = {
      source: 'a failed command',
      note: `exit code ${exitCode}${folder === undefined ? '' : `, in ${folder}`}`,
      language: 'console',
      text: `$ ${command}\n${text === '' ? '[the editor reported no output]' : text}`,
      onDisk: false,
    };
    const lack = text === '' ? ' (no output was captured)' : '';
    const title = `“${inert(redactSecrets(command), 50)}”${lack} in terminal ${terminal.name}`;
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
}
