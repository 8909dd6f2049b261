import os from 'node:os';
import { accountOf, underAccount } from '../../../bridge/common/agents/account';
import type { UserPlace } from '../../../bridge/common/agents/connection';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { keptArguments } from '../../../bridge/common/agents/kept-arguments';
import type { Conversation } from '../../../bridge/common/agents/resumption';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { coalesced, every, Timer } from '../../../bridge/common/base/time';
import { isShell } from '../../../bridge/common/platform/processes';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { sessionIdOf } from '../../../bridge/common/store/folders';
import { CONVERSATION_ID, type Resumable, type ResumableStore } from '../../../bridge/common/store/resumable';
import type { Session } from '../../sessions/session';
import type { HeardHook } from '../../status/session-monitor';

const LOOK_DELAY_MS = 200;
/** With no hook, nothing tells of a `/clear`. */
const LOOK_INTERVAL_MS = 5000;

export interface FollowerParts {
  readonly store: ResumableStore;
  readonly workspace: string;
  readonly context: UserPlace & { readonly dataFolder: string };
  readonly log: Log;
}

/** A terminal that the user has not named takes the name of whatever runs in it. */
const isAutomatic = (name: string): boolean => name === '' || name === 'node' || isShell(name);

/** Keeps one running session's record up to date. Nothing is stored until there is something to bring back. */
export class Follower implements Disposable {
  /** Resolves once the record is as fresh as the agent's own files. */
  readonly look = coalesced(() => this.lookNow());
  record: Resumable;
  private readonly owned = new Disposables();
  private readonly timer = this.owned.add(new Timer());
  /** What the command line says to resume, until it has been looked at. */
  private named?: string;
  /** The inherited conversation, until the agent names it. It may pass through an empty one on the way. */
  private awaited?: string;
  private lastFound?: string;
  private lastCheck?: string;
  private workBefore = 0;
  private written?: string;

  constructor(
    private readonly session: Session,
    private readonly agent: AgentDefinition,
    private readonly parts: FollowerParts,
  ) {
    const { id, folder, process } = session;
    const { options, dropped, resumed } = keptArguments(agent, process.commandLine, parts.context.dataFolder);
    this.named = resumed;
    this.record = {
      ...{ id, agent: agent.id, name: agent.name, folder, startFolder: folder, hasWorked: false },
      ...{ options, droppedOptions: dropped, isInPane: false, seenAt: Date.now() },
      ...parts.store.read(id),
      ...{ host: os.hostname(), workspace: parts.workspace, fate: 'running' },
    };
    this.owned.add(session.onChange(() => this.lookSoon()));
    this.owned.add(session.monitor.onHook((hook) => this.hear(hook)));
    if (agent.resumption?.find) this.owned.add(every(LOOK_INTERVAL_MS, () => this.lookSoon()));
    this.lookSoon();
  }

  /** This run carries on another's conversation, of which the agent may say nothing until the next prompt. */
  inherit({
    conversation,
    summary,
    hasWorked,
  }: Pick<Resumable, 'conversation' | 'summary' | 'hasWorked'>): void {
    const own = this.record.conversation;
    if (own?.hasHistory && own.id !== conversation?.id) return;
    if (own?.id !== conversation?.id) this.awaited = conversation?.id;
    this.change({ conversation: conversation ?? own, summary, hasWorked });
  }

  /** Stores the last that is known. */
  finish(fate: Resumable['fate']): void {
    this.written = undefined;
    this.change({ fate });
    this.dispose();
  }

  dispose(): void {
    this.owned.dispose();
  }

  private lookSoon(): void {
    this.timer.startUnlessRunning(LOOK_DELAY_MS, () => {
      this.look().catch((error: unknown) => this.logFault(error));
    });
  }

  private hear({ conversation: id, transcript, state }: HeardHook): void {
    if (id === undefined) return;
    this.enter({ id, transcript }, state === 'working');
    this.lookSoon();
  }

  private enter({ id, transcript }: Conversation, hasHistory = false): void {
    if (!CONVERSATION_ID.test(id) || (!hasHistory && id !== (this.awaited ?? id))) return;
    this.awaited = undefined;
    const { conversation, summary } = this.record;
    const before = conversation?.id === id ? conversation : undefined;
    if (!before) this.workBefore = this.session.status.lastWork;
    this.change({
      conversation: {
        id,
        transcript: transcript ?? before?.transcript,
        hasHistory: hasHistory || before?.hasHistory === true,
      },
      summary: before && summary,
    });
  }

  private async lookNow(): Promise<void> {
    const { session, agent } = this;
    if (!this.record.hasWorked || !this.record.shell) await this.lookAtProcess();
    await this.lookForConversation();
    if (session.hasLeft) return;
    const { name, folder, seat, status } = session;
    const { conversation, hasWorked } = this.record;
    const summary = conversation?.hasHistory === false ? undefined : status.summary;
    this.change({
      ...{ agent: agent.id, folder, isInPane: seat.pane !== undefined },
      ...((name !== seat.name || !isAutomatic(name)) && { name, isRenamed: name !== seat.name }),
      ...(summary !== undefined && { summary: redactSecrets(summary) }),
      hasWorked: hasWorked || status.lastWork > 0,
    });
  }

  private async lookAtProcess(): Promise<void> {
    const { workerPid, seat } = this.session;
    const table = openProcessTable();
    const [account, startFolder, shell] = await Promise.all([
      accountOf(this.agent, workerPid, table),
      table.workingFolder(workerPid),
      table.get(seat.rootPid),
    ]);
    this.record = {
      ...this.record,
      ...(account && { account }),
      ...(startFolder !== undefined && { startFolder }),
      ...(shell && { shell: sessionIdOf(shell) }),
    };
  }

  private async lookForConversation(): Promise<void> {
    const { session, agent, named } = this;
    const { resumption } = agent;
    if (!resumption) return;
    const { account, startFolder } = this.record;
    const place = { ...underAccount(this.parts.context, agent, account), folder: startFolder };

    const found = await resumption.find?.(
      session.family.map(({ pid }) => pid),
      place,
    );
    // A hook may know better, so the agent's files count only when they change.
    if (found && found.id !== this.lastFound) this.enter(found);
    this.lastFound = found?.id;
    this.named = undefined;
    const isNamedReal = named !== undefined && (await resumption.exists({ id: named }, place)) !== 'no';
    if (isNamedReal && !this.record.conversation) this.enter({ id: named }, true);

    const { conversation } = this.record;
    const { lastWork, state } = session.status;
    const check = [conversation?.id, lastWork, state].join();
    if (!conversation || conversation.hasHistory || check === this.lastCheck) return;
    this.lastCheck = check;
    const exists = await resumption.exists(conversation, place);
    const hasHistory = exists === 'yes' || (exists === 'unknown' && lastWork > this.workBefore);
    if (hasHistory && this.record.conversation?.id === conversation.id) this.enter(conversation, true);
  }

  private change(change: Partial<Resumable>): void {
    if (this.record.fate !== 'running' || (this.session.hasLeft && !change.fate)) return;
    const record = { ...this.record, ...change };
    this.record = { ...record, hasWorked: record.hasWorked || record.conversation?.hasHistory === true };
    const content = JSON.stringify([this.record, this.session.status.since]);
    if (!this.record.hasWorked || !this.agent.resumption || content === this.written) return;
    try {
      this.parts.store.write({ ...this.record, seenAt: Date.now() });
      this.written = content;
    } catch (error) {
      this.logFault(error);
    }
  }

  private logFault(error: unknown): void {
    this.parts.log.warn(`${String(this.session)} may not be resumable. ${messageOf(error)}`);
  }
}
