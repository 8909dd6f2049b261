import type { Input } from './keyboard';
import { printable, type Controls } from './screen';

const SPINNER_MS = 200;
const [ENTER, ESCAPE, BACKSPACE, CTRL_C, CTRL_R, CTRL_S] = ['\r', '\x1b', '\x7f', '\x03', '\x12', '\x13'];

export interface Surroundings {
  draw(controls: Controls): void;
  print(text: string): void;
  /** Runs one of Claude Code's hooks, and gives its output. */
  hook?(event: string, payload: object): Promise<string>;
  /** Whether a prompt begins a turn. */
  readonly hasTurns: boolean;
  /** The reply that ends a prompt's turn. Without this, a turn lasts until `endTurn()`. */
  answer?(prompt: string): Promise<string>;
  /** How long the answer takes to come. An interrupt in that time drops it. */
  readonly turnMs?: number;
  report(event: 'submitted' | 'ranInShell' | 'dialogAnswered' | 'fromChannel', detail: unknown): void;
  exit(): void;
}

/** The input box, the dialogs and the turns, as Claude Code has them. */
export class Conversation {
  /** Settles once the hooks of all that has happened have run. */
  settled: Promise<unknown> = Promise.resolve();
  private box: { text: string; shown: string }[] = [];
  private inShellMode = false;
  private dialog?: string;
  private isMenuOpen = false;
  /** As for a user who has bound Enter to a new line. Ctrl+S then submits. */
  entersNewLine = false;
  private spinner?: NodeJS.Timeout;
  private spinnerFrame = 0;
  private foldedPastes = 0;

  constructor(private readonly around: Surroundings) {}

  start() {
    this.hook('SessionStart', { source: 'startup' });
  }

  get state() {
    const { inShellMode, isMenuOpen, dialog, spinner } = this;
    const box = this.box.map(({ text }) => text);
    return { box, inShellMode, isMenuOpen, inDialog: dialog !== undefined, inTurn: spinner !== undefined };
  }

  draw() {
    const { inShellMode, dialog, isMenuOpen } = this;
    const draft = this.box.map(({ shown }) => shown).join('');
    this.around.draw({
      draft,
      inShellMode,
      dialog,
      isMenuOpen,
      spinnerFrame: this.spinner && this.spinnerFrame,
    });
  }

  take(input: Input) {
    if (this.dialog !== undefined) {
      if ('key' in input) this.pressInDialog(input.key);
    } else if (this.isMenuOpen) {
      if ('key' in input && [ESCAPE, ENTER].includes(input.key)) this.isMenuOpen = false;
    } else if ('key' in input) this.press(input.key);
    else this.paste(input.paste);
  }

  /** A prompt that comes with no key. The box and any dialog stay as they are. */
  submitFromChannel(prompt: string) {
    this.around.report('fromChannel', prompt);
    this.around.print(`> ${printable(prompt)}\n\n`);
    this.submit(prompt);
    this.draw();
  }

  openDialog(command: string) {
    this.dialog = command;
    this.draw();
    this.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command } });
  }

  endTurn(reply: string, payload: object = {}) {
    this.around.print(`● ${printable(reply)}\n\n`);
    this.rest();
    this.hook('Stop', { last_assistant_message: reply, background_tasks: [], ...payload });
  }

  private paste(text: string) {
    const breaks = text.split('\n').length - 1;
    const isFolded = breaks > 2 || text.length > 800;
    const shown = isFolded ? `[Pasted text #${++this.foldedPastes} +${breaks} lines]` : text;
    this.box.push({ text, shown });
  }

  private press(key: string) {
    const isEmpty = this.box.length === 0;
    if (key === (this.entersNewLine ? CTRL_S : ENTER)) this.enter();
    else if (key === ENTER) this.box.push({ text: '\n', shown: '\n' });
    else if (key === CTRL_R) this.isMenuOpen = true;
    else if (key === '!' && isEmpty && !this.inShellMode) this.inShellMode = true;
    else if (key === BACKSPACE && !isEmpty) this.box.pop();
    else if ((key === ESCAPE || key === CTRL_C) && this.spinner) this.interrupt();
    else if ((key === ESCAPE || key === BACKSPACE) && isEmpty) this.inShellMode = false;
    else if (key === CTRL_C && isEmpty) this.around.exit();
    else if (key === CTRL_C) this.box = [];
    else if (!/\p{Cc}/u.test(key)) this.box.push({ text: key, shown: key });
  }

  private pressInDialog(key: string) {
    const isAllowed = key === ENTER || key === '1';
    if (!isAllowed && key !== ESCAPE && key !== '2') return;
    this.around.report('dialogAnswered', isAllowed ? 'allowed' : 'denied');
    if (isAllowed) this.hook('PostToolUse', { tool_name: 'Bash', tool_input: { command: this.dialog } });
    else this.interrupt();
    this.dialog = undefined;
  }

  private enter() {
    const parts = this.box.splice(0);
    const text = parts.map(({ text }) => text).join('');
    if (text.trim() === '') return;
    const shown = printable(parts.map(({ shown }) => shown).join(''));
    if (this.inShellMode) {
      this.inShellMode = false;
      this.around.print(`! ${shown}\n  A real agent would have run that.\n\n`);
      this.around.report('ranInShell', text);
    } else {
      this.around.print(`> ${shown}\n\n`);
      this.submit(text);
    }
  }

  /** A prompt that comes during a turn joins it. */
  private submit(prompt: string) {
    const { hook, hasTurns, answer, turnMs, report } = this.around;
    if (hasTurns) this.spinner ??= setInterval(() => this.spin(), SPINNER_MS);
    const turn = this.spinner;
    this.settled = this.settled.then(async () => {
      const added = await hook?.('UserPromptSubmit', { prompt });
      report('submitted', { prompt, added: added ?? '' });
      if (!answer) return;
      const reply = await answer(prompt);
      if (turnMs === undefined) this.endTurn(reply);
      else setTimeout(() => this.spinner === turn && this.endTurn(reply), turnMs);
    });
  }

  private spin() {
    this.spinnerFrame++;
    this.draw();
  }

  /** No hook tells of an interrupt or a denial. */
  private interrupt() {
    this.around.print('  ⎿  Interrupted · What should Claude do instead?\n\n');
    this.rest();
  }

  private rest() {
    clearInterval(this.spinner);
    this.spinner = this.dialog = undefined;
    this.draw();
  }

  private hook(event: string, payload: object) {
    this.settled = this.settled.then(() => this.around.hook?.(event, payload));
  }
}
