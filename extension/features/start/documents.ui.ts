import * as vscode from 'vscode';

let opened = 0;

/** Read-only documents that are in memory only: a diff of an agent's settings can hold the user's keys. */
export class Documents implements vscode.Disposable {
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
