import { Emitter, type Disposable } from '../../../bridge/common/base/events';
import {
  agentsUpdated,
  inboxRead,
  listAgents,
  sendMessage,
} from '../../../bridge/common/protocol/agent-messages';
import type { ResultOf, SessionListing } from '../../../bridge/common/protocol/messages';
import { describeSession, sessionsNamed, whyNotOne } from '../../../bridge/common/protocol/window-queries';
import { Inbox } from '../../../bridge/common/store/inbox';
import { newStamp } from '../../asks/ask';
import type { Session } from '../../sessions/session';
import { isBusy } from '../../status/verdict';
import type { Bridge } from '../../window/connections';
import { listingOf } from '../../window/listing';
import type { Core } from '../../window/window';

/** Lets a window's agents see each other and leave each other messages. It types nothing. */
export class Exchange {
  private readonly inboxChanged = new Emitter<void>();
  readonly onInboxChange = this.inboxChanged.event;
  private readonly subscriptions: Disposable[];
  private wasAllDone = true;
  private hasNews = false;
  private scheduled?: NodeJS.Immediate;

  constructor(private readonly core: Pick<Core, 'connections' | 'sessions' | 'board' | 'asks'>) {
    const { connections, sessions, board, asks } = core;
    this.subscriptions = [
      connections.onBridge((bridge) => this.serve(bridge)),
      board.onMilestone(({ kind }) => this.review(kind === 'finished' || kind === 'failed')),
      // The last busy session can also exit, be interrupted or have its held ask cancelled.
      board.onChange(() => this.review()),
      sessions.onChange(() => this.review()),
      asks.onHeldChange(() => this.review()),
    ];
  }

  dispose(): void {
    clearImmediate(this.scheduled);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private serve(bridge: Bridge): void {
    const { sessions } = this.core;
    const caller = async (): Promise<Session> => {
      await sessions.refresh();
      return sessions.ofBridge(bridge);
    };
    bridge.peer.onRequest(listAgents, async () => this.overviewFor(await caller()));
    bridge.peer.onRequest(sendMessage, async ({ to, text }) => ({
      recipient: this.send(await caller(), to, text),
    }));
    bridge.peer.onRequest(inboxRead, () => {
      this.inboxChanged.fire();
      return {};
    });
  }

  private overviewFor(reader: Session): ResultOf<typeof listAgents> {
    const sessions = this.core.sessions.all().map((session) => ({
      ...listingOf(session, this.core.board),
      self: session === reader,
      busy: this.isBusy(session),
      connected: session.isConnected,
      unreadMessages: new Inbox(session.storage).count,
    }));
    return { sessions, allDone: !sessions.some(({ busy }) => busy) };
  }

  private send(sender: Session, to: string, text: string): SessionListing {
    const { sessions, board } = this.core;
    if (to === sender.id) throw new Error('That is your own session.');
    const others = sessions
      .all()
      .flatMap((session) => (session === sender ? [] : { ...listingOf(session, board), session }));
    const [match, rival] = sessionsNamed(others, to);
    if (!match || rival) throw new Error(`Nothing was sent. ${whyNotOne(others, to)}`);
    const { session, ...recipient } = match;
    if (!session.isConnected) {
      throw new Error(
        `Nothing was sent: ${describeSession(recipient)} is not connected, so it cannot read an inbox.`,
      );
    }
    const from = { id: sender.id, agent: sender.agent, terminal: sender.name };
    new Inbox(session.storage).add(newStamp(), { from, sentAt: new Date().toISOString(), text });
    this.inboxChanged.fire();
    this.review(true);
    return recipient;
  }

  private isBusy(session: Session): boolean {
    return isBusy(this.core.board.of(session), () => this.core.asks.heldCount(session));
  }

  /** What happens in one turn of the event loop gives one update. */
  private review(isNews = false): void {
    this.hasNews ||= isNews;
    this.scheduled ??= setImmediate(() => {
      const sessions = this.core.sessions.all();
      const allDone = !sessions.some((session) => this.isBusy(session));
      if (this.hasNews || (allDone && !this.wasAllDone)) {
        for (const { bridges } of sessions) for (const { peer } of bridges) peer.notify(agentsUpdated, {});
      }
      this.wasAllDone = allDone;
      this.hasNews = false;
      this.scheduled = undefined;
    });
  }
}
