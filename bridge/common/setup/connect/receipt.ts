import { join } from 'node:path';
import * as z from 'zod/mini';
import { StoredFormat } from '../../store/formats';
import type { AddedEntry } from './entries';
import { readText, SetupError } from './files';

const addedEntry = z.object({
  purpose: z.enum(['bridge', 'hooks', 'tools', 'daemon']),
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

const receiptFormat = new StoredFormat<Pick<Receipt, 'files'>>(1, z.object({ files: z.array(fileReceipt) }));

export interface Receipt {
  readonly path: string;
  readonly text: string | undefined;
  readonly files: readonly FileReceipt[];
}

export async function readReceipt(dataFolder: string, agentId: string): Promise<Receipt> {
  const path = join(dataFolder, 'connections', `${agentId}.json`);
  const text = await readText(path);
  if (text === undefined) return { path, text, files: [] };
  const parsed = receiptFormat.parse(text);
  if (parsed) return { path, text, files: parsed.files };
  throw new SetupError(path, `${path} is damaged or from a newer version. Delete it, then try again.`);
}

export function receiptText(files: readonly FileReceipt[]): string | undefined {
  return files.length === 0 ? undefined : `${receiptFormat.stringify({ files }, 2)}\n`;
}
