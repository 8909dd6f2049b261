import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { writePrivateFile } from '../../../bridge/common/base/private-files';
import { LAUNCH_COMMAND, launchScript, SCRIPT_VARIABLE, type Launch } from './launch-script';

/** How long a shell has to show a prompt with shell integration, and then to run the launch command. */
const SHELL_PATIENCE_MS = 8000;
/** How long the prompt must have been left alone, so that other extensions' commands go to the shell. */
const SETTLE_MS = 700;
const POLL_MS = 50;

/** A terminal that was opened for one agent. Dispose it to stop watching; the terminal stays. */
export class AgentTerminal implements vscode.Disposable {
  readonly terminal: vscode.Terminal;
  /** Set once the terminal has closed or the launch command has ended. */
  whyGone?: string;
  private busy = false;
  private lastActivity = 0;
  private execution?: vscode.TerminalShellExecution;
  private readonly subscriptions: vscode.Disposable;

  constructor(options: vscode.TerminalOptions) {
    // The Python extensions type their activation command into every new terminal that is not hidden.
    const terminal = (this.terminal = vscode.window.createTerminal({ ...options, hideFromUser: true }));
    const observe = (event: { terminal: vscode.Terminal }, busy = this.busy): void => {
      if (event.terminal === terminal) [this.busy, this.lastActivity] = [busy, Date.now()];
    };
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeTerminalShellIntegration((event) => observe(event)),
      vscode.window.onDidStartTerminalShellExecution((event) => observe(event, true)),
      vscode.window.onDidEndTerminalShellExecution((event) => {
        observe(event, false);
        if (event.execution !== this.execution || event.exitCode === undefined) return;
        this.whyGone = `It exited with code ${event.exitCode}. Its terminal shows why.`;
      }),
      vscode.window.onDidCloseTerminal((closed) => {
        if (closed === terminal) this.whyGone = 'Its terminal has closed.';
      }),
    );
    terminal.show();
  }

  /** Has the shell run the script. False if it did not, and then it never will. */
  async runInShell(script: string): Promise<boolean> {
    const settled = (): boolean =>
      this.terminal.shellIntegration !== undefined &&
      !this.busy &&
      Date.now() - this.lastActivity > SETTLE_MS;
    if (await this.until(settled)) {
      this.execution = this.terminal.shellIntegration?.executeCommand(LAUNCH_COMMAND);
      await this.until(() => !existsSync(script));
    }
    // The script goes on only if it is the one to delete its file, so the agent cannot start twice.
    if (!existsSync(script)) return true;
    rmSync(script, { force: true });
    return false;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async until(condition: () => boolean): Promise<boolean> {
    const deadline = Date.now() + SHELL_PATIENCE_MS;
    while (!condition() && this.whyGone === undefined && Date.now() < deadline) await sleep(POLL_MS);
    return condition();
  }
}

/**
 * Starts the agent from the user's shell through shell integration. Without that, nothing says when a shell
 * is at its prompt, so nothing is typed: the agent becomes the terminal's own process.
 */
export async function openAgentTerminal(
  name: string,
  launch: Launch,
  script: string,
): Promise<AgentTerminal> {
  const options = { name, cwd: launch.folder };
  if (process.platform === 'win32') {
    const { program, args, environment } = launch;
    return new AgentTerminal({ ...options, shellPath: program, shellArgs: [...args], env: environment });
  }
  if (vscode.workspace.getConfiguration('terminal.integrated').get('shellIntegration.enabled') !== false) {
    writePrivateFile(script, launchScript(launch, script));
    const opened = new AgentTerminal({ ...options, env: { [SCRIPT_VARIABLE]: script } });
    if (await opened.runInShell(script)) return opened;
    opened.dispose();
    if (opened.terminal.exitStatus) throw new Error(`${name} did not start. Its terminal has closed.`);
    opened.terminal.dispose();
  }
  const direct = `${script}.direct`;
  writePrivateFile(direct, launchScript(launch, direct));
  return new AgentTerminal({ ...options, shellPath: '/bin/sh', shellArgs: [direct] });
}
