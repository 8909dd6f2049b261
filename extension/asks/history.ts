import { rmSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../../bridge/common/base/files';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema, OUTCOMES, type Ask, type AskResult } from './ask';

const MAX_RECORDS = 50;

const recordSchema = z.object({
  ask: askSchema,
  outcome: z.enum(OUTCOMES),
  reason: z.optional(z.string()),
  session: z.optional(z.object({ id: z.string(), agentName: z.string() })),
  at: z.number(),
});
export type AskRecord = z.infer<typeof recordSchema>;
const recordFormat = new StoredFormat(1, recordSchema);

/** The workspace's latest asks and how each ended, one file each, so that no question is lost. */
export class AskHistory {
  constructor(private readonly folder: string) {}

  /** Newest first. */
  list(): AskRecord[] {
    return listFolder(this.folder)
      .reverse()
      .flatMap((name) => recordFormat.read(path.join(this.folder, name)) ?? []);
  }

  /** The questions, each once, newest first. */
  questions(): string[] {
    return [...new Set(this.list().map(({ ask }) => ask.question.trim()))].filter(Boolean);
  }

  record(ask: Ask, { outcome, reason }: AskResult, target?: AskRecord['session']): void {
    const session = target && { id: target.id, agentName: target.agentName };
    recordFormat.write(path.join(this.folder, `${ask.id}.json`), {
      ask,
      outcome,
      reason,
      session,
      at: Date.now(),
    });
  }

  /**
   * Goes by the time of the record, so that an ask which was held for long is not dropped as it ends. An ask
   * that is `underWay` counts as the newest: if the window ends now, its record is all that tells of it.
   */
  trim(underWay: ReadonlySet<string> = new Set()): void {
    const records = listFolder(this.folder).map((name) => {
      const file = path.join(this.folder, name);
      if (underWay.has(path.basename(name, '.json'))) return { file, at: Number.MAX_SAFE_INTEGER };
      return { file, at: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
    });
    records.sort((first, second) => first.at - second.at);
    for (const { file } of records.slice(0, -MAX_RECORDS)) rmSync(file, { force: true });
  }

  clear(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
