import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, unlessFailing, type Log } from '../../bridge/common/base/errors';
import { Disposables } from '../../bridge/common/base/events';
import { systemClock, Timer } from '../../bridge/common/base/time';
import { Attachments, type Attachment } from '../../bridge/common/store/attachments';
import { StoredFormat } from '../../bridge/common/store/formats';
import type { Sight } from '../status/area-signals';
import { lastSequence } from '../status/evidence';
import { askSchema, outlineOf, type Ask, type AskOutline } from './ask';
import type { Addressee } from './checks';
import type { Message } from './compose';
import { Confirmations } from './confirmations';
import type { AskHistory } from './history';
import { MirroredFolder, type Custodian } from './mirrored-folder';
import { LEFT_TO_USER, type LeftToUser } from './plan';

const markSchema = z.object({ ask: askSchema, message: z.string(), why: z.enum(LEFT_TO_USER) });
const markFormat = new StoredFormat(1, markSchema);

/** A paste that no box has shown by then is in none. */
const SHOWING_MS = 5000;
/** A box that was emptied by Enter is followed by a turn within this time. Otherwise it was cleared. */
export const TURN_FOLLOWS_MS = 3000;
/** A screen that changes this soon after a paste only echoes it. */
const ECHO_MS = 1000;
const CLEARED = 'It left the agent’s box, and was not seen to start a turn.';

/** An ask that has left the queue for the agent's box or channel, and has not been seen to start a turn. */
export interface Handed {
  readonly outline: AskOutline;
  /** Why it waits for the user. Absent while it is still on its way. */
  why?: LeftToUser;
  isEnterPressed: boolean;
  isSubmitted: boolean;
}

interface Tracked extends Handed {
  readonly at: number;
  /** Of the status's last signal before it went. */
  readonly sequence: number;
  /** What the screen showed as it went. */
  readonly met: Sight['kind'];
  /** What its message points at, which must be there whenever the user presses Enter. */
  readonly attachments: readonly Attachment[];
  wasShown: boolean;
  leftBoxAt?: number;
}

const showsEmptyBox = (sight: Sight): boolean =>
  sight.kind === 'empty' || (sight.kind === 'busy' && sight.text === '');
const showsTurn = ({ kind }: Sight): boolean => ['busy', 'hidden', 'dialog'].includes(kind);
/** Such a paste may have gone into a picker. */
const wasPastedBlind = ({ why, met }: Tracked): boolean => why === 'covered' || met === 'other';

/** Follows one session's handed asks until the agent takes them or they leave its box. Marks outlive a reload. */
export class HandedAsks {
  private readonly marks: MirroredFolder<z.infer<typeof markSchema>>;
  private readonly tracked = new Set<Tracked>();
  private readonly confirmations = new Confirmations();
  private readonly timer = new Timer();
  private readonly subscriptions: Disposables;

  constructor(
    private readonly session: Addressee,
    private readonly options: { readonly history: AskHistory; readonly log: Log },
    private readonly custodian: Custodian,
    private readonly onChange: () => void,
  ) {
    const { monitor, storage } = session;
    this.marks = new MirroredFolder(path.join(storage, 'in-box'), markFormat, ({ ask }) => ask.id, custodian);
    for (const { ask, message, why } of this.marks.list()) {
      const attachments = unlessFailing(() => new Attachments(storage).namedIn(message)) ?? [];
      Object.assign(this.track(ask, message, attachments), { why, wasShown: true });
    }
    this.subscriptions = new Disposables(
      this.timer,
      monitor.onPrompt((prompt) => this.confirmations.hear(prompt)),
      monitor.onSight(() => this.review()),
      monitor.onChange(() => this.review()),
    );
  }

  /** Those that wait for the user, oldest first. */
  marked(): (Handed & { why: LeftToUser })[] {
    return [...this.tracked].flatMap(({ why, ...rest }) =>
      why && rest.leftBoxAt === undefined ? { ...rest, why } : [],
    );
  }

  /** Call it just before the message goes, so that a reload at any moment leaves the ask marked. */
  begin(ask: Ask, { text, attachments }: Message, why: LeftToUser): Handed {
    this.marks.put({ ask, message: text, why });
    return this.track(ask, text, attachments);
  }

  /** Writes the marks and attachments that the disk lacks. */
  restore(): void {
    this.marks.restore();
    try {
      new Attachments(this.session.storage).add([...this.tracked].flatMap(({ attachments }) => attachments));
    } catch (error) {
      this.custodian.onFault(error instanceof Error ? (error.cause ?? error) : error);
    }
  }

  /** It is the user's from here on. */
  mark(handed: Handed, why: LeftToUser): void {
    const stored = this.marks.get(handed.outline.id);
    if (stored && stored.why !== why) this.marks.put({ ...stored, why });
    handed.why = why;
    this.review();
    this.onChange();
  }

  get(id: string): Ask | undefined {
    return this.marks.get(id)?.ask;
  }

  /** Stops following the ask, and gives it if this window was the one to do so. */
  drop(id: string): Ask | undefined {
    const found = [...this.tracked].find(({ outline }) => outline.id === id);
    if (!found) return undefined;
    this.tracked.delete(found);
    this.confirmations.forget(id);
    const ask = this.get(id);
    const isTaken = this.marks.take(id);
    if (found.why) this.onChange();
    return isTaken ? ask : undefined;
  }

  /** The agent has taken it. Unless a hook said so, the status is told that a turn begins. */
  confirm(handed: Handed, byHook = false): void {
    if (handed.isSubmitted) return;
    handed.isSubmitted = true;
    const ask = this.drop(handed.outline.id);
    if (ask) this.options.history.conclude(ask, { outcome: 'submitted' }, this.session);
    if (!byHook) this.session.monitor.noteSubmission(handed.outline.question);
  }

  /** The agent has exited. The user is told of the asks that were last seen in its box. */
  giveBack(): void {
    const { session, options } = this;
    const result = {
      outcome: 'typed',
      reason: `${session.agentName} exited before it was seen to take the ask.`,
    } as const;
    for (const { outline, why, wasShown, leftBoxAt } of [...this.tracked]) {
      const ask = why && this.drop(outline.id);
      if (!ask) continue;
      options.history.conclude(ask, result, session);
      if (wasShown && leftBoxAt === undefined && why !== 'unconfirmed')
        options.history.announce({ ask, result });
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private track(ask: Ask, message: string, attachments: readonly Attachment[]): Tracked {
    const at = systemClock.elapsed();
    const tracked = {
      outline: outlineOf(ask),
      attachments,
      isEnterPressed: false,
      isSubmitted: false,
      wasShown: false,
      at,
      met: this.session.monitor.sight.kind,
      sequence: lastSequence(Object.values(this.session.monitor.status.evidence)),
    };
    this.tracked.add(tracked);
    this.confirmations.expect(ask.id, message, () => this.confirm(tracked, true));
    return tracked;
  }

  /** Looks at the agent's box again. */
  review(): void {
    try {
      for (const tracked of [...this.tracked]) if (this.tracked.has(tracked)) this.follow(tracked);
    } catch (error) {
      this.options.log.error(
        `An unsent ask of ${String(this.session)} cannot be followed. ${messageOf(error)}`,
      );
    }
  }

  private follow(tracked: Tracked): void {
    const { sight } = this.session.monitor;
    const isEmpty = showsEmptyBox(sight);
    // While the screen is out of sight, the user may see the paste and send it.
    if (!isEmpty) tracked.wasShown ||= 'text' in sight || ['shell', 'unwatched'].includes(sight.kind);
    // After an Enter that did nothing, an empty box may only have been cleared.
    const isGone = isEmpty ? tracked.why !== 'enterIgnored' : showsTurn(sight) && !tracked.why;
    if (tracked.isEnterPressed && isGone) this.confirm(tracked);
    else if (!tracked.why || tracked.why === 'unconfirmed') return;
    else if (sight.kind === 'noReader') this.followUnseen(tracked);
    else if (tracked.leftBoxAt !== undefined) this.awaitTurn(tracked, tracked.leftBoxAt);
    else if (isEmpty) this.noteEmptyBox(tracked);
  }

  /** With no box to see, the first sign of life after the paste's own echo is taken for the user's Enter. */
  private followUnseen({ outline, at, sequence }: Tracked): void {
    const { wakening, screen, model } = this.session.monitor.status.evidence;
    const signs = [wakening, model, screen?.screen === 'animated' ? screen : undefined];
    const echoEnd = Date.now() - (systemClock.elapsed() - at) + ECHO_MS;
    if (signs.some((sign) => sign && sign.sequence > sequence && sign.at > echoEnd)) this.drop(outline.id);
  }

  private noteEmptyBox(tracked: Tracked): void {
    const now = systemClock.elapsed();
    const { prompt } = this.session.monitor.status.evidence;
    if (!tracked.wasShown && now - tracked.at < SHOWING_MS) this.lookAgain();
    else if (!tracked.wasShown && !prompt && !wasPastedBlind(tracked)) this.giveUp(tracked);
    else {
      tracked.leftBoxAt = now;
      this.onChange();
      this.awaitTurn(tracked, now);
    }
  }

  private awaitTurn(tracked: Tracked, leftBoxAt: number): void {
    const { sight, status } = this.session.monitor;
    const { prompt } = status.evidence;
    if (showsTurn(sight) && !prompt) this.confirm(tracked);
    else if (showsTurn(sight) && prompt && prompt.sequence <= tracked.sequence) {
      // The agent keeps a prompt that it gets during a turn, and its hook may tell of it only after that turn.
      tracked.leftBoxAt = systemClock.elapsed();
      this.lookAgain();
    } else if (systemClock.elapsed() - leftBoxAt < TURN_FOLLOWS_MS) this.lookAgain();
    else this.giveUp(tracked);
  }

  private lookAgain(): void {
    this.timer.startUnlessRunning(1000, () => this.review());
  }

  private giveUp(tracked: Tracked): void {
    const { history } = this.options;
    const ask = this.drop(tracked.outline.id);
    if (!ask) return;
    if (tracked.wasShown || !wasPastedBlind(tracked))
      history.conclude(ask, { outcome: 'typed', reason: CLEARED }, this.session);
    else
      history.strand(
        ask,
        `The paste was not seen to reach the input box of ${this.session.agentName}.`,
        this.session,
      );
  }
}
