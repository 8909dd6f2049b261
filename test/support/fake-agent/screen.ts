import { stripVTControlCharacters } from 'node:util';

const MAX_BOX_ROWS = 6;
const KEPT_CHARACTERS = 20_000;
const SPINNER = '·✢✳✶✻✽';

/** All that shows below the conversation. */
export interface Controls {
  /** The text of the input box, with its long pastes folded. */
  readonly draft: string;
  readonly inShellMode: boolean;
  /** Counts up while a turn is under way. */
  readonly spinnerFrame?: number;
  /** The command that a permission dialog asks about. The dialog takes the place of the box. */
  readonly dialog?: string;
  /** Ctrl+R opens a picker in place of the box. */
  readonly isMenuOpen: boolean;
}

const dim = (text: string) => `\x1b[2m${text}\x1b[22m`;

/** A prompt or an attachment can hold sequences that the terminal would obey. */
export const printable = (text: string) =>
  text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\t', '    ')
    .replace(/[^\P{Cc}\n]/gu, '\ufffd');

function rowsOf(
  { draft, inShellMode, spinnerFrame, dialog, isMenuOpen }: Controls,
  marker: string,
  columns: number,
) {
  const rule = '─'.repeat(columns);
  if (dialog !== undefined) {
    const choices = [' ❯ 1. Yes', '   2. No', '', dim(' Esc to cancel')];
    return [rule, ' Bash command', '', `   ${dialog}`, '', ' Do you want to proceed?', ...choices];
  }
  if (isMenuOpen) return [rule, ' Search prompts', '', '   No history yet', '', dim(' Esc to cancel')];
  const typed = printable(draft)
    .split('\n')
    .flatMap((line) => line.match(new RegExp(`.{1,${columns - 2}}`, 'gu')) ?? '')
    .slice(-MAX_BOX_ROWS)
    .map((row, index) => `${index > 0 ? ' ' : inShellMode ? '!' : marker} ${row}`);
  const spinner = spinnerFrame === undefined ? [] : [`${SPINNER[spinnerFrame % SPINNER.length]} Working…`];
  const hint = inShellMode ? '! for shell mode' : spinner.length > 0 ? 'esc to interrupt' : '? for shortcuts';
  return [...spinner, rule, ...typed, rule, dim(`  ${hint}`)];
}

/** Draws as Claude Code does: the conversation scrolls away, and the controls below it are redrawn in place. */
export class Screen {
  private conversation = '';
  private controls?: Controls;
  private drawnRows = 0;
  private cover?: readonly string[];

  constructor(private readonly marker: string) {
    process.stdout.on('resize', () => this.controls && this.repaint());
  }

  /** Adds to the conversation. */
  print(text: string) {
    const lines = text.endsWith('\n') || !this.controls ? text : `${text}\n`;
    this.conversation = (this.conversation + lines).slice(-KEPT_CHARACTERS);
    if (!this.cover) this.write(this.erasure() + lines);
  }

  /** With no controls, it leaves the terminal to others. */
  draw(controls: Controls | undefined) {
    this.controls = controls;
    if (!this.cover) this.write(this.erasure());
  }

  /** Shows these rows and nothing else, until it is called without any. */
  coverWith(rows: readonly string[] | undefined) {
    this.cover = rows;
    this.repaint();
  }

  /** For when the controls are no longer where they were drawn. */
  repaint() {
    this.drawnRows = 0;
    const clear = '\x1b[H\x1b[2J';
    if (this.cover) process.stdout.write(clear + this.cover.join('\n'));
    else this.write(clear + stripVTControlCharacters(this.conversation));
  }

  private erasure() {
    return this.drawnRows > 0 ? `\x1b[${this.drawnRows}F\x1b[J` : '';
  }

  /** One write, so that no reader sees the screen without its controls. */
  private write(above: string) {
    const { columns, rows: height } = process.stdout;
    const rows = this.controls ? rowsOf(this.controls, this.marker, columns || 80).slice(1 - height) : [];
    this.drawnRows = rows.length;
    // With wrapping off, a row of wide characters still takes one line.
    process.stdout.write(above + rows.map((row) => `\x1b[?7l${row}\x1b[?7h\n`).join(''));
  }
}
