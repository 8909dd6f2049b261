import { join } from 'node:path';
import * as z from 'zod/mini';
import { PURPOSES } from '../../agents/connection';
import { parseJson, valueAt } from '../../base/values';
import { StoredFormat } from '../../store/formats';
import type { AddedEntry } from './entries';
import { readBytes, SetupError, textOf } from './files';

const addedEntry = z.object({
  purpose: z.enum(PURPOSES),
  path: z.array(z.string()),
  value: z.json(),
  append: z.optional(z.boolean()),
  existing: z.number(),
  previous: z.optional(z.string()),
});

const fileReceipt = z.object({
  path: z.string(),
  format: z.enum(['json', 'toml', 'own']),
  added: z.array(addedEntry),
  /** The whole former text of a file that held no settings or that we replaced; null if there was no file. */
  origin: z.optional(z.nullable(z.string())),
  /** The folders made for it, innermost first. */
  folders: z.array(z.string()),
});

/** What Connect did to one file. It holds no copy of the user's settings, which may include keys. */
export type FileReceipt = Omit<z.infer<typeof fileReceipt>, 'added'> & { added: readonly AddedEntry[] };

/** Version 2 has more purposes, and is otherwise the same. */
const receiptFormat = new StoredFormat<Pick<Receipt, 'files'>>(2, z.object({ files: z.array(fileReceipt) }), [
  (content) => content,
]);

export interface Receipt {
  readonly path: string;
  readonly text: string | undefined;
  readonly files: readonly FileReceipt[];
}

/** Whether it is from a release whose Connect knew of no channels. */
export function predatesChannels({ text = '' }: Receipt): boolean {
  return valueAt(parseJson(text), ['version']) === 1;
}

export function receiptPath(dataFolder: string, agentId: string): string {
  return join(dataFolder, 'connections', `${agentId}.json`);
}

export async function readReceipt(dataFolder: string, agentId: string): Promise<Receipt> {
  const path = receiptPath(dataFolder, agentId);
  const bytes = await readBytes(path);
  if (!bytes) return { path, text: undefined, files: [] };
  const text = textOf(path, bytes);
  const parsed = receiptFormat.parse(text);
  if (parsed) return { path, text, files: parsed.files };
  throw new SetupError(path, `${path} is damaged or from a newer version. Delete it, then try again.`);
}

export function receiptText(files: readonly FileReceipt[]): string | undefined {
  return files.length === 0 ? undefined : `${receiptFormat.stringify({ files }, 2)}\n`;
}
