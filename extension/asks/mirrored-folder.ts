import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { unlessFailing, unlessMissing } from '../../bridge/common/base/errors';
import { listFolder, takeFile } from '../../bridge/common/base/files';
import type { StoredFormat } from '../../bridge/common/store/formats';

export interface Custodian {
  /** Whether the records are still this window's to keep. If so, nothing of ours has deleted their folder. */
  isInCharge(): boolean;
  /** The disk has refused. Unless this throws, the records go on in memory. */
  onFault(error: unknown): void;
}

interface Entry<T> {
  readonly record: T;
  /** `outdated` has a file with an earlier content. */
  file: 'current' | 'outdated' | 'none';
}

/**
 * A folder of records, one file each, with a copy in memory for when the disk is full or the folder is deleted.
 * Otherwise the disk decides, since another window may take a record.
 */
export class MirroredFolder<T extends object> {
  private readonly entries = new Map<string, Entry<T>>();
  private readonly vanished: T[] = [];

  constructor(
    private readonly folder: string,
    private readonly format: StoredFormat<T>,
    private readonly idOf: (record: T) => string,
    private readonly custodian: Custodian,
  ) {}

  /** It reads no record. */
  get count(): number {
    return new Set([...this.entries.keys(), ...(unlessFailing(() => this.storedIds()) ?? [])]).size;
  }

  /** In the order of their ids. */
  list(): T[] {
    this.reread();
    return [...this.entries.keys()].sort().flatMap((id) => this.entries.get(id)?.record ?? []);
  }

  get(id: string): T | undefined {
    this.reread(id);
    return this.entries.get(id)?.record;
  }

  put(record: T): void {
    const id = this.idOf(record);
    this.reread(id);
    const hasFile = (this.entries.get(id)?.file ?? 'none') !== 'none';
    this.entries.set(id, { record, file: hasFile ? 'outdated' : 'none' });
    this.save();
  }

  /** Of several windows that try, one gets true. Throws if the file stays, since the record could be used again. */
  take(id: string): boolean {
    if (this.entries.has(id)) this.reread(id);
    const isTaken = this.entries.get(id)?.file === 'none' || takeFile(this.fileOf(id));
    this.entries.delete(id);
    return isTaken;
  }

  /** Removes and gives the records that have no file, and so would be lost with this window. */
  takeUnsaved(): T[] {
    const unsaved = [...this.entries].filter(([, { file }]) => file === 'none');
    for (const [id] of unsaved) this.entries.delete(id);
    return unsaved.map(([, { record }]) => record);
  }

  /** Gives the records whose folder went while this window was not in charge. Another may have dealt with them. */
  takeVanished(): T[] {
    this.reread();
    return this.vanished.splice(0);
  }

  /** Writes what the disk lacks. */
  restore(): void {
    this.reread();
    this.save();
  }

  private save(): void {
    try {
      for (const [id, entry] of this.entries) {
        if (entry.file !== 'current') this.format.write(this.fileOf(id), entry.record);
        entry.file = 'current';
      }
    } catch (error) {
      this.custodian.onFault(error);
    }
  }

  private reread(only?: string): void {
    try {
      if (this.wasDeleted()) this.meetDeletion();
      for (const id of only === undefined ? new Set([...this.entries.keys(), ...this.storedIds()]) : [only]) {
        const file = this.entries.get(id)?.file;
        if (file === 'none' || (file === 'outdated' && existsSync(this.fileOf(id)))) continue;
        const record = this.format.read(this.fileOf(id));
        if (record) this.entries.set(id, { record, file: 'current' });
        else this.entries.delete(id);
      }
    } catch (error) {
      this.custodian.onFault(error);
    }
  }

  private meetDeletion(): void {
    if (this.custodian.isInCharge()) {
      for (const entry of this.entries.values()) entry.file = 'none';
      this.save();
      return;
    }
    for (const [id, { record, file }] of this.entries) {
      if (file === 'none') continue;
      this.vanished.push(record);
      this.entries.delete(id);
    }
  }

  private storedIds(): string[] {
    return listFolder(this.folder).map((name) => path.basename(name, '.json'));
  }

  private wasDeleted(): boolean {
    const hasFiles = [...this.entries.values()].some(({ file }) => file !== 'none');
    return hasFiles && unlessMissing(() => readdirSync(this.folder)) === undefined;
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
