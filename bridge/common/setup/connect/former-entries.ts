import { isDeepStrictEqual } from 'node:util';
import { valueAt, type Json } from '../../base/values';
import { dataOf, type ConfigFile } from './config-file';
import type { AddedEntry } from './entries';
import type { FileReceipt } from './receipt';

/** How the first release had agents start the launcher, on a system where that has changed. */
export type FormerCommand = readonly string[] | undefined;

/** The fields of the server's entry, if they hold that command. Else none. */
export function formerEntries(
  file: ConfigFile,
  text: string | undefined,
  former: FormerCommand,
): AddedEntry[] {
  if (!former || 'text' in file) return [];
  const data = dataOf(file, text);
  const fields = file.entries
    .filter(({ purpose, path }) => purpose === 'bridge' && ['command', 'args'].includes(path.at(-1) ?? ''))
    .map((entry) => ({ ...entry, value: valueAt(data, entry.path) as Json, existing: 0 }));
  const words = fields.flatMap(({ value }) => value);
  return isDeepStrictEqual(words, former) ? fields : [];
}

/**
 * The file's record, with such fields where it lacks them, as after a receipt was deleted. Connect would otherwise
 * take them for the user's own, and Disconnect would put them back.
 */
export function withFormerEntries(
  record: FileReceipt | undefined,
  file: ConfigFile,
  text: string | undefined,
  former: FormerCommand,
): FileReceipt | undefined {
  const added = record?.added ?? [];
  const unrecorded = formerEntries(file, text, former).filter(
    ({ path }) => !added.some((entry) => isDeepStrictEqual(entry.path, path)),
  );
  if (unrecorded.length === 0 || 'text' in file) return record;
  return { path: file.path, format: file.format, folders: [], ...record, added: [...unrecorded, ...added] };
}
