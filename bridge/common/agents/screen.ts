/** The terms in which an agent's folder says how to read its screen. */
import type { DialogPhrase } from './dialog-question';
import type { Trouble } from './trouble';

/** An agent's screen, row by row. */
export interface ScreenView {
  readonly lines: readonly string[];
  /** The same rows with faint text, such as a placeholder, blanked out. */
  readonly strongLines: readonly string[];
  /** The colour of each row's first character as 0xRRGGBB, where the agent gave it in that form. */
  readonly leftColours?: readonly (number | undefined)[];
  /** The first few columns of each row, with all text that has a colour blanked out. */
  readonly uncolouredStarts?: readonly string[];
}

/** What the agent's input area is now. Hints, suggestions and the conversation above do not decide `kind`. */
export type InputArea =
  /** The normal box with nothing in it, at rest. A paste and Enter make a prompt. */
  | { readonly kind: 'empty'; readonly cutShort?: CutShort }
  /** The normal box at rest, which shows `text`: its rows without marker and border, joined by line feeds. */
  | { readonly kind: 'draft'; readonly text: string; readonly cutShort?: CutShort }
  /** A turn is under way. `text` is what its box holds meanwhile, and absent if no normal box shows. */
  | { readonly kind: 'busy'; readonly text?: string }
  /** The `!` mode, at rest: Enter would give the box to a shell. */
  | { readonly kind: 'shell' }
  /** The agent asks for a decision: a permission, a question, trust, a login. */
  | { readonly kind: 'dialog' }
  /** A picker, a search, a pager, an agent that is still starting, or a look that is not known. */
  | { readonly kind: 'other' };

/** The last thing in the conversation says that its turn was stopped by Esc or a denial, or by an error. */
export type CutShort = 'interrupted' | 'failed';

/** Its functions are pure, and never throw whatever they are given. */
export interface ScreenReader {
  read(screen: ScreenView): InputArea;
  /** The retry that the agent shows now, or the API error with which its last turn ended. `area` saves a second `read`. */
  readTrouble?(screen: ScreenView, area?: InputArea): Trouble | undefined;
  /** Where its dialogs say what they are about, other than in their question. */
  readonly dialogPhrases?: readonly DialogPhrase[];
  /** Its count of what the model has sent, for an agent that shows no other sign that a retry has worked. */
  readReceived?(screen: ScreenView): string | undefined;
  /** Matches what the box shows in place of one long paste, such as "[Pasted text #1 +5 lines]". */
  readonly foldedPaste: RegExp;
  /** How long the box must have shown a paste before Enter submits it, where that is longer than usual. */
  readonly enterDelayMs?: number;
  /** A signal ends the agent with its screen still up, so the shell's prompt lands in what looks like its box. */
  readonly outlastsSignal?: boolean;
  /** Whether a starting agent has yet to load a conversation, for which it takes its box away and drops keys. */
  awaitsConversation?(screen: ScreenView, commandLine: readonly string[]): boolean;
  /** The key that makes the box on this screen take a paste, or nothing if it needs none. */
  keyBeforePaste?(screen: ScreenView): string;
}

/** No box is so small that it shows less of a paste, and no stray key matches so much. */
const SHORTEST_VISIBLE_END = 4;

/** Agents wrap and indent a paste, and drop or compose what takes no room of its own. */
const inkOf = (text: string): string => text.normalize('NFD').replace(/[\s\p{M}\p{Cf}]/gu, '');

/** Whether a box that shows `text` holds the pasted `message` and nothing else, as far as can be seen. */
export function showsOnly(reader: ScreenReader, text: string, message: string): boolean {
  const unwrapped = text.trim().replace(/\s+/g, ' ');
  if (reader.foldedPaste.exec(unwrapped)?.[0] === unwrapped) return true;
  const [shown, pasted] = [inkOf(text), inkOf(message)];
  // A box that is too low for the paste shows its end.
  return shown === pasted || (shown.length >= SHORTEST_VISIBLE_END && pasted.endsWith(shown));
}
