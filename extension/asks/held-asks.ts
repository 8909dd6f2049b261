import path from 'node:path';
import * as z from 'zod/mini';
import { MAX_HELD_ASKS } from '../../bridge/common/base/constants';
import { listFolder, takeFile } from '../../bridge/common/base/files';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema } from './ask';

export const HELD_FOLDER_NAME = 'held';

const heldSchema = z.object({
  ask: askSchema,
  /** The workspace that it was made in, as that of `AskHistory`. The first release did not record it. */
  workspace: z.optional(z.string()),
  /** The `lastWork` of a rest in which it was made or resumed. The way that turn ended does not pause it. */
  freeAfter: z.optional(z.number()),
  /** It was queued for an earlier run of the agent, and waits for the user's word. */
  isCarriedOver: z.optional(z.boolean()),
});
export type Held = z.infer<typeof heldSchema>;
const heldFormat = new StoredFormat(1, heldSchema);

/** One session's held asks, oldest first. They are files, so they follow the session through reloads. */
export class HeldAsks {
  private readonly folder: string;

  constructor(sessionStorage: string) {
    this.folder = path.join(sessionStorage, HELD_FOLDER_NAME);
  }

  get count(): number {
    return listFolder(this.folder).length;
  }

  list(): Held[] {
    return listFolder(this.folder).flatMap((name) => heldFormat.read(path.join(this.folder, name)) ?? []);
  }

  get(id: string): Held | undefined {
    return heldFormat.read(this.fileOf(id));
  }

  /** Adds the ask, or replaces the one with its id. Throws when there is no room. */
  put(held: Held): void {
    const { ask } = held;
    if (this.count >= MAX_HELD_ASKS && !this.get(ask.id)) {
      throw new Error(`The session already has ${MAX_HELD_ASKS} queued asks, which is the limit.`);
    }
    heldFormat.write(this.fileOf(ask.id), held);
  }

  /** Removes the ask. Of several windows that try, one gets true. */
  take(id: string): boolean {
    return takeFile(this.fileOf(id));
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
