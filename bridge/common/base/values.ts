import { unlessFailing } from './errors';

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value under a path of keys, in data of any shape. */
export function valueAt(data: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    data,
  );
}

/** The text under a path of keys, unless it is empty or no text. */
export function textAt(data: unknown, ...path: string[]): string | undefined {
  const value = valueAt(data, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  return unlessFailing((): unknown => JSON.parse(text));
}

export function tomlKey(path: readonly string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join('.');
}

/** A value as TOML on one line. */
export function inlineToml(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, field]) => `${tomlKey([key])} = ${inlineToml(field)}`);
  return `{ ${fields.join(', ')} }`;
}

/** The texts in the value of a list setting, or undefined if it is no list. */
export function textsIn(value: unknown): string[] | undefined {
  if (!Array.isArray(value)) return undefined;
  return value.filter((entry): entry is string => typeof entry === 'string' && entry.trim() !== '');
}
