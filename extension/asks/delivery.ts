import type { Catalog } from '../../bridge/common/agents/catalog';
import { messageOf } from '../../bridge/common/base/errors';
import { sleep, until } from '../../bridge/common/base/time';
import { openProcessTable } from '../../bridge/common/platform/system';
import { Attachments } from '../../bridge/common/store/attachments';
import { SETTLE_MS } from '../status/screen-motion';
import { newStamp, type Ask } from './ask';
import {
  showsMenu,
  whyNeverSubmitted,
  whyNotSubmittable,
  whyNotTakingInput,
  whyShellMode,
  type Addressee,
} from './checks';
import { compose, recipientIn, type Message } from './compose';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** Gemini CLI takes an Enter that follows a paste more closely as part of the paste. */
const ENTER_DELAY_MS = 150;
const SETTLING_PATIENCE_MS = 4 * SETTLE_MS;
const ECHO_PATIENCE_MS = 2000;
const LOOK_MS = 25;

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

export interface DeliveryOptions {
  readonly catalog: () => Catalog;
  readonly enterAllowed: () => boolean;
  /** Whether a window is still behind this extension host. Without one, a write goes nowhere. */
  readonly isAttached: () => Promise<boolean>;
}

/** The only code that types into an agent's terminal. */
export class Delivery {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly session: Addressee,
    private readonly options: DeliveryOptions,
  ) {}

  /** Deliveries to one session go one at a time. */
  deliver(request: DeliveryRequest): Promise<Delivered> {
    const delivered = this.last
      .then(() => this.deliverInTurn(request))
      .catch((error: unknown): Delivered => ({ kind: 'refused', reason: messageOf(error) }));
    this.last = delivered;
    return delivered;
  }

  private async deliverInTurn({ ask, mode, commit }: DeliveryRequest): Promise<Delivered> {
    const { session } = this;
    const { monitor } = session;
    const { catalog, isAttached } = this.options;
    const never = mode === 'pasteOnly' ? 'Send Now leaves Enter to you.' : this.whyNever(ask);
    if (never === undefined) await this.letScreenSettle();
    const unprompted = mode === 'whenDone' || ask.origin === 'socket';
    if (unprompted && !(await isAttached())) {
      return {
        kind: mode === 'whenDone' ? 'deferred' : 'refused',
        reason: 'The editor window does not answer.',
      };
    }
    await monitor.screen?.catchUp();
    const attachments = new Attachments(session.storage);
    const message = this.composeFor(ask, attachments);

    // Asking the system for the terminal's mode starts a program, which would double an ask's delay.
    const obstacle = await whyNotTakingInput(session, catalog(), monitor.screen?.isInPasteMode);
    if (obstacle !== undefined) return { kind: 'refused', reason: obstacle };
    const quiet = await session.catchUp();
    const { state, verdict, reportCount } = monitor.status;
    if (state === 'waiting' && mode !== 'pasteOnly') {
      return { kind: 'deferred', reason: `${session.agentName} is waiting for you in its terminal.` };
    }
    const noEnter =
      never ?? whyNotSubmittable(session) ?? (quiet ? undefined : 'It is reporting something new.');
    if (mode === 'whenDone') {
      const background = verdict.backgroundWork ? 'Its background tasks are still running.' : undefined;
      const reason = noEnter ?? (verdict.endedNormally ? background : 'No turn has ended normally.');
      if (reason !== undefined) return { kind: 'deferred', reason };
    }
    if (!session.isOwned()) return { kind: 'refused', reason: 'The session has left this window.' };

    attachments.add(message.attachments);
    if (!commit(message.text)) return { kind: 'deferred', reason: 'It was changed or taken back.' };
    monitor.hasUnsentText = true;
    await session.seat.write(`${PASTE_START}${message.text}${PASTE_END}`);
    return { kind: 'pasted', reason: noEnter ?? (await this.pressEnter(reportCount)) };
  }

  private whyNever(ask: Ask): string | undefined {
    if (!openProcessTable().knowsForeground) return 'This system cannot show which program has the terminal.';
    return whyNeverSubmitted(ask, this.options.enterAllowed());
  }

  private composeFor(ask: Ask, attachments: Attachments): Message {
    const { session } = this;
    // Another program can bear an agent's name, and without paste mode it takes a line break for Enter.
    const mayBeNamesake = !session.isConnected && session.monitor.screen?.isInPasteMode === false;
    // Where the foreground cannot be checked, a line break could run a command in a shell.
    const paste =
      openProcessTable().knowsForeground && !mayBeNamesake ? session.definition?.paste : undefined;
    const recipient = recipientIn(session.folder, { paste, connected: session.isConnected }, attachments);
    return compose(ask, recipient, newStamp());
  }

  /** An ask made just as a turn ends is worth a moment's wait, to be submitted. */
  private async letScreenSettle(): Promise<void> {
    const { screen } = this.session.monitor;
    await until(() => !screen?.motion.isSettling, { withinMs: SETTLING_PATIENCE_MS, everyMs: LOOK_MS });
  }

  /** A menu over the input box takes the paste, and would take Enter too. */
  private async pasteShowsInBox(): Promise<boolean> {
    const { monitor } = this.session;
    const shows = async (): Promise<boolean> => {
      await monitor.screen?.catchUp();
      return ['filled', 'unknown'].includes(monitor.inputBox());
    };
    return (await until(shows, { withinMs: ECHO_PATIENCE_MS, everyMs: LOOK_MS })) === true;
  }

  /** Presses Enter once, or gives the reason why not. */
  private async pressEnter(reportCount: number): Promise<string | undefined> {
    const { session } = this;
    const { monitor } = session;
    await sleep(ENTER_DELAY_MS);
    if (!(await this.pasteShowsInBox())) return 'The paste does not show in its input box.';
    const obstacle = await whyNotTakingInput(session, this.options.catalog());
    if (obstacle !== undefined) return obstacle;
    const quiet = await session.catchUp();
    // A "!" that the user typed just before the paste shows only now.
    const shellMode = whyShellMode(session);
    if (shellMode !== undefined) return shellMode;
    if (
      !quiet ||
      monitor.status.reportCount !== reportCount ||
      showsMenu(monitor) ||
      monitor.inputBox() === 'missing'
    ) {
      return 'Something happened in its terminal after the paste.';
    }
    if (!monitor.screen || !session.isOwned()) return 'Its screen was lost after the paste.';
    await session.seat.write('\r');
    return undefined;
  }
}

const MAX_EXPECTED = 32;
const MARK_LENGTH = 200;

/** Agents change white space and Unicode form, and wrap a paste in words of their own. */
const squeeze = (text: string): string => text.normalize('NFC').replace(/[\s\p{Cf}]/gu, '');

/** Matches the prompts that one session's hooks report to the messages that it was given. */
export class Confirmations {
  private expected: { mark: string; confirm: () => void }[] = [];

  /** Resolves when a prompt holds the message, which may be never. */
  expect(message: string): Promise<void> {
    return new Promise((confirm) => {
      const mark = squeeze(message.slice(0, 2 * MARK_LENGTH)).slice(0, MARK_LENGTH);
      // The newest goes first: of two alike, the older was more likely erased.
      this.expected = [{ mark, confirm }, ...this.expected].slice(0, MAX_EXPECTED);
    });
  }

  hear(prompt: string): void {
    let rest = squeeze(prompt);
    this.expected = this.expected.filter(({ mark, confirm }) => {
      if (!rest.includes(mark)) return true;
      rest = rest.replace(mark, '');
      confirm();
      return false;
    });
  }
}
