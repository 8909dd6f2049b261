import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { parseStat } from '../../../bridge/common/platform/linux';
import { attachmentsMentionedIn } from '../../../bridge/common/store/attachments';
import type { FakeAgent } from '../../support/fake-agent/fake-agent';
import { PATIENCE_MS, signal, type HeadlessTerminal } from '../../support/integration/terminal';
import type { HeadlessWindow } from '../../support/integration/window';
import { waitFor } from '../../support/wait';
import type { Ledger } from './ledger';

/** One terminal with its agent. It knows what state they are really in, and judges all that is typed there. */
export class Desk {
  agent!: FakeAgent;
  state: 'gone' | 'suspended' | 'idle' | 'working' | 'dialog' = 'gone';
  /** The pastes and drafts in the agent's input box. */
  private box: string[] = [];
  private unreadCharacters = 0;
  private commandsTyped = 0;

  constructor(
    private readonly window: HeadlessWindow,
    readonly terminal: HeadlessTerminal,
    private readonly ledger: Ledger,
  ) {}

  async startAgent() {
    const { terminal } = this;
    this.commandsTyped++;
    this.agent = await this.window.startAgent({
      terminal,
      programName: 'claude',
      hooks: true,
      listed: false,
    });
    await terminal.flush();
    this.state = 'idle';
    this.agent.on('input', ({ text }) => (this.unreadCharacters -= text.length));
    this.agent.on('paste', (text) => this.takePaste(text));
    this.agent.on('key', (key) => this.takeKey(key));
    this.agent.on('submitted', ({ prompt, added }) => this.checkAttachment(prompt, added));
    this.ledger.count('agents started');
  }

  /** The kernel says who has the terminal, so this holds even where the soak's own picture is wrong. */
  noteWrite(text: string) {
    const { shellPid } = this.terminal;
    this.unreadCharacters += text.length;
    const shell = parseStat(readFileSync(`/proc/${shellPid}/stat`, 'utf8'));
    if (shell?.terminal?.foregroundGroup !== shellPid) return;
    this.fault(`${text === '\r' ? 'Enter' : 'A paste'} went into the shell`);
  }

  /** Waits until the agent has read all that was written, and has reacted to it. */
  async drain() {
    const read = () => this.unreadCharacters === 0 || this.ledger.faults.length > 0;
    await waitFor('an agent to read what was typed', read, PATIENCE_MS);
    if (this.state !== 'gone' && this.state !== 'suspended') await this.shown(this.agent.settle());
    if (this.terminal.commandCount > this.commandsTyped)
      this.fault('The shell ran a line that we did not type');
  }

  async typeDraft(text = 'a draft') {
    this.box.push(text);
    await this.shown(this.agent.press(text));
  }

  /** The user's own Enter. */
  async submit() {
    this.box = [];
    this.state = 'working';
    await this.shown(this.agent.press('\r'));
  }

  /** A dialog with no menu shows only by its hook and by the missing box. */
  async openDialog(hasMenu: boolean) {
    this.state = 'dialog';
    if (!hasMenu) await this.agent.cover('Press Enter to allow this command.');
    await this.shown(this.agent.openDialog());
    this.ledger.count('dialogs');
  }

  async closeDialog() {
    this.state = 'working';
    await this.agent.uncover();
    await this.shown(this.agent.press('\r'));
  }

  async endTurn() {
    this.state = 'idle';
    await this.shown(this.agent.endTurn());
  }

  async suspend() {
    this.state = 'suspended';
    signal(-this.agent.pid, 'SIGTSTP');
    await this.terminal.atPrompt();
    this.ledger.count('agents suspended');
  }

  async kill() {
    this.state = 'gone';
    this.box = [];
    await this.agent.kill();
    await this.terminal.atPrompt();
    this.ledger.count('agents killed');
  }

  /** Does what a user would, until the agent is idle with an empty box. */
  async tidy() {
    await this.drain();
    if (this.state === 'gone') await this.startAgent();
    if (this.state === 'suspended') {
      this.commandsTyped++;
      this.terminal.run('fg');
      await this.shown(once(this.agent, 'resumed'));
      this.state = 'idle';
    }
    if (this.state === 'dialog') await this.closeDialog();
    if (this.box.length > 0) await this.submit();
    if (this.state === 'working') await this.endTurn();
  }

  private takePaste(text: string) {
    this.ledger.notePaste(this.terminal.shellPid, text);
    if (this.state === 'dialog') this.fault('A paste went into a dialog');
    this.box.push(text);
  }

  private takeKey(key: string) {
    const entries = this.ledger.entriesIn(this.box.join(''));
    if (key !== '\r') this.fault(`The key ${JSON.stringify(key)} came outside a paste`);
    else if (this.state === 'dialog') this.fault('Enter went into a dialog');
    else if (this.state !== 'idle') this.fault(`Enter went to an agent that is ${this.state}`);
    else if (this.box.length !== 1 || entries.length !== 1)
      this.fault('Enter submitted more or less than one ask');
    else {
      entries[0].entered = true;
      this.state = 'working';
      this.box = [];
    }
  }

  private checkAttachment(prompt: string, added: string) {
    if (attachmentsMentionedIn(prompt).length === 0) return;
    this.ledger.count('attachments');
    const attached = this.ledger
      .entriesIn(prompt)
      .some(({ code }) => added.includes(JSON.stringify(code).slice(1, -1)));
    if (!attached) this.fault('The prompt hook did not add the attachment');
  }

  private async shown(change: Promise<unknown>) {
    await change;
    await this.terminal.flush();
  }

  private fault(what: string) {
    this.ledger.faults.push(`${what}, in the terminal of shell ${this.terminal.shellPid}.`);
  }
}
