import type * as vscode from 'vscode';
import { NAME_LENGTH } from '../sessions/naming';

/** What can be the one line below a collapsed session, most urgent first. */
export const URGENCY = [
  'question',
  'replacement',
  'stuckAsk',
  'trouble',
  'caveat',
  'queued',
  'activity',
  'review',
  'summary',
  'place',
] as const;

/** A row as that line. With only a description, it is faint. */
export interface Brief {
  readonly urgency: (typeof URGENCY)[number];
  readonly label?: string;
  readonly description?: string;
}

/** A row of the Sessions view. Commands in its menus get it as their argument. Tooltips are plain text. */
export interface Row extends Readonly<vscode.TreeItem> {
  readonly children?: readonly Row[];
  readonly sessionId?: string;
  readonly askId?: string;
  readonly brief?: Brief;
}

export const focusCommand = (sessionId: string): vscode.Command => ({
  command: 'socraticShell.focusSession',
  title: 'Show Terminal',
  arguments: [sessionId],
});

/** Capitals are wider than other letters, and East Asian signs and emoji twice as wide. */
const widthOf = (signs: readonly string[]): number =>
  signs.reduce((sum, sign) => sum + (sign >= '\u2e80' ? 2 : /\p{Lu}/u.test(sign) ? 1.3 : 1), 0);

/** A name that leaves room for the state after it. Its end stays, since that is where twins differ. */
export function rowName(name: string): string {
  const signs = Array.from(name);
  if (widthOf(signs) <= NAME_LENGTH + 2) return name;
  const tail = signs.splice(-(/ \([\w ./-]{1,12}\)$/.exec(name)?.[0].length ?? 6));
  while (widthOf([...signs, ...tail]) >= NAME_LENGTH) signs.pop();
  return `${signs.join('').trimEnd()}…${tail.join('')}`;
}

/** About what a child row shows in a side bar of the default width. */
const ROW_LENGTH = 31;

/** A tree cuts a long label off, so words that must be read are spread over rows. A colon is the best break. */
export function wrapped(text: string): string[] {
  if (text.length <= ROW_LENGTH) return [text];
  const words = new RegExp(`\\S.{0,${ROW_LENGTH - 1}}(?=\\s|$)|\\S+`, 'g');
  return text.split(/(?<=:) /).flatMap((part) => part.match(words) ?? []);
}
