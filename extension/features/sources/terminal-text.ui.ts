import type * as vscode from 'vscode';
import { unlessFailing } from '../../../bridge/common/base/errors';
import type { Subject } from '../../asks/ask';

/**
 * What is selected, or undefined in an editor that does not tell. Every supported editor has `selection`, though its
 * typings leave it out. The only other way is the clipboard, where an image cannot be put back and a browser's
 * refusal never ends the wait.
 */
function selectedText(terminal: vscode.Terminal): string | undefined {
  if (!('selection' in terminal)) return undefined;
  return unlessFailing(() => (typeof terminal.selection === 'string' ? terminal.selection : ''));
}

export function whyNoSelection(terminal: vscode.Terminal | undefined): string {
  return terminal && selectedText(terminal) === undefined
    ? 'This editor does not show a terminal’s selection to extensions. Copy the text, and paste it into your question.'
    : 'Select text in a terminal, and ask again.';
}

export function selectionIn(terminal: vscode.Terminal): { subject: Subject; title: string } | undefined {
  const text = selectedText(terminal)?.replaceAll('\r\n', '\n').trimEnd() ?? '';
  if (text === '') return undefined;
  const excerpt = { source: 'text in a terminal', language: 'console', text, onDisk: false };
  return {
    subject: { excerpts: [excerpt], folder: terminal.shellIntegration?.cwd?.fsPath },
    title: `the selection in terminal ${terminal.name}`,
  };
}
