/**
 * Qwen Code's box lies between two rules at the left edge, where nothing of the conversation starts. It speaks the
 * system's language, so shapes and key names count for more than words.
 */
import type { CutShort, InputArea, ScreenReader, ScreenView } from '../screen';
import { areaOf, DIALOG, lastRowBefore, OTHER, textOfBox, unwrapped } from '../screen-rows';
import { troubleFrom, type Trouble } from '../trouble';

/** `*` is YOLO mode. A search of the history shows "(r:)". */
const MARKER = /^[>*!]( |$)/;
/** In each of its languages, and last for vim mode. */
const PLACEHOLDER =
  /^. {3}(Type your message|[输輸]入您的消息|メッセージを入力|Введите сообщение|Nachricht eingeben|Tapez votre message|Digite sua mensagem|Escriviu el vostre|[\p{L} ]*'i' .*(INSER|EINFÜGE|ВСТАВКА|插入))/u;
/** Under tmux it is made of dots. A very narrow screen has only the hint. */
const SPINNER = /^ {2}([\u2800-\u28ff.]|\(.*esc to cancel\)$)/i;
const SPINNER_ROWS = 3;
const BUSY_HINT = /^ {2}(Enter|Return) [^·]+ · Ctrl\+Q/;
/** The first row of a prompt, a reply, a notice, an error or a tool call. */
const ENTRY = /^ {2}[>$◆●✕✓x?-]\uFE0E? /;
/** The last row of a permission or a question. The same spinner shows while it starts, with other words. */
const AWAITS_ANSWER = /^ {2}⠏($| .*(confirm|bestät|確認|确认|подтвер))/;
const DIALOG_WORDS = /› 1\. Yes|Don't trust|Connect a Provider|Terms of Services and Privacy/;
const RETRY = /\(Retrying in \d+s… \(attempt \d+\/\d+\)\)/;
const RETRY_KEY = / ?\([^()]*Ctrl\+Y[^()]*\)$/;

const startsAtEdge = (line: string): boolean => /^\S/.test(line);
const withoutScrollbar = (line: string): string => line.replace(/ *[│█]$/, '');

/** The rows of the rules around the box. */
function findBox(lines: readonly string[]): { top: number; bottom: number } | undefined {
  const bottom = lines.findLastIndex(startsAtEdge);
  const top = lastRowBefore(lines, bottom, startsAtEdge) - 1;
  // A session's name can fill all of the top rule but its ends.
  const hasRules = /^─+$/.test(lines[bottom] ?? '') && /^─.*─$/.test(lines[top] ?? '');
  return hasRules && MARKER.test(lines[top + 1] ?? '') ? { top, bottom } : undefined;
}

function read(screen: ScreenView): InputArea {
  const { lines, strongLines } = screen;
  const box = findBox(lines);
  if (!box) return asksToChoose(lines) ? DIALOG : OTHER;
  const { top, bottom } = box;
  const footer = lines.slice(bottom + 1);
  const first = lines[top + 1] ?? '';
  const isEmpty = PLACEHOLDER.test(first) || isSuggestion(first, screen.uncolouredStarts?.[top + 1]);
  // Queued messages, which are faint, come between the spinner and the box.
  const above = strongLines.slice(0, top).filter((line) => line !== '');
  return areaOf({
    text: isEmpty ? '' : textOfBox(lines.slice(top + 1, bottom), 2),
    isShell: first.startsWith('!'),
    isBusy:
      above.slice(-SPINNER_ROWS).some((line) => SPINNER.test(line)) ||
      footer.some((line) => BUSY_HINT.test(line)),
    cutShort: cutShortBy(lastEntry(lines, top)),
  });
}

/**
 * A suggested prompt has the theme's grey, but for its first letter under the cursor. A draft is all of one
 * colour, except for a command or a mention.
 */
function isSuggestion(row: string, uncoloured = ''): boolean {
  const [, firstLetter, next] = /^. (\S) ?(\S)/u.exec(row) ?? [];
  return uncoloured === `  ${firstLetter}` && next !== '@' && next !== '/';
}

function asksToChoose(lines: readonly string[]): boolean {
  const written = lines.filter((line) => line !== '');
  if (AWAITS_ANSWER.test(written.at(-1) ?? '')) return true;
  const frame = written.slice(written.findLastIndex((line) => !/^ +[│╰└]/.test(line)) + 1);
  return DIALOG_WORDS.test(unwrapped(frame));
}

/** The last thing in the conversation, as one line. */
function lastEntry(lines: readonly string[], end: number): string {
  const start = lastRowBefore(lines, end, (line) => ENTRY.test(line));
  const rows = start < 0 ? [] : lines.slice(start, end).map(withoutScrollbar);
  const next = rows.findIndex((line, row) => row > 0 && /^ {0,3}\S/.test(line));
  return unwrapped(next < 0 ? rows : rows.slice(0, next));
}

function cutShortBy(entry: string): CutShort | undefined {
  // A dash marks a call that was denied or stopped.
  if (/^(●\uFE0E? Request cancelled|- )/.test(entry)) return 'interrupted';
  // An error loses its key once another prompt has followed it.
  return entry.startsWith('✕') && RETRY_KEY.test(entry) ? 'failed' : undefined;
}

function readTrouble({ lines }: ScreenView): Trouble | undefined {
  const box = findBox(lines);
  const entry = box ? lastEntry(lines, box.top) : '';
  const isRetrying = RETRY.test(entry);
  if (!entry.startsWith('✕') || !(isRetrying || RETRY_KEY.test(entry))) return undefined;
  const words = entry.slice(1).replace(isRetrying ? RETRY : RETRY_KEY, '');
  return troubleFrom(withoutBrackets(words.trim()), isRetrying);
}

/** It writes an error as "[API Error: …]". */
export const withoutBrackets = (error: string): string => error.replace(/^\[(API Error: .*)\]/s, '$1');

export const screen: ScreenReader = {
  read,
  readTrouble,
  dialogPhrases: [
    [/^\? Shell +(.+?)(?: \([^()]*\)?)? *←$/m, 'Run $1?'],
    [/^(Allow execution of .*…)$/m, '$1'],
    [/^\? WriteFile +Writing to (.+?)(?: ←)?$/m, 'Edit $1?'],
  ],
  foldedPaste: /\[Pasted Content \d+ chars\](?: #\d+)?/,
};
