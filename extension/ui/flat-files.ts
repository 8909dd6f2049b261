import * as vscode from 'vscode';

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

const nothing = new vscode.Disposable(() => undefined);

/** The rest of a file system that has no folders, and whose files nothing else changes. */
export const FLAT_FILES: Omit<vscode.FileSystemProvider, 'readFile' | 'stat'> = {
  onDidChangeFile: () => nothing,
  watch: () => nothing,
  readDirectory: () => [],
  createDirectory: refuse,
  writeFile: refuse,
  delete: refuse,
  rename: refuse,
};
