import type { AgentProcess } from '../../bridge/agents/agent-process';
import type { AgentDefinition } from '../../bridge/agents/definition';
import { programName } from '../../bridge/processes/shells';
import { oneLine } from '../../bridge/protocol/plain-text';
import { sessionFolder, sessionIdOf } from '../../bridge/protocol/session-folder';
import type { Bridge } from '../server/connections';
import type { Seat } from './seat';

/** One interactive agent in one of this window's terminals. */
export class Session {
  readonly id: string;
  /** Private to the user, and shared by whichever windows and bridges serve the session. */
  readonly storage: string;
  readonly bridges = new Set<Bridge>();
  definition?: AgentDefinition;
  clientName?: string;
  /** The folder that the agent works in now. */
  folder = '';
  lastAskedAt = 0;
  private processFolder?: string;

  constructor(
    readonly process: AgentProcess,
    /** The agent's innermost process, which is the one that changes folder. */
    public workerPid: number,
    public seat: Seat,
    dataFolder: string,
  ) {
    this.id = sessionIdOf(process.root);
    this.storage = sessionFolder(dataFolder, this.id);
    this.definition = process.definition;
  }

  /** The catalog's id, else what the agent calls itself. */
  get agent(): string {
    const { root, commandLine } = this.process;
    return this.definition?.id ?? oneLine(this.clientName ?? programName(commandLine[0] ?? root.name), 60);
  }

  get agentName(): string {
    return this.definition?.name ?? this.agent;
  }

  get isConnected(): boolean {
    return this.bridges.size > 0;
  }

  /** An agent can work in a folder other than its process's, so only a move of the process counts. */
  observeProcessFolder(folder: string | undefined): void {
    if (folder === undefined || folder === this.processFolder) return;
    this.folder = this.processFolder = folder;
  }

  toString(): string {
    return `${this.agent} ${this.id} (shell ${this.seat.terminal.shellPid})`;
  }
}
