import { rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../../bridge/common/base/errors';
import { listFolder, writtenAt } from '../../bridge/common/base/files';
import { findAlive, isPidInUse, type ProcessTable } from '../../bridge/common/platform/processes';
import { identityOf, ownerFile, sessionsFolder } from '../../bridge/common/store/folders';
import { StoredFormat } from '../../bridge/common/store/formats';
import {
  isOtherNamespace,
  isThisMachine,
  machineFields,
  thisMachine,
} from '../../bridge/common/store/machine';
import { isOver, isServed } from '../../bridge/common/store/whereabouts';
import { HELD_FOLDER_NAME, HeldAsks } from '../asks/held-asks';
import type { Seat } from '../seats/seat';

const FOREIGN_SESSION_LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;
/** The folder's time is all that shows another machine that an idle session lives. */
const SIGN_OF_LIFE_MS = 60 * 60 * 1000;

const ownerFormat = new StoredFormat(
  1,
  z.object({
    ...machineFields,
    windowPid: z.number(),
    since: z.number(),
    terminalSince: z.optional(z.number()),
  }),
);

/**
 * Settles which window serves a session. After a dropped remote connection, the old extension host lives on
 * with the same terminals. The record is a file, since a detected session has no bridge to ask.
 */
export class Ownership {
  /** Whether the record on disk names this window. */
  isRecorded = false;
  private readonly file: string;
  /** Tells the record that this window last held from any later one. */
  private heldStamp?: string;
  private isLost = false;
  private touchedAt = Date.now();

  constructor(
    private readonly storage: string,
    private readonly windowPid: number,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.file = ownerFile(storage);
  }

  /** Takes or keeps the session, unless a live window got its seat later. A disk that refuses does not stop it. */
  hold({ since, terminal }: Seat): boolean {
    const { file, windowPid } = this;
    const owner = unlessFailing(() => ownerFormat.read(file));
    this.isLost ||= this.isRecorded && !owner;
    this.isRecorded = owner?.windowPid === windowPid && owner.since === since;
    if (this.isRecorded) return true;
    if (owner && owner.windowPid !== windowPid && isPidInUse(owner.windowPid)) {
      // A lingering extension host sees an attach to tmux at the same time as the window that replaced it.
      const leads = [
        owner.since - since,
        (owner.terminalSince ?? owner.since) - terminal.since,
        owner.windowPid - windowPid,
      ];
      if ((leads.find((lead) => lead !== 0) ?? 0) > 0) return false;
    }
    try {
      ownerFormat.write(file, { ...thisMachine(), windowPid, since, terminalSince: terminal.since });
      this.isRecorded = true;
    } catch (error) {
      this.onFault(error);
    }
    return true;
  }

  /** `hold` for the regular look at all sessions. It reads the record only if that has been written since. */
  keep(seat: Seat): boolean {
    if (Date.now() - this.touchedAt > SIGN_OF_LIFE_MS) {
      this.touchedAt = Date.now();
      unlessFailing(() => utimesSync(this.storage, new Date(), new Date()));
    }
    const status = unlessFailing(() => statSync(this.file));
    const stamp = [status?.ino, status?.mtimeMs, seat.since].join();
    if (status && this.heldStamp === stamp) return true;
    const holds = this.hold(seat);
    if (holds) this.heldStamp = stamp;
    return holds;
  }

  /** Gives true once after the record was found deleted, as the rest of the session's folder will be. */
  takeLoss(): boolean {
    const { isLost } = this;
    this.isLost = false;
    return isLost;
  }

  /** Lets any window that has the seat take over. */
  letGo(): void {
    const owner = ownerFormat.read(this.file);
    if (owner?.windowPid === this.windowPid) ownerFormat.write(this.file, { ...owner, since: 0 });
  }
}

async function removeIfEnded(
  dataFolder: string,
  id: string,
  table: ProcessTable,
  salvage: (storage: string) => void,
): Promise<void> {
  const identity = identityOf(id);
  const storage = path.join(sessionsFolder(dataFolder), id);
  if (!identity || (await findAlive(table, identity, writtenAt(ownerFile(storage))))) return;
  const owner = ownerFormat.read(ownerFile(storage));
  // A home can be shared with other machines and containers, whose processes cannot be seen from here.
  const foreign = owner !== undefined && (!isThisMachine(owner) || isOtherNamespace(owner));
  if (owner && !foreign && owner.since > 0 && isPidInUse(owner.windowPid)) return;
  if (foreign && Date.now() - writtenAt(storage) < FOREIGN_SESSION_LIFETIME_MS) {
    // That it is over is only likely, which is enough to hand its asks back and not enough to delete it.
    if (isThisMachine(owner) && (await isOver(table, dataFolder, { ...owner, id }))) salvage(storage);
    return;
  }
  // The first release's record does not say which container it is from.
  if (await isServed(storage)) return;
  salvage(storage);
  const hasAsksLeft = new HeldAsks(storage).list().length > 0;
  const parts = hasAsksLeft ? listFolder(storage).filter((name) => name !== HELD_FOLDER_NAME) : [''];
  for (const name of parts) rmSync(path.join(storage, name), { recursive: true, force: true });
}

/**
 * Deletes the folders of sessions that ended with no window looking. `salvage` gets each one first, and the
 * held asks that it leaves stay there for their own workspace. A failure is thrown after the rest is done.
 */
export async function removeEndedSessions(
  dataFolder: string,
  table: ProcessTable,
  salvage: (storage: string) => void,
): Promise<void> {
  const failures: unknown[] = [];
  for (const id of listFolder(sessionsFolder(dataFolder)))
    await removeIfEnded(dataFolder, id, table, salvage).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}
