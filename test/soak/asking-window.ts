import path from 'node:path';
import type { AskResult } from '../../extension/asks/ask';
import { AskHistory } from '../../extension/asks/history';
import type { Session } from '../../extension/sessions/session';
import { PATIENCE_MS } from '../support/headless/terminal';
import { WindowEnded, type HeadlessWindow } from '../support/headless/window';
import { waitFor } from '../support/wait';
import type { Desk } from './desk';
import type { Entry, Ledger } from './ledger';

/** What a user does in one window, through the calls that the interface makes. The window may end at any time. */
export class AskingWindow {
  readonly desks: Desk[] = [];
  private restarting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly window: HeadlessWindow,
    private readonly ledger: Ledger,
  ) {
    const entryOf = (question: string) => ledger.entriesIn(question)[0];
    window.on('write', (shellPid, text) =>
      this.desks.find(({ terminal }) => terminal.shellPid === shellPid)!.noteWrite(text),
    );
    window.on('taken', (question, id) => (entryOf(question).id = id));
    window.on('concluded', (question, { outcome }: AskResult) => {
      const entry = entryOf(question);
      entry.concluded = outcome !== 'held';
      // A held ask that goes as planned leaves the list of held asks, and needs no notification.
      if (entry.told === 'held' && outcome !== 'failed') entry.told = outcome;
      if (outcome === 'submitted' && entry.pastes === 0)
        ledger.faults.push(`"${question}" was confirmed unseen.`);
    });
    for (const event of ['told', 'stranded']) {
      window.on(event, (question, { outcome }: AskResult) => (entryOf(question).told = outcome));
    }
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

  /** Opens the input box for a file in the desk's folder, once its agent is listed. Routing names the target. */
  async aim({ terminal, agent }: Desk) {
    const aimed = () =>
      this.attempt(() =>
        this.window.evaluate(
          async ({ core, memo }, { folder, pid }) => {
            const { session, ranked } = await core.router.decide(folder);
            const listed = ranked().some(({ process }) => process.root.pid === pid);
            if (listed) memo.set(folder, session);
            return listed;
          },
          { folder: terminal.folder, pid: agent.pid },
        ),
      );
    await waitFor('a window to list an agent', aimed, PATIENCE_MS);
  }

  /** Accepts the input box. If a reload has closed it, no ask is made, and the entry gets no id. */
  async send({ terminal }: Desk, { question, code }: Entry, { whenDone = false, stall = false } = {}) {
    const { folder, shellPid } = terminal;
    await this.attempt(() =>
      this.window.evaluate(
        async ({ core, createAsk, emit, memo, stallingTerminals }, made) => {
          if (!memo.has(made.folder)) return;
          const session = memo.get(made.folder) as Session | undefined;
          memo.delete(made.folder);
          if (!session) throw new Error(`Routing found no session in ${made.folder}.`);
          const excerpt = { source: `${made.folder}/file.ts`, text: made.code, onDisk: false };
          const ask = createAsk({ folder: made.folder, excerpts: [excerpt] }, made.question);
          if (made.stall) stallingTerminals.add(made.shellPid);
          emit('taken', ask.question, ask.id);
          emit('told', ask.question, await core.asks.send(ask, session, { whenDone: made.whenDone }));
          stallingTerminals.delete(made.shellPid);
        },
        { folder, shellPid, question, code, whenDone, stall },
      ),
    );
  }

  /** Acts on a held ask. Gives undefined if the window ended first or lacks the session. */
  onHeld({ agent }: Desk, { id }: Entry, action: 'look' | 'sendNow' | 'cancel') {
    return this.attempt(() =>
      this.window.evaluate(
        async ({ core: { sessions, asks, board } }, { pid, id, action }) => {
          const session = sessions.all().find(({ process }) => process.root.pid === pid);
          if (!session) return undefined;
          const held = asks.held(session).some((ask) => ask.id === id);
          if (action !== 'look') await asks[action](session, id);
          return { held, watched: board.monitorOf(session).screen !== undefined };
        },
        { pid: agent.pid, id: id!, action },
      ),
    );
  }

  /** What a window was sending when it ended is in Recent Asks, or nowhere. */
  private readRecentAsks() {
    for (const { ask, outcome } of new AskHistory(path.join(this.window.storage, 'asks')).list()) {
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
