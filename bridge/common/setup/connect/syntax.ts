import type { Json } from '../../agents/connection';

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

export function lineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, start: number, end: number, replacement = ''): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
