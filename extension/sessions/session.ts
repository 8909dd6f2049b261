import { rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { AgentProcess } from '../../bridge/common/agents/agent-process';
import { folderArgument } from '../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../bridge/common/agents/definition';
import type { Trouble } from '../../bridge/common/agents/trouble';
import type { SessionState } from '../../bridge/common/base/constants';
import { unlessFailing } from '../../bridge/common/base/errors';
import { Emitter } from '../../bridge/common/base/events';
import { oneLine } from '../../bridge/common/base/text';
import { programName, type ProcessInfo } from '../../bridge/common/platform/processes';
import { openProcessTable } from '../../bridge/common/platform/system';
import type { SessionListing } from '../../bridge/common/protocol/messages';
import type { Peer } from '../../bridge/common/protocol/peer';
import { writeFamily } from '../../bridge/common/store/family';
import { sessionFolder, sessionIdFor, sessionIdOf } from '../../bridge/common/store/folders';
import { StoredFormat } from '../../bridge/common/store/formats';
import { Inbox, type Mail } from '../../bridge/common/store/inbox';
import type { Channel, ChannelOwner } from '../channels/channel';
import type { Addressee } from '../asks/checks';
import { Outbox, type OutboxOptions, type UnsentAsk } from '../asks/outbox';
import { branchOf, ResolvedFolder } from '../routing/folders';
import type { Place } from '../routing/place';
import type { Unwatched } from '../seats/screen';
import type { Seat } from '../seats/seat';
import { SessionMonitor } from '../status/session-monitor';
import type { SessionStatus } from '../status/session-status';
import { isDefaultTitle, plainName, type NameFacts } from './naming';
import type { Ownership } from './ownership';
import { folderBySeat } from './seat-folder';
import { SessionName } from './session-name';

/** Longer than any real path. Routing walks up a folder's segments, so a far longer one would break every ask. */
const MAX_FOLDER_LENGTH = 4096;

const launchBridgeFormat = new StoredFormat(1, z.object({}));
const retiredFormat = new StoredFormat(1, z.object({ successor: z.string() }));

export type Departure = 'ended' | 'ownedElsewhere' | 'seatLeft' | 'bridgeGone';

/** A session at one moment. Views draw from it, and making one reads no disk. */
export interface SessionSnapshot {
  readonly id: string;
  readonly pid: number;
  readonly agent: string;
  readonly agentName: string;
  readonly isUntested?: boolean;
  readonly name: string;
  /** Its name is the start of a prompt, which a locked screen must not show. */
  readonly isNamedByTask: boolean;
  readonly terminalName: string;
  /** Lists of sessions go by this, which no state and no reload changes. */
  readonly firstSeenAt: number;
  readonly folder: string;
  readonly branch?: string;
  readonly isConnected: boolean;
  readonly canBeConnected: boolean;
  readonly pane?: Seat['pane'];
  readonly state: SessionState;
  readonly since: number;
  readonly unread: boolean;
  readonly summary?: string;
  /** What it asks, while it is waiting. */
  readonly question?: string;
  readonly backgroundWork: boolean;
  readonly trouble?: Trouble;
  /** What the user should know before trusting the state. */
  readonly caveat?: 'inBackground' | Extract<Unwatched, { kind: 'unavailable' }>;
  /** Those that wait in the agent's box, and then the queue. */
  readonly unsent: readonly UnsentAsk[];
  readonly mail: readonly Mail[];
  readonly successor?: string;
}

export interface SessionOptions extends OutboxOptions {
  readonly dataFolder: string;
  readonly openChannel: (owner: ChannelOwner) => Channel;
  /** Takes in the hook events that have arrived. Gives the sessions whose hook is still writing one. */
  readonly collectHooks: () => ReadonlySet<Session>;
  /** All of the window's sessions, whose names must differ. */
  readonly siblings: () => readonly Session[];
}

/** One interactive agent in one of this window's terminals. It owns its status, screen and outbox. */
export class Session implements Addressee {
  private readonly changed = new Emitter<void>();
  private readonly left = new Emitter<void>();
  readonly onChange = this.changed.event;
  /** The session is no longer this window's. Its agent may live on. */
  readonly onLeave = this.left.event;
  readonly id: string;
  /** Private to the user, and shared by whichever windows and bridges serve the session. */
  readonly storage: string;
  readonly monitor: SessionMonitor;
  readonly channel: Channel;
  readonly outbox: Outbox;
  readonly bridges = new Set<Peer>();
  /** The agent's own processes, outermost first. */
  family: readonly ProcessInfo[];
  wrappers: readonly ProcessInfo[] = [];
  definition?: AgentDefinition;
  clientName?: string;
  /** The folder that the agent works in now. */
  folder = '';
  inForeground = true;
  /** The name of the agent that has replaced this one, if one has. */
  successor?: string;
  /** Its launch brought a bridge, which may be still to start, as behind a trust dialog. */
  hasLaunchBridge: boolean;
  hasLeft = false;
  /** Why it has left, unless the window itself is closing. */
  departure?: Departure;
  private readonly naming: SessionName;
  /** What the user has called its terminal. */
  private terminalTitle?: string;
  private branch?: string;
  private mail: readonly Mail[] = [];
  private processFolder?: string;
  /** Only its terminal has told of `folder`. */
  private isFolderInferred = false;
  private notedFamily?: string;
  private resolvedFolder?: ResolvedFolder;
  private appearance = '';

  constructor(
    readonly process: AgentProcess,
    public seat: Seat,
    readonly ownership: Ownership,
    private readonly options: SessionOptions,
  ) {
    this.id = sessionIdFor(options.dataFolder, process.root);
    this.storage = sessionFolder(options.dataFolder, this.id);
    this.family = [process.root];
    this.definition = process.definition;
    this.naming = new SessionName(this.storage);
    this.successor = retiredFormat.read(this.fileOf('retired'))?.successor;
    this.hasLaunchBridge = launchBridgeFormat.read(this.fileOf('launch-bridge')) !== undefined;
    this.monitor = new SessionMonitor(this, options.log);
    this.channel = options.openChannel(this);
    this.outbox = new Outbox(this, options);
    this.rereadMail();
    this.monitor.onChange(() => this.changed.fire());
    this.outbox.onChange(() => this.changed.fire());
    this.monitor.onHook(({ prompt, conversation }) => this.notePrompt(prompt, conversation));
    this.monitor.onSubmission((question) => this.notePrompt(question));
  }

  get status(): SessionStatus {
    return this.monitor.status;
  }

  /** The innermost process, which is the one that changes folder. */
  get workerPid(): number {
    return (this.family.at(-1) ?? this.process.root).pid;
  }

  /** What the user sees it called, everywhere. */
  get name(): string {
    return this.naming.shown ?? plainName(this.nameFacts());
  }

  /** A name that holds no words of a prompt. */
  get nameWithoutTask(): string {
    return plainName({ ...this.nameFacts(), task: undefined });
  }

  /** The `terminal` of listings and messages: the name from Rename Session, else its terminal's title. */
  get terminalName(): string {
    return this.naming.given ?? this.seat.name;
  }

  get task(): string | undefined {
    return this.naming.task;
  }

  /** The catalog's id, else what the agent calls itself. */
  get agent(): string {
    const { root, commandLine } = this.process;
    return this.definition?.id ?? oneLine(this.clientName ?? programName(commandLine[0] ?? root.name), 60);
  }

  get agentName(): string {
    return this.definition?.name ?? this.agent;
  }

  /** It has left because its agent has exited. */
  get hasEnded(): boolean {
    return this.departure === 'ended';
  }

  get isConnected(): boolean {
    return this.bridges.size > 0;
  }

  /** Whether it has no bridge, and Connect is the way to one. */
  get canBeConnected(): boolean {
    return this.definition?.connection !== undefined && !this.isConnected && !this.hasLaunchBridge;
  }

  /** Whether more is to come before it is done. */
  get isBusy(): boolean {
    return this.status.isBusy || this.outbox.isWaitingToSend;
  }

  get place(): Place {
    // An unknown folder must not pass for the extension host's own.
    if (this.folder === '') return { path: '', key: '' };
    if (this.resolvedFolder?.given !== this.folder) this.resolvedFolder = new ResolvedFolder(this.folder);
    return this.resolvedFolder.place();
  }

  snapshot(): SessionSnapshot {
    const { id, agent, agentName, name, folder, branch, isConnected, mail, successor } = this;
    const { state, since, unread, summary, verdict } = this.status;
    return {
      ...{ id, pid: this.process.root.pid, agent, agentName, name, folder, branch, isConnected },
      ...{ state, since, unread, summary, backgroundWork: verdict.backgroundWork, caveat: this.caveat() },
      ...{ pane: this.seat.pane, unsent: this.outbox.unsent(), mail, successor },
      ...{
        terminalName: this.seat.name,
        firstSeenAt: this.naming.firstSeenAt,
        question: this.monitor.question,
      },
      isNamedByTask: this.task !== undefined && this.nameFacts().given === undefined,
      canBeConnected: this.canBeConnected,
      isUntested: this.definition?.isUntested,
      trouble: verdict.trouble,
    };
  }

  /** The session as the socket and the command line give it. */
  listing(): SessionListing {
    const { id, agent, seat, name, folder } = this;
    const { state, summary, verdict } = this.status;
    const { shellPid } = seat.terminal;
    return {
      id,
      agent,
      shellPid,
      name,
      terminal: this.terminalName,
      cwd: folder,
      status: state,
      summary,
      question: this.monitor.question,
      trouble: verdict.trouble,
    };
  }

  isOwned(): boolean {
    return !this.hasLeft && this.ownership.hold(this.seat);
  }

  async catchUp(): Promise<boolean> {
    await this.monitor.catchUp();
    return !this.options.collectHooks().has(this);
  }

  /** An empty name goes back to the one that it had by itself. */
  rename(name: string): void {
    this.naming.give(name);
    this.settleName();
    this.changed.fire();
  }

  /** It carries on the work of another run, and so is called after that. */
  inheritTask(task: string): void {
    if (this.hasLeft) return;
    this.naming.inheritTask(task);
    this.settleName();
    this.changed.fire();
  }

  /** The mark is in the session's storage, so it lasts exactly as long as the agent does. */
  retireFor(successor: string): void {
    retiredFormat.write(this.fileOf('retired'), { successor });
    this.successor = successor;
    this.changed.fire();
  }

  noteLaunchBridge(): void {
    launchBridgeFormat.write(this.fileOf('launch-bridge'), {});
    this.hasLaunchBridge = true;
    this.changed.fire();
  }

  /** Call it when the inbox may have changed. The bridge takes mail out by itself. */
  rereadMail(): void {
    this.mail = new Inbox(this.storage).peek();
    this.changed.fire();
  }

  /** An agent can work in a folder other than its process's, so only a move of the process counts. */
  observeProcessFolder(folder: string | undefined): void {
    if (folder === undefined && this.folder === '') {
      this.folder = folderBySeat(this.seat, this.process) ?? '';
      this.isFolderInferred = true;
    }
    if (folder === undefined || folder === this.processFolder) return;
    this.folder = this.processFolder = folder;
    this.isFolderInferred = false;
  }

  /** A bridge inherits the folder of its agent's process, which an option such as `-C` need not have moved. */
  observeBridgeFolder(folder: string): void {
    const { definition, commandLine } = this.process;
    const hasOption = definition !== undefined && folderArgument(definition, commandLine) !== undefined;
    if (this.folder === '' || (this.isFolderInferred && !hasOption)) this.observeReportedFolder(folder);
  }

  observeReportedFolder(folder: string): void {
    if (!path.isAbsolute(folder) || folder.length > MAX_FOLDER_LENGTH) return;
    this.isFolderInferred = false;
    if (folder === this.folder) return;
    this.folder = folder;
    this.review();
  }

  observeFamily(family: readonly ProcessInfo[]): void {
    this.family = family;
    const ids = family.map(sessionIdOf).join();
    if (ids === this.notedFamily || this.hasLeft || !openProcessTable().glance) return;
    // Windows refuses to replace a file that a hook is reading. The next refresh tries again.
    unlessFailing(() => {
      writeFamily(this.storage, family);
      this.notedFamily = ids;
    });
  }

  /** Tells of what changes with no event: the branch, the folder, the bridges and the seat. */
  review(): void {
    this.branch = this.folder === '' ? undefined : branchOf(this.folder);
    this.settleName();
    const { agent, name, folder, branch, isConnected, inForeground, seat } = this;
    const appearance = JSON.stringify([agent, name, folder, branch, isConnected, inForeground, seat.pane]);
    if (appearance === this.appearance) return;
    this.appearance = appearance;
    this.outbox.review();
    this.changed.fire();
  }

  /** Writes all that is in memory to the storage, which was deleted or could not be written. */
  restore(): void {
    this.outbox.restore();
    this.naming.save();
    if (this.successor !== undefined) this.retireFor(this.successor);
    if (this.hasLaunchBridge) this.noteLaunchBridge();
    this.notedFamily = undefined;
    this.observeFamily(this.family);
    this.rereadMail();
    this.status.publish();
    this.channel.restore();
  }

  /** The agent has ended. Its unsent asks go back to the user, and its storage goes. */
  end(): void {
    this.departure = 'ended';
    this.dispose();
    this.outbox.end();
    rmSync(this.storage, { recursive: true, force: true });
  }

  /** Stops watching, and leaves the storage as it is for the window that comes next. */
  dispose(): void {
    if (this.hasLeft) return;
    this.hasLeft = true;
    this.outbox.dispose();
    this.channel.dispose();
    this.monitor.dispose();
    this.left.fire();
  }

  toString(): string {
    return `${this.agent} ${this.id} (shell ${this.seat.terminal.shellPid})`;
  }

  private notePrompt(prompt: string | undefined, conversation?: string): void {
    if (prompt === undefined || this.hasLeft) return;
    const before = this.name;
    this.naming.notePrompt(prompt, conversation);
    this.settleName();
    if (this.name !== before) this.changed.fire();
  }

  private nameFacts(): NameFacts {
    const { task, folder, agentName, branch } = this;
    return { given: this.naming.given ?? this.terminalTitle, task, folder, agentName, branch };
  }

  private settleName(): void {
    if (this.hasLeft) return;
    const { seat, family, wrappers, agent, agentName, process } = this;
    const programs = [...family, ...wrappers].map(({ name }) => name);
    programs.push(agent, agentName, ...process.commandLine.slice(0, 1));
    if (isDefaultTitle(seat.terminal.name, programs)) this.terminalTitle = undefined;
    // While the agent is suspended, a title can be that of any program.
    else if (this.inForeground || this.naming.shown?.startsWith(seat.name)) this.terminalTitle = seat.name;
    const others = this.options
      .siblings()
      .filter((other) => other !== this)
      .map(({ naming, agentName, branch }) => ({ name: naming.shown, agentName, branch }));
    this.naming.settle(this.nameFacts(), others);
  }

  private caveat(): SessionSnapshot['caveat'] {
    if (!this.inForeground) return 'inBackground';
    const { unwatched } = this.monitor.screen;
    return unwatched?.kind === 'unavailable' ? unwatched : undefined;
  }

  private fileOf(name: string): string {
    return path.join(this.storage, `${name}.json`);
  }
}
