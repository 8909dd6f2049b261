import path from 'node:path';
import * as z from 'zod/mini';
import { MAX_HELD_ASKS } from '../../bridge/common/base/constants';
import { listFolder, takeFile } from '../../bridge/common/base/files';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema, type Ask } from './ask';

const heldFormat = new StoredFormat(1, z.object({ ask: askSchema }));

/** One session's held asks, oldest first. They are files, so they follow the session through reloads. */
export class HeldAsks {
  private readonly folder: string;

  constructor(sessionStorage: string) {
    this.folder = path.join(sessionStorage, 'held');
  }

  list(): Ask[] {
    return listFolder(this.folder).flatMap(
      (name) => heldFormat.read(path.join(this.folder, name))?.ask ?? [],
    );
  }

  get(id: string): Ask | undefined {
    return heldFormat.read(this.fileOf(id))?.ask;
  }

  /** Adds the ask, or replaces the one with its id. Throws when there is no room. */
  put(ask: Ask): void {
    if (listFolder(this.folder).length >= MAX_HELD_ASKS && !this.get(ask.id)) {
      throw new Error(`The session already has ${MAX_HELD_ASKS} held asks, which is the limit.`);
    }
    heldFormat.write(this.fileOf(ask.id), { ask });
  }

  /** Removes the ask. Of several windows that try, one gets true. */
  take(id: string): boolean {
    return takeFile(this.fileOf(id));
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
