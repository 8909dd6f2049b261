/** All that touches the content of an agent's settings. What goes in and out can pass between threads. */
import { isDeepStrictEqual } from 'node:util';
import type { ConfigEntry } from '../../agents/connection';
import { OWN_FILE_MARK } from '../../base/constants';
import {
  connectText,
  disconnectText,
  disconnectUnrecorded,
  foldAround,
  lackingText,
  reconnectText,
  survey,
  type ConfigFile,
} from './config-file';
import { isSameContent, isWritable, missingFolders, readBytes, SetupError, textOf } from './files';
import { unfolded, type Folded } from './folding';
import { formerEntries, withFormerEntries, type FormerCommand } from './former-entries';
import type { FileReceipt } from './receipt';
import type { Job, JobResult } from './workplace';
import { writeAll, type ContentChange } from './writing';

export interface Edit extends ContentChange {
  /** The texts for a diff. In a large file, a line stands for each long stretch that does not change. */
  readonly preview: { readonly before: string; readonly after: string };
}

export interface Launcher {
  readonly launcher: string;
  readonly former: FormerCommand;
}

/** A document passes through the extension host several times on its way to a diff. */
const MAX_BYTES_SHOWN_WHOLE = 500_000;

interface Reading {
  readonly path: string;
  readonly bytes?: Buffer;
  readonly folded?: Folded;
}

/** One look at an agent asks about the same file several times. */
const lastReadings = new Map<string, Reading & { readonly entries: readonly ConfigEntry[] }>();

async function read(
  path: string,
  format: FileReceipt['format'],
  entries: readonly ConfigEntry[],
): Promise<Reading> {
  const bytes = await readBytes(path);
  if (!bytes) return { path };
  const last = lastReadings.get(path);
  if (last && isDeepStrictEqual(last.entries, entries) && isSameContent(last.bytes, bytes)) return last;
  const text = textOf(path, bytes);
  const folded = format === 'own' ? unfolded(text) : foldAround({ path, format, entries }, text);
  lastReadings.set(path, { path, bytes, folded, entries });
  return { path, bytes, folded };
}

const readFor = (file: ConfigFile, earlier: readonly ConfigEntry[] = []): Promise<Reading> =>
  'text' in file ? read(file.path, 'own', []) : read(file.path, file.format, [...file.entries, ...earlier]);

/** Threads pass such bytes on without a copy, which for a large file would stall them. */
function shared(bytes: Uint8Array): Uint8Array {
  const view = new Uint8Array(new SharedArrayBuffer(bytes.length));
  view.set(bytes);
  return view;
}

function editOf({ path, bytes, folded = unfolded('') }: Reading, text: string | undefined): Edit {
  const show = (bytes?.length ?? 0) > MAX_BYTES_SHOWN_WHOLE ? String : folded.unfold;
  return {
    path,
    before: bytes && shared(bytes),
    after: text === undefined ? undefined : shared(Buffer.from(folded.unfold(text))),
    preview: { before: show(folded.text), after: show(text ?? '') },
  };
}

/** Whether the text is this file of ours as another release wrote it, for the same launcher. */
function isOfAnotherRelease(file: ConfigFile, text: string | undefined, launcher: string): boolean {
  if (!('text' in file) || text === file.text || !text?.includes(OWN_FILE_MARK)) return false;
  const spellings = [launcher, JSON.stringify(launcher)];
  const namesLauncher = (source: string): boolean => spellings.some((each) => source.includes(each));
  return namesLauncher(text) === namesLauncher(file.text);
}

/** For each part of `file`, whether it is there, and whether it is there as an earlier release wrote it. */
async function findParts(file: ConfigFile, { launcher, former }: Launcher) {
  const text = (await readFor(file)).folded?.text;
  const isOld = isOfAnotherRelease(file, text, launcher);
  const isFormer = formerEntries(file, text, former).length > 0;
  return survey(file, text).map((part) => ({
    ...part,
    isOld: isOld || (isFormer && part.purpose === 'bridge'),
  }));
}

/** Whether the record has nothing of ours that is no longer wanted. */
function isStillWanted(file: ConfigFile, record: FileReceipt | undefined): boolean {
  const entries = 'text' in file ? [] : file.entries;
  return (record?.added ?? []).every(({ path, value }) =>
    entries.some((entry) => isDeepStrictEqual([entry.path, entry.value], [path, value])),
  );
}

/** Gives what an earlier Connect did to the file, and a change unless the file is as it should be. */
async function planAddition(
  file: ConfigFile,
  { launcher, former }: Launcher,
  recorded: FileReceipt | undefined,
) {
  const reading = await readFor(file, recorded?.added);
  const before = reading.folded?.text;
  const earlier = withFormerEntries(recorded, file, before, former);
  const lacking = new Set(survey(file, before).flatMap(({ purpose, held }) => (held ? [] : [purpose])));
  if (lacking.size === 0 && isStillWanted(file, earlier)) return { earlier };
  const { text, undo } = earlier
    ? reconnectText(file, before, launcher, earlier)
    : connectText(file, before, launcher);
  const change = {
    edit: editOf(reading, text),
    record: { ...undo, folders: earlier?.folders ?? missingFolders(file.path) },
    lacking: [...lacking],
    byHand: isWritable(file.path) ? undefined : lackingText(file, before, launcher),
  };
  return { earlier, change };
}

async function planUndo(record: FileReceipt): Promise<Edit> {
  const reading = await read(record.path, record.format, record.added);
  return editOf(reading, disconnectText(record, reading.folded?.text));
}

async function planUnrecordedUndo(file: ConfigFile, launcher: string): Promise<Edit> {
  const reading = await readFor(file);
  return editOf(reading, disconnectUnrecorded(file, reading.folded?.text, launcher));
}

const FILE_WORK = { findParts, planAddition, planUndo, planUnrecordedUndo, writeAll };
export type FileWork = typeof FILE_WORK;

export async function runJob({ name, args }: Job): Promise<JobResult> {
  try {
    return { value: await (FILE_WORK[name] as (...given: readonly unknown[]) => unknown)(...args) };
  } catch (error) {
    if (!(error instanceof SetupError)) return { error };
    return { fault: { file: error.file, message: error.message, line: error.line } };
  }
}
