import { setTimeout as delay } from 'node:timers/promises';
import { Turns } from '../../bridge/common/base/time';
import { Attachments } from '../../bridge/common/store/attachments';
import { SETTLE_MS } from '../seats/screen-motion';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { StatusBoard } from '../sessions/status-board';
import { newStamp, type Ask } from './ask';
import {
  showsMenu,
  whyNeverSubmitted,
  whyNotSubmittable,
  whyNotTakingInput,
  whyShellMode,
  type InputProbes,
} from './checks';
import { compose, type Message } from './compose';
import { recipientIn } from './recipient';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** Gemini CLI takes an Enter that follows a paste more closely as part of the paste. */
const ENTER_DELAY_MS = 150;
const MAX_SETTLING_WAITS = 4;
const ECHO_PATIENCE_MS = 2000;
const ECHO_LOOK_MS = 25;

/**
 * - `now`: an ask that the user just made. It is pasted, and submitted if that is safe.
 * - `whenDone`: it is typed only if it can be submitted after a turn that ended normally.
 * - `pasteOnly`: Send Now. It is pasted whatever the state, and never submitted.
 */
export type Mode = 'now' | 'whenDone' | 'pasteOnly';

export type Delivered =
  | { readonly kind: 'refused' | 'deferred'; readonly reason: string }
  /** `reason` says why Enter was left to the user. Without one, it was pressed. */
  | { readonly kind: 'pasted'; readonly reason?: string };

export interface DeliveryRequest {
  readonly ask: Ask;
  readonly mode: Mode;
  /** Called just before the paste, with its text. It gives false to call the delivery off. */
  readonly commit: (text: string) => boolean;
}

export interface DeliveryOptions extends InputProbes {
  readonly sessions: Sessions;
  readonly board: StatusBoard;
  readonly enterAllowed: () => boolean;
  /** Whether a window is still behind this extension host. Without one, a write goes nowhere. */
  readonly isAttached: () => Promise<boolean>;
}

/** The only code that types into an agent's terminal. */
export class Delivery {
  private readonly turns = new Turns<Session>();

  constructor(private readonly options: DeliveryOptions) {}

  /** Deliveries to one session go one at a time. */
  deliver(session: Session, request: DeliveryRequest): Promise<Delivered> {
    return this.turns.take(session, () => this.deliverInTurn(session, request));
  }

  private async deliverInTurn(session: Session, { ask, mode, commit }: DeliveryRequest): Promise<Delivered> {
    const { board, sessions, isAttached } = this.options;
    const monitor = board.monitorOf(session);
    const never = mode === 'pasteOnly' ? 'Send Now leaves Enter to you.' : this.whyNever(ask);
    if (never === undefined) await this.letScreenSettle(session);
    const unprompted = mode === 'whenDone' || ask.origin === 'socket';
    if (unprompted && !(await isAttached())) {
      return {
        kind: mode === 'whenDone' ? 'deferred' : 'refused',
        reason: 'The editor window does not answer.',
      };
    }
    await monitor.screen?.catchUp();
    const attachments = new Attachments(session.storage);
    const message = this.composeFor(session, ask, attachments);

    // Asking the system for the terminal's mode starts a program, which would double an ask's delay.
    const probes = monitor.screen?.isInPasteMode
      ? { ...this.options, isInRawMode: () => Promise.resolve(true) }
      : this.options;
    const obstacle = await whyNotTakingInput(session, probes);
    if (obstacle !== undefined) return { kind: 'refused', reason: obstacle };
    const quiet = await board.catchUp(session);
    const { state, verdict, reportCount } = monitor.status;
    if (state === 'waiting' && mode !== 'pasteOnly') {
      return { kind: 'deferred', reason: `${session.agentName} is waiting for you in its terminal.` };
    }
    const noEnter =
      never ?? whyNotSubmittable(monitor) ?? (quiet ? undefined : 'It is reporting something new.');
    if (mode === 'whenDone') {
      const background = verdict.backgroundWork ? 'Its background tasks are still running.' : undefined;
      const reason = noEnter ?? (verdict.endedNormally ? background : 'No turn has ended normally.');
      if (reason !== undefined) return { kind: 'deferred', reason };
    }
    if (!sessions.owns(session)) return { kind: 'refused', reason: 'The session has left this window.' };

    attachments.add(message.attachments);
    if (!commit(message.text)) return { kind: 'deferred', reason: 'It was changed or taken back.' };
    monitor.hasUnsentText = true;
    await session.seat.write(`${PASTE_START}${message.text}${PASTE_END}`);
    return { kind: 'pasted', reason: noEnter ?? (await this.pressEnter(session, reportCount)) };
  }

  private whyNever(ask: Ask): string | undefined {
    const { openTable, enterAllowed } = this.options;
    if (!openTable().knowsForeground) return 'This system cannot show which program has the terminal.';
    return whyNeverSubmitted(ask, enterAllowed());
  }

  private composeFor(session: Session, ask: Ask, attachments: Attachments): Message {
    const { openTable, board } = this.options;
    // Another program can bear an agent's name, and without paste mode it takes a line break for Enter.
    const mayBeNamesake = !session.isConnected && board.monitorOf(session).screen?.isInPasteMode === false;
    // Where the foreground cannot be checked, a line break could run a command in a shell.
    const paste = openTable().knowsForeground && !mayBeNamesake ? session.definition?.paste : undefined;
    const recipient = recipientIn(session.folder, { paste, connected: session.isConnected }, attachments);
    return compose(ask, recipient, newStamp());
  }

  /** An ask made just as a turn ends is worth a moment's wait, to be submitted. */
  private async letScreenSettle(session: Session): Promise<void> {
    const { screen } = this.options.board.monitorOf(session);
    for (let waits = 0; screen?.motion.isSettling && waits < MAX_SETTLING_WAITS; waits++)
      await delay(SETTLE_MS);
  }

  /** A menu over the input box takes the paste, and would take Enter too. */
  private async pasteShowsInBox(session: Session): Promise<boolean> {
    const monitor = this.options.board.monitorOf(session);
    const deadline = performance.now() + ECHO_PATIENCE_MS;
    for (;;) {
      await monitor.screen?.catchUp();
      const box = monitor.inputBox();
      if (box === 'filled' || box === 'unknown') return true;
      if (performance.now() > deadline) return false;
      await delay(ECHO_LOOK_MS);
    }
  }

  /** Presses Enter once, or gives the reason why not. */
  private async pressEnter(session: Session, reportCount: number): Promise<string | undefined> {
    const { board, sessions } = this.options;
    await delay(ENTER_DELAY_MS);
    if (!(await this.pasteShowsInBox(session))) return 'The paste does not show in its input box.';
    const obstacle = await whyNotTakingInput(session, this.options);
    if (obstacle !== undefined) return obstacle;
    const quiet = await board.catchUp(session);
    const monitor = board.monitorOf(session);
    // A "!" that the user typed just before the paste shows only now.
    const shellMode = whyShellMode(monitor);
    if (shellMode !== undefined) return shellMode;
    if (
      !quiet ||
      monitor.status.reportCount !== reportCount ||
      showsMenu(monitor) ||
      monitor.inputBox() === 'missing'
    ) {
      return 'Something happened in its terminal after the paste.';
    }
    if (!monitor.screen || !sessions.owns(session)) return 'Its screen was lost after the paste.';
    await session.seat.write('\r');
    return undefined;
  }
}
