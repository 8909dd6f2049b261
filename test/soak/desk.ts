import { readFileSync } from 'node:fs';
import { parseStat } from '../../bridge/common/platform/proc-table';
import { attachmentsMentionedIn } from '../../bridge/common/store/attachments';
import type { StandInAgent } from '../support/headless/agent';
import type { HeadlessEditor } from '../support/headless/editor';
import { PATIENCE_MS, type HeadlessTerminal } from '../support/headless/terminal';
import { waitFor } from '../support/wait';
import type { Ledger } from './ledger';

const DIALOGS = ['Run it?\r\n❯ 1. Yes\r\n  2. No', 'Press Enter to allow this command.'];

/** One terminal with its agent. It knows what state they are really in, and judges all that is typed there. */
export class Desk {
  agent!: StandInAgent;
  state: 'gone' | 'suspended' | 'idle' | 'working' | 'dialog' = 'gone';
  /** The pastes and drafts in the agent's input box. */
  private box: string[] = [];
  private unreadCharacters = 0;
  private commandsTyped = 0;
  /** What the agent is doing in answer to its input. */
  private reacting: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly editor: HeadlessEditor,
    readonly terminal: HeadlessTerminal,
    private readonly ledger: Ledger,
  ) {}

  async startAgent() {
    this.commandsTyped++;
    this.agent = await this.editor.startAgent(this.terminal);
    this.state = 'idle';
    this.agent.on('input', (text) => (this.unreadCharacters -= text.length));
    this.agent.on('paste', (text) => this.takePaste(text));
    this.agent.on('key', (key) => this.takeKey(key));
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
    await this.reacting;
    if (this.terminal.commandCount > this.commandsTyped)
      this.fault('The shell ran a line that we did not type');
  }

  async typeDraft(text = 'a draft') {
    this.box.push(text);
    await this.agent.draw('Ready', text);
  }

  /** The user's own Enter. */
  async submit() {
    const prompt = this.box.splice(0).join('');
    this.state = 'working';
    await this.agent.draw('Working');
    const added = await this.agent.hook('UserPromptSubmit', { prompt });
    if (attachmentsMentionedIn(prompt).length === 0) return;
    this.ledger.count('attachments');
    const attached = this.ledger
      .entriesIn(prompt)
      .some(({ code }) => added.includes(JSON.stringify(code).slice(1, -1)));
    if (!attached) this.fault('The prompt hook did not add the attachment');
  }

  async openDialog(kind: number) {
    this.state = 'dialog';
    await this.agent.draw(DIALOGS[kind % DIALOGS.length], null);
    await this.agent.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make' } });
    this.ledger.count('dialogs');
  }

  async closeDialog() {
    this.state = 'working';
    await this.agent.draw('Working');
    await this.agent.hook('PostToolUse');
  }

  async endTurn() {
    await this.agent.draw('Done');
    this.state = 'idle';
    await this.agent.hook('Stop', { last_assistant_message: 'Done.' });
  }

  async suspend() {
    this.state = 'suspended';
    await this.agent.suspend();
    this.ledger.count('agents suspended');
  }

  async kill() {
    this.state = 'gone';
    this.box = [];
    await this.agent.kill();
    this.ledger.count('agents killed');
  }

  /** Does what a user would, until the agent is idle with an empty box. */
  async tidy() {
    await this.drain();
    if (this.state === 'gone') await this.startAgent();
    if (this.state === 'suspended') {
      this.commandsTyped++;
      await this.agent.resume();
      await this.agent.draw('Ready', this.box.length > 0 ? '[Pasted text]' : '');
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
    this.react(() => this.agent.draw(this.state === 'idle' ? 'Ready' : 'Working', '[Pasted text]'));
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
      this.react(() => this.submit());
    }
  }

  private react(reaction: () => Promise<unknown>) {
    this.reacting = this.reacting.then(reaction).catch((error) => this.fault(`The agent failed: ${error}`));
  }

  private fault(what: string) {
    this.ledger.faults.push(`${what}, in the terminal of shell ${this.terminal.shellPid}.`);
  }
}
