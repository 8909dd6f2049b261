import path from 'node:path';
import * as vscode from 'vscode';
import { readBlob } from './changes';

export const BLOB_SCHEME = 'socratic-shell-git';

/** A file as git stores it. With no blob, it is the empty side of an addition or a deletion. An ask names its `revision`. */
export function blobUri(root: string, file: string, blob = '', revision = ''): vscode.Uri {
  const query = new URLSearchParams({ root, blob, revision }).toString();
  return vscode.Uri.file(path.join(root, file)).with({ scheme: BLOB_SCHEME, query });
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

/** A file system, not a text provider, so that the editor decodes the bytes as it does the file on disk. */
export function registerBlobs(): vscode.Disposable {
  const nothing = new vscode.Disposable(() => undefined);
  const provider: vscode.FileSystemProvider = {
    readFile({ query }) {
      const { root = '', blob = '' } = Object.fromEntries(new URLSearchParams(query));
      return blob === '' ? new Uint8Array() : readBlob(root, blob);
    },
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    // A blob never changes.
    onDidChangeFile: () => nothing,
    watch: () => nothing,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(BLOB_SCHEME, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
