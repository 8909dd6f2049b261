import type * as vscode from 'vscode';

/** A row of the Sessions view. Commands in its menus get it as their argument. Tooltips are plain text. */
export interface Row extends Readonly<vscode.TreeItem> {
  readonly children?: readonly Row[];
  readonly sessionId?: string;
  readonly askId?: string;
}

export const focusCommand = (sessionId: string): vscode.Command => ({
  command: 'socraticShell.focusSession',
  title: 'Show Terminal',
  arguments: [sessionId],
});

/** About what a child row shows in a side bar of the default width. */
const ROW_LENGTH = 31;

/** A tree cuts a long label off, so words that must be read are spread over rows. A colon is the best break. */
export function wrapped(text: string): string[] {
  if (text.length <= ROW_LENGTH) return [text];
  const words = new RegExp(`\\S.{0,${ROW_LENGTH - 1}}(?=\\s|$)|\\S+`, 'g');
  return text.split(/(?<=:) /).flatMap((part) => part.match(words) ?? []);
}
