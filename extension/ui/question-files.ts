import * as vscode from 'vscode';
import type { Disposable } from '../../bridge/common/base/events';
import { newStamp } from '../asks/ask';
import { FLAT_FILES } from './flat-files';

export const QUESTION_SCHEME = 'socratic-shell-question';

/** Files that are in memory only. An untitled document could not be closed without a prompt to save it. */
export class QuestionFiles implements Disposable {
  private readonly contents = new Map<string, Uint8Array>();
  private readonly registration: Disposable;

  constructor() {
    // A tab that a reload has brought back has no content here, and must open so that it can be closed.
    const read = ({ query }: vscode.Uri): Uint8Array => this.contents.get(query) ?? new Uint8Array();
    const provider: vscode.FileSystemProvider = {
      ...FLAT_FILES,
      readFile: read,
      writeFile: ({ query }, content) => {
        if (this.contents.has(query)) this.contents.set(query, content);
      },
      stat: (uri) => {
        const type = uri.path === '/' ? vscode.FileType.Directory : vscode.FileType.File;
        return { type, ctime: 0, mtime: 0, size: read(uri).length };
      },
    };
    this.registration = vscode.workspace.registerFileSystemProvider(QUESTION_SCHEME, provider);
  }

  /** The title is the name on its tab. */
  create(title: string, text: string): vscode.Uri {
    const query = newStamp();
    this.contents.set(query, Buffer.from(text));
    return vscode.Uri.from({ scheme: QUESTION_SCHEME, path: `/${title.replace(/[/\\]/g, '∕')}`, query });
  }

  remove({ query }: vscode.Uri): void {
    this.contents.delete(query);
  }

  dispose(): void {
    this.registration.dispose();
  }
}
