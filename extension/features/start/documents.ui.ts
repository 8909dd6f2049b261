import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';

let opened = 0;

/** Read-only documents that are in memory only: a diff of an agent's settings can hold the user's keys. */
export class Documents implements Disposable {
  private readonly scheme = `socratic-shell-${++opened}`;
  private readonly texts = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(this.scheme, {
    provideTextDocumentContent: ({ query }) => this.texts.get(query),
  });

  add(file: string, text: string): vscode.Uri {
    const query = String(this.texts.size);
    this.texts.set(query, text);
    return vscode.Uri.file(file).with({ scheme: this.scheme, query });
  }

  dispose(): void {
    this.provider.dispose();
  }
}

/** Opens a text whose long lines matter to their ends. */
export async function showReadOnlyText(
  name: string,
  text: string,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const documents = new Documents();
  try {
    await vscode.window.showTextDocument(documents.add(name, `${text}\n`), options);
    if (vscode.workspace.getConfiguration('editor', { languageId: 'plaintext' }).get('wordWrap') === 'off')
      await vscode.commands.executeCommand('editor.action.toggleWordWrap');
  } finally {
    documents.dispose();
  }
}
