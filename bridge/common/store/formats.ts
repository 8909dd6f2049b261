import { existsSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessMissing } from '../base/errors';
import { writePrivateFile } from '../base/files';
import { parseJson } from '../base/values';

const versioned = z.object({ version: z.number() });

/** A kind of JSON file that carries its format's version. */
export class StoredFormat<T extends object> {
  constructor(
    private readonly version: number,
    private readonly schema: z.ZodMiniType<T>,
  ) {}

  /**
   * Gives undefined for a missing file. A damaged one, or one from a later release, is first renamed to a
   * hidden name beside it, so that the next write cannot destroy it.
   */
  read(file: string): T | undefined {
    const text = existsSync(file) ? unlessMissing(() => readFileSync(file, 'utf8')) : undefined;
    if (text === undefined) return undefined;
    const content = parseJson(text);
    if (versioned.safeParse(content).data?.version === this.version) {
      const parsed = this.schema.safeParse(content);
      if (parsed.success) return parsed.data;
    }
    const aside = path.join(path.dirname(file), `.${path.basename(file)}.unreadable-${Date.now()}`);
    unlessMissing(() => renameSync(file, aside));
    return undefined;
  }

  write(file: string, content: T): void {
    writePrivateFile(file, JSON.stringify({ version: this.version, ...content }));
  }
}
