import path from 'node:path';
import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';

/** A Markdown preview's tab has only its file's name, and the editor closes the document behind it after a while. */
const markdownFiles = new Set<string>();

export function followMarkdownFiles(): Disposable {
  const note = ({ uri, languageId }: vscode.TextDocument): void => {
    if (uri.scheme === 'file' && (languageId === 'markdown' || uri.path.endsWith('.md')))
      markdownFiles.add(uri.fsPath);
  };
  vscode.workspace.textDocuments.forEach(note);
  return vscode.workspace.onDidOpenTextDocument(note);
}

/** The file that the tab in front shows as a picture, a preview or the like, if it is certain which that is. */
export function previewedFile(): vscode.Uri | undefined {
  const { input, label = '' } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
  if (input instanceof vscode.TabInputCustom) return input.uri.scheme === 'file' ? input.uri : undefined;
  if (!(input instanceof vscode.TabInputWebview) || !input.viewType.endsWith('markdown.preview'))
    return undefined;
  const [file, ...namesakes] = [...markdownFiles].filter((each) =>
    ` ${label} `.includes(` ${path.basename(each)} `),
  );
  return file === undefined || namesakes.length > 0 ? undefined : vscode.Uri.file(file);
}
