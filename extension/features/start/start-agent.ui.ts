import { existsSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { writeAtomically } from '../../../bridge/common/base/files';
import { until } from '../../../bridge/common/base/time';
import { platform } from '../../../bridge/common/platform/system';
import { howToInstall } from '../../../bridge/common/setup/doctor';
import { planLaunch, writeLaunchFiles } from '../../../bridge/common/setup/launch';
import { locate, type Installation } from '../../../bridge/common/setup/locate';
import { Attachments, type Attachment } from '../../../bridge/common/store/attachments';
import { newStamp, type Ask } from '../../asks/ask';
import type { Session } from '../../sessions/session';
import type { AgentTools } from './agent-tools';
import { awaitArrival, promptSeen } from './arrival';
import {
  LAUNCH_COMMAND,
  launchScript,
  openingPrompt,
  removeOldStarts,
  SCRIPT_VARIABLE,
  startsFolder,
  takesPrompt,
  type Launch,
} from './launch';

/** How long a shell has to show a prompt with shell integration, and then to run the launch command. */
const SHELL_PATIENCE_MS = 8000;
/** How long the prompt must have been left alone, so that other extensions' commands go to the shell. */
const SETTLE_MS = 700;
const POLL_MS = 50;

/** A terminal that was opened for one agent. Dispose it to stop watching; the terminal stays. */
export class AgentTerminal implements Disposable {
  readonly terminal: vscode.Terminal;
  /** Set once the terminal has closed or the launch command has ended. */
  whyGone?: string;
  private busy = false;
  private lastActivity = 0;
  private execution?: vscode.TerminalShellExecution;
  private readonly subscriptions: Disposable;

  constructor({ keepFocus, ...options }: vscode.TerminalOptions & Pick<StartRequest, 'keepFocus'>) {
    // The Python extensions type their activation command into every new terminal that is not hidden.
    const terminal = (this.terminal = vscode.window.createTerminal({ ...options, hideFromUser: true }));
    const observe = (event: { terminal: vscode.Terminal }, busy = this.busy): void => {
      if (event.terminal === terminal) [this.busy, this.lastActivity] = [busy, Date.now()];
    };
    this.subscriptions = new Disposables(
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
    terminal.show(keepFocus);
  }

  /** Has the shell run the script. False if it did not, and then it never will. */
  async runInShell(script: string): Promise<boolean> {
    const settled = (): boolean =>
      this.terminal.shellIntegration !== undefined &&
      !this.busy &&
      Date.now() - this.lastActivity > SETTLE_MS;
    if (await this.comesTrue(settled)) {
      this.execution = this.terminal.shellIntegration?.executeCommand(LAUNCH_COMMAND);
      await this.comesTrue(() => !existsSync(script));
    }
    // The script goes on only if it is the one to delete its file, so the agent cannot start twice.
    if (!existsSync(script)) return true;
    rmSync(script, { force: true });
    return false;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async comesTrue(condition: () => boolean): Promise<boolean> {
    const isDecided = (): boolean => condition() || this.whyGone !== undefined;
    await until(isDecided, { withinMs: SHELL_PATIENCE_MS, everyMs: POLL_MS });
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
  keepFocus = false,
): Promise<AgentTerminal> {
  const options = { name, cwd: launch.folder, keepFocus };
  if (!platform.hasPosixShell) {
    const { program, args, environment } = launch;
    return new AgentTerminal({ ...options, shellPath: program, shellArgs: [...args], env: environment });
  }
  if (vscode.workspace.getConfiguration('terminal.integrated').get('shellIntegration.enabled') !== false) {
    writeAtomically(script, launchScript(launch, script));
    const opened = new AgentTerminal({ ...options, env: { [SCRIPT_VARIABLE]: script } });
    if (await opened.runInShell(script)) return opened;
    opened.dispose();
    if (opened.terminal.exitStatus) throw new Error(`${name} did not start. Its terminal has closed.`);
    opened.terminal.dispose();
  }
  const direct = `${script}.direct`;
  writeAtomically(direct, launchScript(launch, direct));
  return new AgentTerminal({ ...options, shellPath: '/bin/sh', shellArgs: [direct] });
}

export interface StartRequest {
  readonly agent: AgentDefinition;
  readonly folder: string;
  /** The agent submits it by itself, so it must start with fixed words, as a composed ask does. */
  readonly prompt?: string;
  /** What the prompt mentions. They are stored as soon as there is a session. */
  readonly attachments?: readonly Attachment[];
  /** The terminal is shown, and the keyboard stays where it is. */
  readonly keepFocus?: boolean;
}

export interface StartedAgent {
  readonly shellPid: number;
  /** Resolves once the agent has a screen up, which may be a login. Rejects with a sentence for the user. */
  readonly session: Promise<Session>;
  /** True once a hook has seen the opening prompt. False if there is none, or the agent goes first. */
  readonly promptSeen: Promise<boolean>;
  /** Whether this launch has a bridge. */
  readonly connected: boolean;
  readonly notices: readonly string[];
}

export async function installationOf({ context }: AgentTools, agent: AgentDefinition): Promise<Installation> {
  const installation = await locate(agent, context);
  if (!installation) throw new Error(`${agent.name} is not installed. ${howToInstall(agent)}`);
  return installation;
}

/** The request that starts the agent with the ask as its opening prompt, or why there can be none. */
export async function prepareOpening(
  tools: AgentTools,
  { agent, folder }: StartRequest,
  ask: Ask,
): Promise<StartRequest | { readonly obstacle: string }> {
  const installation = await installationOf(tools, agent);
  const { connected } = await planLaunch(agent, installation, tools.context, { allowTools: false });
  const copies = new Attachments(path.join(startsFolder(tools.context.dataFolder), ask.id));
  const opening = openingPrompt(ask, { agent, program: installation.path, folder, connected, copies });
  if ('obstacle' in opening) return opening;
  if (!connected) copies.add(opening.attachments);
  return { agent, folder, prompt: opening.text, attachments: opening.attachments };
}

/** Starts the agent in a new terminal. */
export async function startAgent(tools: AgentTools, request: StartRequest): Promise<StartedAgent> {
  const { agent, folder, prompt, attachments = [] } = request;
  const { context, sessions, log } = tools;
  const installation = await installationOf(tools, agent);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${folder} is not a folder.`);
  if (prompt !== undefined && !takesPrompt(agent, installation.path))
    throw new Error(`${agent.name} takes no opening prompt.`);
  const plan = await planLaunch(agent, installation, context, { prompt, allowTools: false });
  writeLaunchFiles(plan);
  removeOldStarts(context.dataFolder);

  const script = path.join(startsFolder(context.dataFolder), `${newStamp()}.sh`);
  const launch = { ...plan, folder, extraPath: installation.extraPath };
  const opened = await openAgentTerminal(agent.name, launch, script, request.keepFocus);
  const shellPid = await opened.terminal.processId;
  if (shellPid === undefined) {
    opened.dispose();
    throw new Error(`${agent.name} did not start. The editor could not open a terminal.`);
  }
  const how = opened.terminal.shellIntegration
    ? 'through shell integration'
    : "as the terminal's own process";
  log.info(`Started ${agent.id} in shell ${shellPid}, ${how}.`);
  const session = awaitArrival(sessions, {
    agentName: agent.name,
    shellPid,
    whyGone: () => opened.whyGone,
    onSeen(seen) {
      new Attachments(seen.storage).add(attachments);
      if (plan.bringsBridge) seen.noteLaunchBridge();
    },
  });
  const stopWatching = (): void => opened.dispose();
  session.then(stopWatching, stopWatching);
  const seen = session.then(
    (arrived) => prompt !== undefined && promptSeen(arrived, prompt),
    () => false,
  );
  return { shellPid, session, promptSeen: seen, connected: plan.connected, notices: plan.notices };
}
