import { isDeepStrictEqual } from 'node:util';
import type { ConfigEntry } from '../../agents/connection';
import { SERVER_NAME } from '../../base/constants';
import { isRecord, valueAt, type Json } from '../../base/values';

export type KeyPath = readonly string[];

/** Edits to the text of a config file. Each leaves every other byte alone, and `remove` undoes `set`. */
export interface Syntax {
  /** The text of a file with no settings. */
  readonly empty: string;
  /** Throws a SyntaxFault for text that does not parse. Undefined for text that holds no document. */
  parse(text: string): unknown;
  /** The value at `path` as it is written. */
  source(text: string, path: KeyPath): string | undefined;
  replace(text: string, path: KeyPath, source: string): string;
  /** Sets a key, and makes its parents where they are missing. */
  set(text: string, path: KeyPath, value: Json): string;
  remove(text: string, path: KeyPath): string;
  readonly lists?: {
    append(text: string, path: KeyPath, item: Json): string;
    remove(text: string, path: KeyPath, index: number): string;
  };
}

export class SyntaxFault extends Error {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(reason);
  }
}

export const startsWith = (path: KeyPath, prefix: KeyPath): boolean =>
  prefix.every((key, index) => path[index] === key);

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, start: number, end: number, replacement = ''): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** An entry that Connect added, with what it takes to undo it. */
export interface AddedEntry extends ConfigEntry {
  /** How many keys of the path were there before. */
  readonly existing: number;
  /** How the value at those keys was written, if it was replaced or was an empty object or list. */
  readonly previous?: string;
}

/** The file parses, but has something else where an entry belongs. */
export class ShapeFault extends Error {}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn).sort() : [];
}

/** An item is known by its texts, so a hook to which the user gave a time-out is still ours. */
function indexOfItem(list: unknown, item: Json): number {
  if (!Array.isArray(list)) return -1;
  return list.findLastIndex((other) => isDeepStrictEqual(textsIn(other), textsIn(item)));
}

export function holdsEntry(data: unknown, { path, value, append }: ConfigEntry): boolean {
  const found = valueAt(data, path);
  return append ? indexOfItem(found, value) >= 0 : isDeepStrictEqual(found, value);
}

function checkShape(data: unknown, { path, append }: ConfigEntry): void {
  for (let depth = 0; depth < path.length + (append ? 1 : 0); depth++) {
    const found = valueAt(data, path.slice(0, depth));
    const wantsList = depth === path.length;
    if (found === undefined || (wantsList ? Array.isArray(found) : isRecord(found))) continue;
    const name = depth === 0 ? 'its top level' : `"${path.slice(0, depth).join('.')}"`;
    throw new ShapeFault(`${name} is not ${wantsList ? 'a list' : 'an object'}`);
  }
}

function listsOf({ lists }: Syntax): NonNullable<Syntax['lists']> {
  if (!lists) throw new Error('Lists cannot be edited in this format.');
  return lists;
}

/** Adds the entries that the text lacks. */
export function addEntries(
  syntax: Syntax,
  original: string,
  entries: readonly ConfigEntry[],
): { text: string; added: AddedEntry[] } {
  let text = original;
  const added: AddedEntry[] = [];
  for (const entry of entries) {
    const { path, value, append } = entry;
    const data = syntax.parse(text);
    checkShape(data, entry);
    if (holdsEntry(data, entry)) continue;
    const existing = path.filter((_, index) => valueAt(data, path.slice(0, index + 1)) !== undefined).length;
    const reached = path.slice(0, existing);
    const overwritten = (existing === path.length && !append) || isEmpty(valueAt(data, reached));
    added.push({ ...entry, existing, previous: overwritten ? syntax.source(text, reached) : undefined });
    text = append ? listsOf(syntax).append(text, path, value) : syntax.set(text, path, value);
  }
  const result = syntax.parse(text);
  const lost = entries.find((entry) => !holdsEntry(result, entry));
  if (lost) throw new ShapeFault(`"${lost.path.join('.')}" cannot be set`);
  return { text, added };
}

export function differsOnlyInSpace(one: string, other: string): boolean {
  return one.replace(/\s/g, '') === other.replace(/\s/g, '');
}

function removeValue(syntax: Syntax, text: string, entry: AddedEntry): string {
  const { path, value, append, existing, previous } = entry;
  const data = syntax.parse(text);
  if (!holdsEntry(data, entry)) return text;
  if (append) return listsOf(syntax).remove(text, path, indexOfItem(valueAt(data, path), value));
  const replaced = existing === path.length && previous !== undefined;
  return replaced ? syntax.replace(text, path, previous) : syntax.remove(text, path);
}

/** A server entry goes whole, whatever was added to it: what is left of one stops some agents from starting. */
function isLeftOver(syntax: Syntax, text: string, path: KeyPath, keepServer: boolean): boolean {
  const found = valueAt(syntax.parse(text), path);
  if (found === undefined) return false;
  const holdsComment = /\/[/*]/.test(syntax.source(text, path) ?? '');
  return (path.at(-1) === SERVER_NAME && !keepServer) || (isEmpty(found) && !holdsComment);
}

function removeEntry(syntax: Syntax, original: string, entry: AddedEntry, keepServer: boolean): string {
  const { path, existing, previous } = entry;
  let text = removeValue(syntax, original, entry);
  for (let depth = path.length; depth > existing; depth--) {
    if (isLeftOver(syntax, text, path.slice(0, depth), keepServer))
      text = syntax.remove(text, path.slice(0, depth));
  }
  const reached = path.slice(0, existing);
  const restores = previous !== undefined && differsOnlyInSpace(previous, syntax.source(text, reached) ?? '');
  return restores ? syntax.replace(text, reached, previous) : text;
}

/**
 * Undoes `addEntries`. A value that the user has changed since is theirs, and stays. `keepServer` also spares
 * what they have added to the server's entry, for a caller that is about to fill that entry again.
 */
export function removeEntries(
  syntax: Syntax,
  text: string,
  added: readonly AddedEntry[],
  keepServer = false,
): string {
  return added.reduceRight((current, entry) => removeEntry(syntax, current, entry, keepServer), text);
}

const madeServer = ({ path, existing }: AddedEntry): boolean => existing <= path.indexOf(SERVER_NAME);

/** Where the server's entry was kept from an earlier Connect, the new record takes over its removal. */
export function inheritServer(added: readonly AddedEntry[], earlier: readonly AddedEntry[]): AddedEntry[] {
  const maker = added.some(madeServer) ? undefined : earlier.find(madeServer);
  const heir = added.find(({ path }) => path.includes(SERVER_NAME));
  return added.map((entry) =>
    maker && entry === heir ? { ...entry, existing: maker.existing, previous: maker.previous } : entry,
  );
}

/** With no record of what Connect added, the entries that can only be ours. */
export function recognisableEntries(data: unknown, entries: readonly ConfigEntry[]): AddedEntry[] {
  return entries
    .filter((entry) => (entry.append ? holdsEntry(data, entry) : isServerField(data, entry.path)))
    .map((entry) => ({ ...entry, existing: 0 }));
}

function isServerField(data: unknown, path: KeyPath): boolean {
  return path.includes(SERVER_NAME) && valueAt(data, path) !== undefined;
}
