import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, unlessFailing, type Log } from '../../bridge/common/base/errors';
import { Emitter } from '../../bridge/common/base/events';
import { isInside, listFolder, writtenAt } from '../../bridge/common/base/files';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema, OUTCOMES, type Ask, type AskResult } from './ask';
import type { Addressee } from './checks';
import { HeldAsks, type Held } from './held-asks';

const MAX_RECORDS = 50;

const recordSchema = z.object({
  ask: askSchema,
  outcome: z.enum(OUTCOMES),
  reason: z.optional(z.string()),
  session: z.optional(z.object({ id: z.string(), name: z.optional(z.string()), agentName: z.string() })),
  at: z.number(),
  answer: z.optional(z.string()),
});
export type AskRecord = z.infer<typeof recordSchema>;
const recordFormat = new StoredFormat(1, recordSchema);

const INTERRUPTED: AskResult = { outcome: 'failed', reason: 'The window closed while it was being sent.' };

export interface Stranded {
  readonly ask: Ask;
  readonly result: AskResult;
  readonly session?: Addressee;
}

/** The workspace's latest asks and how each ended, one file each, so that no question is lost. */
export class AskHistory {
  private readonly stranded = new Emitter<Stranded>();
  /** An ask has ended as `failed` or `typed` with no act of the user's, who must be told. */
  readonly onStranded = this.stranded.event;
  private readonly recorded = new Emitter<AskRecord & { readonly isAboutToGo: boolean }>();
  /** An ask is about to go, or has an outcome. */
  readonly onRecord = this.recorded.event;
  /** The ids of the asks that are being sent. */
  private readonly underWay = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly log: Log,
    private readonly workspaceFolders: () => readonly string[] = () => [],
  ) {}

  /** Tells this workspace from the others. */
  get workspace(): string {
    return path.dirname(this.folder);
  }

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

  /** Call it before the ask is sent, so that a reload in that time does not lose the question. */
  begin(ask: Ask, session: Addressee): void {
    this.underWay.add(ask.id);
    try {
      this.record(ask, INTERRUPTED, session);
    } catch (error) {
      this.log.error(`Ask ${ask.id} goes with no record. ${messageOf(error)}`);
    }
  }

  /** Records how an ask ended, also one that reached no session. */
  conclude(ask: Ask, result: AskResult, session?: Addressee): AskResult {
    const target = session ? ` to ${String(session)}` : '';
    this.log.info(`Ask ${ask.id}${target}: ${result.outcome}. ${result.reason ?? ''}`.trim());
    try {
      this.record(ask, result, session);
      this.trim();
    } catch (error) {
      this.log.error(`Ask ${ask.id} is missing from the recent asks. ${messageOf(error)}`);
    }
    this.underWay.delete(ask.id);
    return result;
  }

  /** Whether a window of this workspace has recorded that the ask is no longer queued. */
  hasEnded(ask: Ask): boolean {
    const record = unlessFailing(() => recordFormat.read(this.fileOf(ask)));
    return record !== undefined && record.outcome !== 'held';
  }

  answer(id: string, answer: string): void {
    const record = recordFormat.read(this.fileOf({ id }));
    if (record) recordFormat.write(this.fileOf({ id }), { ...record, answer });
  }

  announce(stranded: Stranded): void {
    this.stranded.fire(stranded);
  }

  strand(ask: Ask, reason: string, session?: Addressee): void {
    this.announce({ ask, result: this.conclude(ask, { outcome: 'failed', reason }, session), session });
  }

  /** Turns the held asks of a session that has ended here into failed ones, which the user can send again. */
  salvage(sessionStorage: string, reason: string): void {
    const held = new HeldAsks(sessionStorage);
    for (const { ask } of held.list()) if (held.take(ask.id)) this.strand(ask, reason);
  }

  /** The same for a session that ended unseen, which may be any workspace's. The others' asks are left. */
  salvageOwn(sessionStorage: string, reason: string): void {
    const held = new HeldAsks(sessionStorage);
    for (const found of held.list())
      if (this.isOwn(found) && held.take(found.ask.id)) this.strand(found.ask, reason);
  }

  private isOwn({ ask, workspace }: Held): boolean {
    if (workspace !== undefined) return workspace === this.workspace;
    const { folder } = ask;
    const isFromHere = folder !== undefined && this.workspaceFolders().some((root) => isInside(root, folder));
    return isFromHere || existsSync(this.fileOf(ask));
  }

  private fileOf({ id }: Pick<Ask, 'id'>): string {
    return path.join(this.folder, `${id}.json`);
  }

  private record(ask: Ask, result: AskResult, target?: AskRecord['session']): void {
    const { outcome, reason } = result;
    const session = target && { id: target.id, name: target.name, agentName: target.agentName };
    // A quick agent answers before the ask is seen to have gone.
    const answer = outcome === 'submitted' ? recordFormat.read(this.fileOf(ask))?.answer : undefined;
    const record = { ask, outcome, reason, session, at: Date.now(), answer };
    try {
      recordFormat.write(this.fileOf(ask), record);
    } finally {
      this.recorded.fire({ ...record, isAboutToGo: result === INTERRUPTED });
    }
  }

  /**
   * Goes by the time of the record, so that an ask which was held for long is not dropped as it ends. An ask
   * that is under way counts as the newest: if the window ends now, its record is all that tells of it.
   */
  trim(): void {
    const records = listFolder(this.folder).map((name) => {
      const file = path.join(this.folder, name);
      if (this.underWay.has(path.basename(name, '.json'))) return { file, at: Number.MAX_SAFE_INTEGER };
      return { file, at: writtenAt(file) };
    });
    records.sort((first, second) => first.at - second.at);
    for (const { file } of records.slice(0, -MAX_RECORDS)) rmSync(file, { force: true });
  }

  clear(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
