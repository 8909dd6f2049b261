import { Disposables, type Disposable } from '../../../bridge/common/base/events';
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
import type { Bridge } from '../../sessions/bridge-link';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import type { Connections } from '../../window/connections';

export interface ExchangeParts {
  readonly connections: Pick<Connections, 'onBridge'>;
  readonly sessions: Sessions;
}

/** Lets a window's agents see each other and leave each other messages. It types nothing. */
export class Exchange {
  private readonly sessions: Sessions;
  private readonly subscriptions: Disposable;
  private wasAllDone = true;
  private hasNews = false;
  private scheduled?: NodeJS.Immediate;

  constructor({ connections, sessions }: ExchangeParts) {
    this.sessions = sessions;
    this.subscriptions = new Disposables(
      connections.onBridge((bridge) => this.serve(bridge)),
      sessions.follow(({ monitor }) =>
        monitor.onMilestone(({ kind }) => this.review(kind === 'finished' || kind === 'failed')),
      ),
      // The last busy session can also exit, be interrupted or have its queued ask cancelled.
      sessions.onChange(() => this.review()),
    );
  }

  dispose(): void {
    clearImmediate(this.scheduled);
    this.subscriptions.dispose();
  }

  private serve(bridge: Bridge): void {
    const { sessions } = this;
    const caller = async (): Promise<Session> => {
      await sessions.refresh();
      return sessions.ofBridge(bridge);
    };
    bridge.peer.onRequest(listAgents, async () => this.overviewFor(await caller()));
    bridge.peer.onRequest(sendMessage, async ({ to, text }) => ({
      recipient: this.send(await caller(), to, text),
    }));
    bridge.peer.onRequest(inboxRead, () => {
      sessions
        .all()
        .find(({ bridges }) => bridges.has(bridge.peer))
        ?.rereadMail();
      return {};
    });
  }

  private overviewFor(reader: Session): ResultOf<typeof listAgents> {
    const sessions = this.sessions.all().map((session) => ({
      ...session.listing(),
      self: session === reader,
      busy: session.isBusy,
      connected: session.isConnected,
      unreadMessages: new Inbox(session.storage).count,
    }));
    return { sessions, allDone: !sessions.some(({ busy }) => busy) };
  }

  private send(sender: Session, to: string, text: string): SessionListing {
    if (to === sender.id) throw new Error('That is your own session.');
    const others = this.sessions
      .all()
      .flatMap((session) => (session === sender ? [] : { ...session.listing(), session }));
    const [match, rival] = sessionsNamed(others, to);
    if (!match || rival) throw new Error(`Nothing was sent. ${whyNotOne(others, to)}`);
    const { session, ...recipient } = match;
    if (!session.isConnected) {
      throw new Error(
        `Nothing was sent: ${describeSession(recipient)} is not connected, so it cannot read an inbox.`,
      );
    }
    const from = { id: sender.id, agent: sender.agent, terminal: sender.terminalName };
    new Inbox(session.storage).add(newStamp(), { from, sentAt: new Date().toISOString(), text });
    session.rereadMail();
    this.review(true);
    return recipient;
  }

  /** What happens in one turn of the event loop gives one update. */
  private review(isNews = false): void {
    this.hasNews ||= isNews;
    this.scheduled ??= setImmediate(() => {
      const sessions = this.sessions.all();
      const allDone = !sessions.some((session) => session.isBusy);
      if (this.hasNews || (allDone && !this.wasAllDone)) {
        for (const { bridges } of sessions) for (const peer of bridges) peer.notify(agentsUpdated, {});
      }
      this.wasAllDone = allDone;
      this.hasNews = false;
      this.scheduled = undefined;
    });
  }
}
