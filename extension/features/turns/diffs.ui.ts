import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Disposable } from '../../../bridge/common/base/events';
import { inert } from '../../../bridge/common/base/text';
import { oneAtATime } from '../../../bridge/common/base/time';
import { changeOf } from '../../../bridge/common/turns/store';
import { hashSchema, type Blobs, type Version } from '../../../bridge/common/turns/versions';
import { TURN_SCHEME } from '../../ui/document-origin';
import { registerReadOnlyFiles, showDiffs } from '../../ui/diffs';
import { fileOf, type Entry } from './reviewing';

/** What a side of a turn's diff shows. Its path is the file's, so the editor reads and colours it alike. */
interface Side {
  readonly hash?: string;
  /** In the words of an ask. */
  readonly revision?: string;
  readonly session?: string;
  readonly turn?: string;
  readonly name?: string;
  readonly side?: 'before' | 'after';
}

export function versionUri(file: string, version: Version, facts: Omit<Side, 'hash'> = {}): vscode.Uri {
  const query = new URLSearchParams({ hash: version?.hash ?? '', ...facts }).toString();
  return vscode.Uri.file(file).with({ scheme: TURN_SCHEME, query });
}

export function sideIn({ scheme, query }: vscode.Uri): Side {
  return scheme === TURN_SCHEME ? Object.fromEntries(new URLSearchParams(query)) : {};
}

export function registerVersions(blobs: Blobs): Disposable {
  // The editor asks for every side of a set of diffs at once, and other work must have its turn between them.
  const inLine = oneAtATime();
  return registerReadOnlyFiles(TURN_SCHEME, (uri) => {
    const hash = hashSchema.safeParse(sideIn(uri).hash).data;
    return hash === undefined ? new Uint8Array() : inLine(() => setImmediate().then(() => blobs.read(hash)));
  });
}

function sidesOf(entry: Entry): [vscode.Uri, vscode.Uri] {
  const { turn, file } = entry;
  // What several turns changed is no one turn's to undo.
  const owner = {
    session: turn.session,
    ...(turn.files.includes(file) && { turn: turn.id, name: file.path }),
  };
  const oldPlace = path.resolve(turn.root, file.renamedFrom ?? file.path);
  return [
    versionUri(oldPlace, file.before, { ...owner, side: 'before', revision: 'before your change' }),
    versionUri(fileOf(entry), file.after, { ...owner, side: 'after', revision: 'as you left it' }),
  ];
}

export async function showEntry(entry: Entry, title: string): Promise<void> {
  const label = `${inert(path.basename(entry.file.path))} (${changeOf(entry.file)}) · ${inert(title, 40)}`;
  await vscode.commands.executeCommand('vscode.diff', ...sidesOf(entry), label);
}

export async function showEntries(entries: readonly Entry[], title: string): Promise<void> {
  const [first] = entries;
  if (first && entries.length === 1) return showEntry(first, title);
  const pairs = entries.map((entry) => {
    const [before, after] = sidesOf(entry);
    return [entry.file.before ? before : undefined, entry.file.after ? after : undefined] as const;
  });
  return showDiffs(title, pairs);
}
