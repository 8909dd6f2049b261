import path from 'node:path';
import { AskHistory } from '../../../extension/asks/history';
import { PATIENCE_MS } from '../../support/integration/terminal';
import { WindowEnded, type Dialog, type HeadlessWindow } from '../../support/integration/window';
import { waitFor } from '../../support/wait';
import type { Desk } from './desk';
import type { Entry, Ledger } from './ledger';

/** The record that stands in for an ask while it is being sent. */
const PROVISIONAL = /closed while it was being sent/;

/** What a user does in one window, through the calls that the interface makes. The window may end at any time. */
export class AskingWindow {
  readonly desks: Desk[] = [];
  private readonly awaitedBoxes = new Map<string | undefined, (box: Dialog) => void>();
  /** The window's process and the agent's, when it was last seen to list a desk. */
  private readonly listed = new Map<Desk, string>();
  private restarting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly window: HeadlessWindow,
    private readonly ledger: Ledger,
  ) {
    const entryOf = (question: string) => ledger.entriesIn(question)[0];
    window.on('write', (shellPid, text) =>
      this.desks.find(({ terminal }) => terminal.shellPid === shellPid)!.noteWrite(text),
    );
    window.on('dialog', (dialog: Dialog) =>
      dialog.kind === 'askQuestion' ? this.awaitedBoxes.get(dialog.folder)!(dialog) : dialog.answer(),
    );
    window.on('recorded', ({ id, question, outcome, reason = '' }) => {
      const entry = entryOf(question);
      entry.id = id;
      if (PROVISIONAL.test(reason)) return void (entry.concluded = false);
      entry.recorded = outcome;
      entry.reason = reason;
      entry.concluded = outcome !== 'held';
      // A held ask that goes as planned leaves the list of held asks, and needs no notification.
      if (entry.told === 'held' && outcome !== 'failed') entry.told = outcome;
    });
    window.on('stranded', ({ question, outcome }) => {
      const entry = Object.assign(entryOf(question), { told: outcome });
      if (outcome === 'failed') ledger.checkTold(entry);
    });
    window.on('crashed', (stderr) => ledger.faults.push(`A window crashed. ${stderr}`));
    window.on('log', (level, message) => {
      if (/What is question|const answer/.test(message)) ledger.faults.push(`The log has an ask: ${message}`);
      // The socket folder can go again in the middle of being made anew.
      if (level === 'error' && !message.startsWith('Cannot listen.'))
        ledger.faults.push(`Logged: ${message}`);
    });
  }

  restart(how: 'close' | 'kill') {
    return (this.restarting = this.restarting.then(async () => {
      await this.window.stop(how);
      this.readRecentAsks();
      await this.window.start();
    }));
  }

  /** Undefined if the window ended first or lacks the session. */
  sessionAt({ agent }: Desk) {
    return this.attempt(async () => (await this.window.sessions()).find(({ pid }) => pid === agent.pid));
  }

  /**
   * Asks through the question box about a file in the desk's folder, so that routing names the target.
   * If a reload closes the box, no ask is made, and the entry gets no id.
   */
  async ask(desk: Desk, entry: Entry, manner: { whenDone: boolean; beforeSending?: () => Promise<void> }) {
    const { folder } = desk.terminal;
    const listing = `${this.window.pid} ${desk.agent.pid}`;
    if (this.listed.get(desk) !== listing)
      await waitFor('a window to list an agent', () => this.sessionAt(desk), PATIENCE_MS);
    this.listed.set(desk, listing);
    await this.attempt(async () => {
      const opened = new Promise<Dialog>((resolve) => this.awaitedBoxes.set(folder, resolve));
      const excerpts = [{ source: `${folder}/file.ts`, text: entry.code, onDisk: false }];
      const asked = this.window.ask(undefined, { folder, excerpts });
      const box = await Promise.race([opened, asked.then(() => opened)]);
      if (!box.target) throw new Error(`Routing found no session in ${folder}.`);
      await manner.beforeSending?.();
      box.answer({ action: manner.whenDone ? 'sendWhenDone' : 'send', question: entry.question });
      const { outcome } = await asked;
      // The news that a held ask has gone can come in the same read as the news that it is held.
      entry.told ??= outcome === 'held' ? entry.recorded : outcome;
    });
  }

  async onHeld(desk: Desk, { id }: Entry, action: 'sendNow' | 'cancelHeld') {
    const session = await this.sessionAt(desk);
    if (session) await this.attempt(() => this.window.call(action, session.id, id!));
  }

  /** What a window was sending when it ended is in Recent Asks, or nowhere. */
  private readRecentAsks() {
    const history = new AskHistory(path.join(this.window.storage, 'asks'), console);
    for (const { ask, outcome } of history.list()) {
      const [entry] = this.ledger.entriesIn(ask.question);
      if (entry.concluded && entry.told !== undefined && entry.told !== 'held') continue;
      entry.interrupted = !entry.concluded && outcome === 'failed';
      if (entry.interrupted) this.ledger.count('asks cut short by the end of their window');
      entry.told = outcome;
      entry.concluded = outcome !== 'held';
    }
  }

  private async attempt<T>(action: () => Promise<T>) {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof WindowEnded)) throw error;
      await this.restarting;
      return undefined;
    }
  }
}
