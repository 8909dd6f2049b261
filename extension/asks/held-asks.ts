import path from 'node:path';
import * as z from 'zod/mini';
import { MAX_HELD_ASKS } from '../../bridge/common/base/constants';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema } from './ask';
import { MirroredFolder, type Custodian } from './mirrored-folder';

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

/** For a passing look at the files, after which nothing would be left of an ask in memory. */
const VISITOR: Custodian = {
  isInCharge: () => false,
  onFault(error) {
    throw error;
  },
};

/** One session's held asks, oldest first. They are files, so they follow the session through reloads. */
export class HeldAsks extends MirroredFolder<Held> {
  constructor(sessionStorage: string, custodian = VISITOR) {
    super(path.join(sessionStorage, HELD_FOLDER_NAME), heldFormat, ({ ask }) => ask.id, custodian);
  }

  /** Adds the ask, or replaces the one with its id. Throws when there is no room. */
  override put(held: Held): void {
    if (this.count >= MAX_HELD_ASKS && !this.get(held.ask.id)) {
      throw new Error(`The session already has ${MAX_HELD_ASKS} queued asks, which is the limit.`);
    }
    super.put(held);
  }
}
