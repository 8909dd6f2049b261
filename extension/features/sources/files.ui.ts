import { statSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { unlessMissing } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import type { Subject } from '../../asks/ask';
import { excerptsOf, wholeOf } from '../../ui/document-excerpts';
import { commonFolder, uriSchema } from '../../ui/document-origin';

const uris = z.array(uriSchema).check(z.minLength(1));
const filesArgument = z.object({
  files: z
    .array(z.union([uriSchema, z.string().check(z.refine((file) => path.isAbsolute(file)))]))
    .check(z.minLength(1)),
});

/** A menu passes the clicked item and then all that are selected. A program passes `{ files }`. */
export function filesIn(argument: unknown, selected: unknown): vscode.Uri[] {
  if (argument instanceof vscode.Uri) return uris.safeParse(selected).data ?? [argument];
  const files = filesArgument.safeParse(argument).data?.files;
  if (!files) throw new Error('The argument must be { files }, a list of absolute paths or URIs.');
  return files.map((file) => (typeof file === 'string' ? vscode.Uri.file(file) : file));
}

/** A file or folder by its name, since the agent can read it. Unsaved text is sent, since it cannot. */
export function subjectOfFile(file: vscode.Uri): Subject {
  const source = file.fsPath;
  const isFile = file.scheme === 'file';
  const folder = isFile ? path.dirname(source) : undefined;
  const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  const status = isFile ? unlessMissing(() => statSync(source)) : undefined;
  if (open && (open.isDirty || !status)) return { excerpts: excerptsOf(open, [wholeOf(open)]), folder };
  if (!status) throw new Error(`${inert(source)} is not on disk.`);
  return status.isDirectory()
    ? { excerpts: [{ source, note: 'folder', onDisk: true }], folder: source }
    : { excerpts: [{ source, onDisk: true }], folder };
}

export function joinSubjects(subjects: readonly Subject[]): Subject {
  return {
    excerpts: subjects.flatMap(({ excerpts }) => excerpts),
    folder: commonFolder(subjects.map(({ folder }) => folder)),
  };
}
