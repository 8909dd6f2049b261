import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import type { Conversation, RunPlace } from '../../../bridge/common/agents/resumption';
import { Disposables, Emitter, type Disposable } from '../../../bridge/common/base/events';
import { CONVERSATION_ID, type Resumable } from '../../../bridge/common/store/resumable';
import type { Session } from '../../sessions/session';
import { conversationsOn } from './recognition';

/** A short turn can be on disk before the screen shows it. */
const WRITE_LEAD_MS = 2000;

type Known = Resumable['conversation'];

/** Follows which conversation a session is in: by its hooks, the agent's files, its screen and its command line. */
export class CurrentConversation implements Disposable {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly owned: Disposables;
  /** The inherited one, until the agent names it. It may pass through an empty one on the way. */
  private awaited?: string;
  private lastFound?: string;
  private lastCheck?: string;
  private turnBeganAt?: number;
  private workBefore = 0;

  /** `named` is what the command line says to resume. */
  constructor(
    private readonly session: Session,
    private readonly agent: AgentDefinition,
    public known: Known,
    private named: string | undefined,
  ) {
    this.owned = new Disposables(
      session.monitor.onHook(({ conversation: id, transcript, state }) => {
        if (id !== undefined) this.enter({ id, transcript }, state === 'working');
      }),
      session.onChange(() => {
        if (session.status.isBusy) this.turnBeganAt ??= session.status.since;
      }),
    );
  }

  /** The agent may say nothing of a resumed conversation until the next prompt. */
  inherit(conversation: NonNullable<Known>): void {
    const isOther = this.known?.id !== conversation.id;
    if (isOther && this.known?.hasHistory) return;
    if (isOther) this.awaited = conversation.id;
    this.become(conversation);
  }

  async look(place: RunPlace): Promise<void> {
    const { resumption } = this.agent;
    if (!resumption) return;
    const pids = this.session.family.map(({ pid }) => pid);
    const found = await resumption.find?.(pids, place);
    // A hook may know better, so the agent's files count only when they change.
    if (found && found.id !== this.lastFound) {
      const named = this.known?.id === found.id ? this.known.transcript : undefined;
      this.enter({ id: found.id, transcript: named ?? found.transcript });
    }
    this.lastFound = found?.id;
    if (!found) await this.lookOnScreen(place);

    const { named } = this;
    this.named = undefined;
    const isNamedReal = named !== undefined && (await resumption.exists({ id: named }, place)) !== 'no';
    if (isNamedReal && !this.known) this.enter({ id: named }, true);

    const { known } = this;
    const { lastWork, state } = this.session.status;
    const check = [known?.id, lastWork, state].join();
    if (!known || known.hasHistory || check === this.lastCheck) return;
    this.lastCheck = check;
    const exists = await resumption.exists(known, place);
    const hasHistory = exists === 'yes' || (exists === 'unknown' && lastWork > this.workBefore);
    if (hasHistory && this.known?.id === known.id) this.enter(known, true);
  }

  dispose(): void {
    this.owned.dispose();
  }

  /** For a run that nothing names a conversation for. It looks once after each turn. */
  private async lookOnScreen(place: RunPlace): Promise<void> {
    const { status, monitor } = this.session;
    const { resumption, signals } = this.agent;
    const since = this.turnBeganAt;
    const view = since !== undefined && !status.isBusy && monitor.screen.view();
    if (!view) return;
    this.turnBeganAt = undefined;
    if (status.evidence.hook || !resumption?.writtenSince) return;
    const candidates = await resumption.writtenSince(since - WRITE_LEAD_MS, place);
    const shown = await conversationsOn(view.lines, candidates, signals?.readTranscript);
    if (shown[0] && shown.length === 1) this.enter(shown[0], true);
    else if (shown.length > 1 && !shown.some(({ id }) => id === this.known?.id)) this.become(undefined);
  }

  private enter({ id, transcript }: Conversation, hasHistory = false): void {
    if (!CONVERSATION_ID.test(id) || (!hasHistory && id !== (this.awaited ?? id))) return;
    this.awaited = undefined;
    const before = this.known?.id === id ? this.known : undefined;
    if (!before) this.workBefore = this.session.status.lastWork;
    this.become({
      id,
      transcript: transcript ?? before?.transcript,
      hasHistory: hasHistory || before?.hasHistory === true,
    });
  }

  private become(known: Known): void {
    if (JSON.stringify(known) === JSON.stringify(this.known)) return;
    this.known = known;
    this.changed.fire();
  }
}
