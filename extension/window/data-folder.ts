import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { unlessFailing } from '../../bridge/common/base/errors';
import { Disposables, Emitter, type Disposable } from '../../bridge/common/base/events';
import { coalesced, Timer } from '../../bridge/common/base/time';
import { FolderWatch } from '../../bridge/common/platform/folder-watch';
import { receiptPath } from '../../bridge/common/setup/connect/receipt';
import { installLauncher, type Installation } from '../../bridge/common/setup/launcher';
import { launcherPath, sessionsFolder } from '../../bridge/common/store/folders';
import { ResumableStore } from '../../bridge/common/store/resumable';
import { TurnStore } from '../../bridge/common/turns/store';
import type { StorageFaults } from '../sessions/storage-faults';

/** Lets a deletion finish before anything is made anew. */
const SETTLING_MS = 300;
/** Folders that go within this time of one another count as one deletion, which a large store makes slow. */
const DELETION_MS = 30_000;

/** The folders that nothing can bring back whole, and what the user loses with each. */
const lossesIn = (dataFolder: string): ReadonlyMap<string, string> =>
  new Map([
    [new TurnStore(dataFolder).folder, 'Earlier turns can no longer be reviewed or undone.'],
    [new ResumableStore(dataFolder).folder, 'Ended sessions can no longer be resumed from here.'],
    [path.dirname(receiptPath(dataFolder, '')), "Connect's record of your agents' earlier settings is gone."],
    [sessionsFolder(dataFolder), 'Unread messages between agents, and code attached to sent asks, are gone.'],
  ]);

const inodeOf = (folder: string): number | undefined => unlessFailing(() => statSync(folder))?.ino;

/** Keeps the launcher in place while the window runs, and tells what a deletion of the data folder has cost. */
export class DataFolder implements Disposable {
  private readonly noticed = new Emitter<string>();
  readonly onNotice = this.noticed.event;
  private readonly remade = new Emitter<void>();
  /** The folder was deleted or moved, and is back. Whatever watched it, or kept something there, starts again. */
  readonly onRemade = this.remade.event;
  private readonly owned = new Disposables();
  private readonly settling = this.owned.add(new Timer());
  private readonly deletion = this.owned.add(new Timer());
  private readonly watch = this.owned.add(new FolderWatch(() => this.noteChange()));
  private readonly repair = coalesced(() => this.repairNow());
  private readonly programs: string;
  private readonly losses: ReadonlyMap<string, string>;
  private installation?: Installation;
  /** The files that agents run. Undefined while they could not be put in place. */
  private needed?: readonly string[];
  private inodes = new Map<string, number | undefined>();
  /** The folders that the latest deletion took, and whether that has been dealt with. */
  private readonly gone = new Map<string, boolean>();
  private disposed = false;

  constructor(
    private readonly folder: string,
    private readonly faults: StorageFaults,
  ) {
    this.programs = path.dirname(launcherPath(folder));
    this.losses = lossesIn(folder);
    this.owned.add(faults.onWritable(() => this.repair()));
  }

  /** Installs the launcher, and from then on puts back what goes missing. A failure goes to the storage faults. */
  keep(installation: Installation): Promise<void> {
    this.installation = installation;
    return this.repair();
  }

  dispose(): void {
    this.disposed = true;
    this.owned.dispose();
  }

  private noteChange(): void {
    this.look();
    this.settling.start(SETTLING_MS, () => void this.repair());
  }

  /** It runs at each change, since a folder that is made anew can get the inode of the old one. */
  private look(): void {
    const before = this.inodes;
    this.inodes = new Map([this.programs, ...this.losses.keys()].map((folder) => [folder, inodeOf(folder)]));
    for (const [folder, inode] of before) {
      if (inode === undefined || inode === this.inodes.get(folder)) continue;
      this.gone.set(folder, false);
      this.deletion.start(DELETION_MS, () => this.gone.clear());
    }
  }

  private async repairNow(): Promise<void> {
    if (!this.installation || this.disposed) return;
    // A launcher that only differs is left alone: another editor may have written it, and would write it again.
    if (!this.needed?.every((file) => existsSync(file))) {
      this.needed = await installLauncher(this.installation).catch((error: unknown) => {
        this.faults.report('the program that agents connect through', error);
        return undefined;
      });
      if (this.needed) this.installation = { ...this.installation, isRepair: true };
    }
    this.watchAgain();
    this.tellOfDeletion();
  }

  private watchAgain(): void {
    if (this.disposed) return;
    const folders = (this.needed ?? []).map((file) => path.dirname(file));
    this.watch.watch([this.folder, ...folders]);
    this.look();
  }

  /** The product itself clears some folders, but never the launcher's. */
  private tellOfDeletion(): void {
    const news = [...this.gone].flatMap(([folder, isDealtWith]) => (isDealtWith ? [] : folder));
    if (!this.gone.has(this.programs) || news.length === 0) return;
    for (const folder of news) this.gone.set(folder, true);
    this.remade.fire();
    const lost = [...this.losses].flatMap(([folder, loss]) => (news.includes(folder) ? loss : []));
    if (lost.length === 0) return;
    const repaired = this.needed
      ? ['Socratic Shell has set it up again, and your queued asks are kept.']
      : [];
    this.noticed.fire([`${this.folder} was deleted.`, ...repaired, ...lost].join(' '));
  }
}
