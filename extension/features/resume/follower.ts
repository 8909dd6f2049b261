import { underAccount } from '../../../bridge/common/agents/account';
import type { UserPlace } from '../../../bridge/common/agents/connection';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { keptArguments } from '../../../bridge/common/agents/kept-arguments';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { headlineOf, oneLine } from '../../../bridge/common/base/text';
import { coalesced, systemClock, Timer, type Clock } from '../../../bridge/common/base/time';
import { openProcessTable } from '../../../bridge/common/platform/system';
import { mayHaveOutputSince } from '../../../bridge/common/platform/tty';
import { thisMachine } from '../../../bridge/common/store/machine';
import type { Resumable, ResumableStore } from '../../../bridge/common/store/resumable';
import { isDefaultTitle } from '../../sessions/naming';
import type { Session } from '../../sessions/session';
import { SUMMARY_LENGTH } from '../../status/signal';
import { readTranscriptTail } from '../../status/transcript-tail';
import { CurrentConversation } from './current-conversation';
import { startOfRun } from './start-of-run';

const LOOK_DELAY_MS = 200;
/** With no hook, nothing tells of a `/clear`. */
const LOOK_INTERVAL_MS = 5000;

export interface FollowerParts {
  readonly store: ResumableStore;
  readonly workspace: string;
  readonly context: UserPlace & { readonly dataFolder: string };
  readonly log: Log;
  readonly clock?: Clock;
}

/** Keeps one running session's record up to date. Nothing is stored until there is something to bring back. */
export class Follower implements Disposable {
  /** Resolves once the record is as fresh as the agent's own files. */
  readonly look = coalesced(() => this.lookNow());
  record: Resumable;
  private readonly owned = new Disposables();
  private readonly clock: Clock;
  private readonly timer: Timer;
  private readonly conversation: CurrentConversation;
  private summarisedAt?: number;
  private written?: string;
  private lookedAt = 0;

  constructor(
    private readonly session: Session,
    private readonly agent: AgentDefinition,
    private readonly parts: FollowerParts,
  ) {
    this.clock = parts.clock ?? systemClock;
    this.timer = this.owned.add(new Timer(this.clock));
    const { id, folder, process } = session;
    const { options, dropped, resumed } = keptArguments(agent, process.commandLine, parts.context.dataFolder);
    this.record = {
      ...{ id, agent: agent.id, name: agent.name, folder, startFolder: folder, hasWorked: false },
      ...{ options, droppedOptions: dropped, isInPane: false, seenAt: Date.now() },
      ...parts.store.read(id),
      ...{ ...thisMachine(), workspace: parts.workspace, fate: 'running' },
    };
    this.conversation = this.owned.add(
      new CurrentConversation(session, agent, this.record.conversation, resumed),
    );
    this.owned.add(this.conversation.onChange(() => this.noteConversation()));
    this.owned.add(session.onChange(() => this.lookSoon()));
    if (agent.resumption?.find) this.followOutput(this.owned.add(new Timer(this.clock)));
    this.lookSoon();
  }

  /** This run carries on another's work, with its options. */
  inherit({
    conversation,
    summary,
    hasWorked,
    options,
  }: Pick<Resumable, 'conversation' | 'summary' | 'hasWorked' | 'options'>): void {
    this.change({ options });
    if (conversation) this.conversation.inherit(conversation);
    if (hasWorked) this.change({ summary, hasWorked });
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

  /** A new conversation shows in the terminal, though the agent's files may follow a little later. */
  private followOutput(timer: Timer): void {
    timer.start(LOOK_INTERVAL_MS, () => {
      this.followOutput(timer);
      const device = this.session.process.root.terminal?.device;
      if (mayHaveOutputSince(device, this.lookedAt - LOOK_INTERVAL_MS)) this.lookSoon();
    });
  }

  private noteConversation(): void {
    const { known: conversation } = this.conversation;
    this.change({
      conversation,
      ...(conversation?.id !== this.record.conversation?.id && { summary: undefined }),
    });
    this.lookSoon();
  }

  private async lookNow(): Promise<void> {
    const { session, agent } = this;
    this.lookedAt = this.clock.now();
    if (!this.record.hasWorked || !this.record.shell) {
      // This runs at each change of a new session, and the refresh that found it has seen all that is needed.
      const table = openProcessTable({ mayReuseListing: true, mayReuseFiles: true });
      const start = await startOfRun(session, agent, this.parts.context.dataFolder, table);
      this.record = { ...this.record, ...start };
    }
    // Where no process shows its folder, the session learns of it later, from its bridge or a hook.
    if (this.record.startFolder === '') this.record = { ...this.record, startFolder: session.folder };
    const { account, startFolder } = this.record;
    await this.conversation.look({
      ...underAccount(this.parts.context, agent, account),
      folder: startFolder,
    });
    const summary = await this.summary();
    if (session.hasLeft) return;
    const { terminalName: name, task, folder, seat, status } = session;
    this.change({
      ...{ agent: agent.id, folder, isInPane: seat.pane !== undefined },
      ...((name !== seat.name || !isDefaultTitle(name, [])) && { name, isRenamed: name !== seat.name }),
      ...(task !== undefined && { task }),
      ...(summary !== undefined && { summary: redactSecrets(summary) }),
      hasWorked: this.record.hasWorked || status.lastWork > 0,
    });
  }

  /** With no hook there is no summary, and the last prompt is all that tells two sessions of a folder apart. */
  private async summary(): Promise<string | undefined> {
    const { summary, since } = this.session.status;
    const { hasHistory = true, transcript } = this.record.conversation ?? {};
    const read = this.agent.signals?.readTranscript;
    if (!hasHistory) return undefined;
    if (summary !== undefined || transcript === undefined || !read || since === this.summarisedAt)
      return summary;
    this.summarisedAt = since;
    const prompt = (await readTranscriptTail(transcript, read, 1)).findLast(({ role }) => role === 'user');
    return prompt && oneLine(headlineOf(redactSecrets(prompt.text)) ?? '', SUMMARY_LENGTH);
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
