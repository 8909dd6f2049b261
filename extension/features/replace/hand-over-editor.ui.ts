import { rmSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { writePrivateFile } from '../../../bridge/common/base/private-files';
import { newStamp } from '../../asks/ask';
import { startsFolder } from '../start/launch-script';
import type { Replacement } from './replacements';

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
}

/** The hand-over in a text editor. It is a private file, since an untitled one cannot be closed unasked. */
export class HandOverEditor {
  private readonly uri: vscode.Uri;
  private document?: vscode.TextDocument;

  constructor(dataFolder: string) {
    this.uri = vscode.Uri.file(path.join(startsFolder(dataFolder), newStamp(), 'Hand-over.md'));
  }

  /** The text as it stands when the user accepts it, saved or not. Closing the editor cancels. */
  async edit(draft: string, replacement: Replacement): Promise<string | undefined> {
    writePrivateFile(this.uri.fsPath, draft);
    const { document } = await vscode.window.showTextDocument(this.uri, { preview: false });
    this.document = document;
    const watch = vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.length > 0 && tabsOf(this.uri).length === 0) replacement.cancel();
    });
    const accepted = await replacement.unlessCancelled(replacement.handOverAccepted);
    watch.dispose();
    return accepted && document.getText();
  }

  /** Closes the editor and deletes the file. */
  async discard(): Promise<void> {
    if (this.document?.isDirty) await this.document.save();
    await vscode.window.tabGroups.close(tabsOf(this.uri), true);
    rmSync(path.dirname(this.uri.fsPath), { recursive: true, force: true });
  }

  /** After a failure, what the user wrote stays open for the next try. */
  async discardUnlessEdited(): Promise<void> {
    if ((this.document?.version ?? 1) === 1) await this.discard();
  }
}
