import path from 'node:path';
import * as z from 'zod/mini';
import type { AgentProcess } from '../../bridge/common/agents/agent-process';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import { oneLine } from '../../bridge/common/base/text';
import { programName, type ProcessInfo } from '../../bridge/common/platform/processes';
import { sessionFolder, sessionIdOf } from '../../bridge/common/store/folders';
import { StoredFormat } from '../../bridge/common/store/formats';
import { ResolvedFolder } from '../routing/folders';
import type { Place } from '../routing/place';
import type { Seat } from '../seats/seat';
import type { Bridge } from '../window/connections';

/** Longer than any real path. Routing walks up a folder's segments, so a far longer one would break every ask. */
const MAX_FOLDER_LENGTH = 4096;

const nameFormat = new StoredFormat(1, z.object({ name: z.string() }));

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
  inForeground = true;
  private processFolder?: string;
  private resolvedFolder?: ResolvedFolder;
  private givenName: string;

  constructor(
    readonly process: AgentProcess,
    /** The agent's own processes, outermost first. */
    public family: readonly ProcessInfo[],
    public seat: Seat,
    dataFolder: string,
  ) {
    this.id = sessionIdOf(process.root);
    this.storage = sessionFolder(dataFolder, this.id);
    this.definition = process.definition;
    this.givenName = nameFormat.read(this.nameFile)?.name ?? '';
  }

  /** The innermost process, which is the one that changes folder. */
  get workerPid(): number {
    return (this.family.at(-1) ?? this.process.root).pid;
  }

  /** The name that the user gave it, else its terminal's. */
  get name(): string {
    return this.givenName === '' ? this.seat.name : this.givenName;
  }

  /** An empty name goes back to the terminal's. */
  rename(name: string): void {
    this.givenName = oneLine(name, 80);
    nameFormat.write(this.nameFile, { name: this.givenName });
  }

  private get nameFile(): string {
    return path.join(this.storage, 'name.json');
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

  get place(): Place {
    // An unknown folder must not pass for the extension host's own.
    if (this.folder === '') return { path: '', key: '' };
    if (this.resolvedFolder?.given !== this.folder) this.resolvedFolder = new ResolvedFolder(this.folder);
    return this.resolvedFolder.place();
  }

  /** An agent can work in a folder other than its process's, so only a move of the process counts. */
  observeProcessFolder(folder: string | undefined): void {
    if (folder === undefined || folder === this.processFolder) return;
    this.folder = this.processFolder = folder;
  }

  observeReportedFolder(folder: string): void {
    if (path.isAbsolute(folder) && folder.length <= MAX_FOLDER_LENGTH) this.folder = folder;
  }

  toString(): string {
    return `${this.agent} ${this.id} (shell ${this.seat.terminal.shellPid})`;
  }
}
