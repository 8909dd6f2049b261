import { existsSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import type * as z from 'zod/mini';
import { unlessFailing, unlessMissing } from '../base/errors';
import { writeAtomically } from '../base/files';
import { isRecord, parseJson } from '../base/values';

/** Turns the content of one version into that of the next. */
export type Migration = (content: Record<string, unknown>) => Record<string, unknown>;

/** A kind of JSON that carries its format's version, and opens in every later release. */
export class StoredFormat<T extends object> {
  /** `migrations` has a step for each earlier version, starting with the one from version 1. */
  constructor(
    private readonly version: number,
    private readonly schema: z.ZodMiniType<T>,
    private readonly migrations: readonly Migration[] = [],
  ) {
    if (migrations.length !== version - 1)
      throw new Error(`Version ${version} of a stored format needs a migration from each earlier version.`);
  }

  /** Undefined for text that is damaged, or from a later release. */
  parse(text: string): T | undefined {
    const stored = parseJson(text);
    if (!isRecord(stored)) return undefined;
    const { version } = stored;
    if (typeof version !== 'number' || !Number.isInteger(version) || version < 1 || version > this.version)
      return undefined;
    const steps = this.migrations.slice(version - 1);
    return this.schema.safeParse(unlessFailing(() => steps.reduce((content, step) => step(content), stored)))
      .data;
  }

  stringify(content: T, indent?: number): string {
    return JSON.stringify({ version: this.version, ...content }, undefined, indent);
  }

  /**
   * Gives undefined for a missing file. One that cannot be parsed is first renamed to a hidden name beside it,
   * so that the next write cannot destroy it. An older one stays as it is until that write.
   */
  read(file: string): T | undefined {
    const text = existsSync(file) ? unlessMissing(() => readFileSync(file, 'utf8')) : undefined;
    if (text === undefined) return undefined;
    const content = this.parse(text);
    const aside = path.join(path.dirname(file), `.${path.basename(file)}.unreadable-${Date.now()}`);
    if (!content) unlessMissing(() => renameSync(file, aside));
    return content;
  }

  write(file: string, content: T): void {
    writeAtomically(file, this.stringify(content));
  }
}
