/** How a user gets each agent into the states of the everyday cases. What an agent lacks is left out. */
import type { Reply } from '../../mock-model';

/** How one run of an agent differs from the usual. */
export interface Launch {
  args?: string[];
  environment?: Record<string, string>;
  /** Merged into JSON or TOML files under the home, for this run alone. */
  settings?: Record<string, object>;
  seat?: 'tmux' | 'plain shell';
}

/** A command, or keys. */
export type Act = string | string[];

/** Something that takes the place of the input box. */
export interface Cover {
  /** Where the usual run has none. */
  launch?: Launch;
  open: Act;
  shows: RegExp;
  close?: string[];
}

export interface Habits {
  /** It takes prompts with no keystrokes once it is connected. */
  hasChannel?: boolean;
  /** Its state after an API error. */
  afterError: 'failed' | 'idle';
  /** On the screen for the first seconds. */
  openingHint?: RegExp;
  clearCommand: string;
  /** The key that empties its box, if not Ctrl+C. */
  clearBox?: string;
  resumeArgs: string[];
  /** Gives the session a name that shows in the box's border. */
  renameCommand?: string;
  shellMode: { shows: RegExp; leave: string[] };
  /** The tool call that leaves a command running. */
  serve(command: string): Reply;
  resumePicker: Cover;
  transcript?: Cover;
  historySearch?: Cover;
  agentsView?: Cover;
  /** Its channel reads the mode and model from the box, which shell mode does not show. */
  channelNeedsBox?: boolean;
  /** It goes on drawing for a moment after a turn. Without hooks that can pass for work, and an ask waits for it. */
  drawsAfterTurn?: boolean;
  asksForSecondEscape?: RegExp;
  /** An interrupt leaves the turn's prompt in the box, also after some of the reply has come. */
  putsPromptBack?: boolean;
  /** It is switched on by a launch or by a command. */
  vim?: Launch | string;
  suggestions?: Launch;
  /** A line with `tick` and the seconds. */
  statusLine?: Launch;
  customTitle?: Launch;
  enterAsNewLine?: Launch & { submit: string };
}

export const [ENTER, ESCAPE, BACKSPACE, LEFT] = ['\r', '\x1b', '\x7f', '\x1b[D'];
export const control = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96);

export const TICKING = { type: 'command', command: 'date "+tick %S"', refreshInterval: 1 };
