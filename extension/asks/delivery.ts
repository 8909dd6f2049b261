import type { Catalog } from '../../bridge/common/agents/catalog';
import type { Log } from '../../bridge/common/base/errors';
import { until } from '../../bridge/common/base/time';
import { platform } from '../../bridge/common/platform/system';
import { Attachments } from '../../bridge/common/store/attachments';
import { Notes } from '../../bridge/common/store/notes';
import { newStamp, type Ask, type AskOutline } from './ask';
import { requireOwned, whoElseHasTerminal, type Addressee } from './checks';
import { compose, recipientIn, type Message } from './compose';
import type { Handed, HandedAsks } from './handed-asks';
import { hookWordOf } from './hook-word';
import { isSeenOnly, planFor, showsRest, type LeftToUser, type Obstacle, type Plan, type Urge } from './plan';
import { Typist } from './typist';

/** How long an agent may take to show that it has a prompt. After that the ask is marked, and still followed. */
const CONFIRMATION_MS = 4000;

export interface DeliveryOptions {
  readonly catalog: () => Catalog;
  readonly enterAllowed: () => boolean;
  /** Whether a window is still behind this extension host. Without one, a write goes nowhere. */
  readonly isAttached: () => Promise<boolean>;
  readonly log: Log;
}

export type Delivered =
  | { readonly kind: 'submitted' }
  | { readonly kind: 'left'; readonly why: LeftToUser }
  /** Nothing has reached the agent. */
  | { readonly kind: 'queued'; readonly obstacle: Obstacle };

export interface DeliveryRequest {
  readonly ask: Ask;
  readonly urge: Urge;
  /** Called before anything goes, perhaps twice. It gives false if the ask was changed or taken back. */
  readonly claim: () => boolean;
}

type Composed = Message & { readonly notes: ReturnType<Notes['list']> };

const queued = (obstacle: Obstacle): Delivered => ({ kind: 'queued', obstacle });

/** Gets one ask to one session, through its channel or by typing. Its caller makes one try at a time. */
export class Delivery {
  private readonly typist: Typist;
  /** The rest in which the channel has turned a prompt down. It is tried again after the next turn. */
  private refusedAfter?: number;

  constructor(
    private readonly session: Addressee,
    private readonly handed: HandedAsks,
    private readonly options: DeliveryOptions,
  ) {
    this.typist = new Typist(session, options.catalog);
  }

  /** How the ask would go, by what is known now. It reads no disk. */
  plan(ask: Pick<AskOutline, 'origin' | 'question'>, urge: Urge, mayUseChannel = true): Plan {
    const { monitor, channel, inForeground } = this.session;
    return planFor(ask, urge, {
      verdict: monitor.status.verdict,
      sight: monitor.sight,
      isChannelReady: mayUseChannel && channel.isReady && this.refusedAfter !== monitor.status.lastWork,
      isUserTyping: this.typist.isUserTyping,
      isBoxDue: monitor.isBoxDue,
      inForeground,
      hooks: platform.pastesAsKeys ? hookWordOf(this.session) : undefined,
      enterAllowed: this.options.enterAllowed(),
    });
  }

  /** The plan that will be left once a channel that is expected to refuse has done so. */
  forecast(ask: Pick<AskOutline, 'origin' | 'question'>, urge: Urge): Plan {
    const { definition, monitor } = this.session;
    const when = definition?.channelRefuses;
    const willRefuse = when && [monitor.sight.kind, monitor.status.verdict.cutShort].includes(when);
    return this.plan(ask, urge, !willRefuse);
  }

  /** Throws if the agent has gone, or if the ask may have reached it in part. */
  async deliver(request: DeliveryRequest): Promise<Delivered> {
    const { session } = this;
    const { ask, urge } = request;
    const isUnprompted = urge === 'queued' || ask.origin === 'socket';
    if (isUnprompted && !(await this.options.isAttached())) return queued({ kind: 'windowGone' });
    const isQuiet = await session.catchUp();
    const plan = this.plan(ask, urge);
    const seen = session.monitor.sight.kind;
    // The process table knows better why an agent shows no box.
    if (plan.way === 'queue' || plan.way === 'channel') {
      const obstacle = await whoElseHasTerminal(session, this.options.catalog());
      if (obstacle && session.monitor.sight.kind !== 'busy') return queued(obstacle);
    }
    if (plan.way === 'queue') {
      // After a quick turn, the screen can still show the last ask in the box.
      const { screen, sight } = session.monitor;
      const isStale = isSeenOnly(plan.obstacle) && (!screen.isCurrent || sight.kind !== seen);
      return queued(isStale ? { kind: 'settling' } : plan.obstacle);
    }
    if (!isQuiet) return queued({ kind: 'settling' });
    return plan.way === 'channel' ? this.throughChannel(request) : this.byTyping(request, plan);
  }

  private async throughChannel(request: DeliveryRequest): Promise<Delivered> {
    const { session, handed } = this;
    const { ask, claim } = request;
    requireOwned(session);
    const message = this.compose(ask);
    if (!this.prepare(message, claim)) return queued({ kind: 'beingEdited' });
    for (const note of message.notes) note.take();
    const sent = handed.begin(ask, message, 'unconfirmed');
    const receipt = await session.channel.send(message.text);
    this.options.log.info(`Ask ${ask.id} was given to the channel: ${receipt.kind}.`);
    await session.catchUp();
    if (receipt.kind === 'taken') handed.confirm(sent);
    if (receipt.kind !== 'notTaken' || sent.isSubmitted) return this.outcomeOf(sent, 'unconfirmed');
    this.options.log.info(`Ask ${ask.id} is left to typing. ${receipt.reason}`);
    handed.drop(ask.id);
    this.refusedAfter = session.monitor.status.lastWork;
    // Send Anyway was no leave to paste, and the agent may have refused because a picker is open.
    return this.deliver(request.urge === 'anyway' ? { ...request, urge: 'new' } : request);
  }

  private async byTyping({ ask, urge, claim }: DeliveryRequest, plan: Plan): Promise<Delivered> {
    const { session, handed, typist } = this;
    const message = this.compose(ask, platform.pastesAsKeys);
    const left = plan.way === 'paste' ? plan.why : undefined;
    let sent: Handed | undefined;
    const commit = (): Obstacle | undefined => {
      const now = this.plan(ask, urge);
      if (now.way !== plan.way) return now.way === 'queue' ? now.obstacle : { kind: 'settling' };
      if (!this.prepare(message, claim)) return { kind: 'beingEdited' };
      sent = handed.begin(ask, message, left ?? 'covered');
      return undefined;
    };
    const obstacle = await typist
      .paste(message.text, showsRest(session.monitor.sight), commit)
      .catch((error: unknown) => {
        handed.drop(ask.id);
        throw error;
      });
    if (obstacle || !sent) {
      handed.drop(ask.id);
      if (obstacle !== 'onlyLed') return queued(obstacle ?? { kind: 'settling' });
      const now = this.plan(ask, urge);
      return queued(now.way === 'queue' ? now.obstacle : { kind: 'settling' });
    }
    // Only now, since the last check before the paste can still refuse it.
    for (const note of message.notes) note.take();
    const why = left ?? (await typist.pressEnter().catch((): LeftToUser => 'covered'));
    if (why) return this.leave(sent, why);
    sent.isEnterPressed = true;
    return this.outcomeOf(sent, 'enterIgnored');
  }

  /** The attachments come first, so that a queued ask stays queued while the disk refuses them. */
  private prepare({ attachments }: Composed, claim: () => boolean): boolean {
    new Attachments(this.session.storage).add(attachments);
    return claim();
  }

  private async outcomeOf(sent: Handed, ifUnseen: LeftToUser): Promise<Delivered> {
    const { monitor } = this.session;
    const isTaken = async (): Promise<boolean> => {
      if (!sent.isSubmitted) await monitor.screen.catchUp();
      // Under tmux the box can be empty before the write has returned, and then no change is left to tell of it.
      if (sent.isEnterPressed) this.handed.review();
      return sent.isSubmitted;
    };
    await until(isTaken, { withinMs: CONFIRMATION_MS, everyMs: 20 });
    return this.leave(sent, monitor.sight.kind === 'draft' ? ifUnseen : 'unconfirmed');
  }

  private leave(sent: Handed, why: LeftToUser): Delivered {
    if (!sent.isSubmitted) this.handed.mark(sent, why);
    return sent.isSubmitted ? { kind: 'submitted' } : { kind: 'left', why };
  }

  /** Of single keys, a line break would be Enter and a tab would complete, so they make one line. */
  private compose(ask: Ask, asKeys = false): Composed {
    const { definition, folder, isConnected, monitor, storage } = this.session;
    // Another program can bear an agent's name, and without paste mode it takes a line break for Enter.
    const mayBeNamesake = !isConnected && monitor.screen.isInPasteMode === false;
    const paste = asKeys || mayBeNamesake ? undefined : definition?.paste;
    // An agent with hooks gets its notes from the prompt's hook.
    const notes = monitor.status.evidence.hook ? [] : new Notes(storage).list();
    const question = [...notes.map(({ text }) => text), ask.question].join('\n');
    const recipient = recipientIn(folder, { paste, connected: isConnected }, new Attachments(storage));
    return { ...compose({ ...ask, question }, recipient, newStamp()), notes };
  }
}
