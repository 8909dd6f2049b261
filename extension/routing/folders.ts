import { readFileSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { unlessFailing } from '../../bridge/common/base/errors';
import { realPathOf } from '../../bridge/common/base/files';
import { folderKey, type FolderKey, type Place } from './place';

/** A folder on the way may be missing, unreadable or a loop of links; none of that stops an ask. */
const statusOf = (file: string): Stats | undefined =>
  unlessFailing(() => statSync(file, { throwIfNoEntry: false }));
const contentOf = (file: string): string | undefined =>
  unlessFailing(() => readFileSync(file, 'utf8').trim());

function ignoresCase(folder: string): boolean {
  const swapped = folder.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
    letter < 'a' ? letter.toLowerCase() : letter.toUpperCase(),
  );
  const [original, twin] = [statusOf(folder), statusOf(swapped)];
  if (!original) return folder !== path.dirname(folder) && ignoresCase(path.dirname(folder));
  return swapped !== folder && original.ino === twin?.ino && original.dev === twin.dev;
}

/** Reads git's own files, which takes microseconds and needs no git. */
export function checkoutAround(folder: string): { root: string; gitFolder: string } | undefined {
  const marker = path.join(folder, '.git');
  const status = statusOf(marker);
  if (status?.isDirectory()) return { root: folder, gitFolder: marker };
  const target = status?.isFile() ? /^gitdir: (.+)$/.exec(contentOf(marker) ?? '')?.[1] : undefined;
  if (target !== undefined) return { root: folder, gitFolder: path.resolve(folder, target) };
  return folder === path.dirname(folder) ? undefined : checkoutAround(path.dirname(folder));
}

/** A folder with its links and spelling resolved. That lasts, unlike its checkout, which `git init` changes. */
export class ResolvedFolder {
  private readonly real: string;
  private readonly caseless: boolean;
  private readonly key: FolderKey;

  constructor(readonly given: string) {
    this.real = realPathOf(given);
    this.caseless = ignoresCase(this.real);
    this.key = folderKey(this.real, this.caseless);
  }

  /** The checkout is looked up when it is first read, which most asks need for few of the sessions. */
  place(): Place {
    let found: Pick<Place, 'checkout'> | undefined;
    const look = (): Place['checkout'] => (found ??= { checkout: this.findCheckout() }).checkout;
    return {
      path: this.real,
      key: this.key,
      get checkout() {
        return look();
      },
    };
  }

  private findCheckout(): Place['checkout'] {
    const checkout = checkoutAround(this.real);
    if (!checkout) return undefined;
    const { root, gitFolder } = checkout;
    const shared = path.resolve(gitFolder, contentOf(path.join(gitFolder, 'commondir')) ?? '');
    return {
      worktree: folderKey(root, this.caseless),
      repository: folderKey(realPathOf(shared), this.caseless),
    };
  }
}

export function placeOf(folder: string): Place {
  return new ResolvedFolder(folder).place();
}

/** The branch that is checked out around the folder, or the short commit where there is none. */
export function branchOf(folder: string): string | undefined {
  const checkout = checkoutAround(folder);
  const head = checkout && contentOf(path.join(checkout.gitFolder, 'HEAD'));
  const name = /^ref: refs\/heads\/(.+)$|^([0-9a-f]{7})[0-9a-f]+$/.exec(head ?? '');
  // A repository that keeps its references in a reftable has this placeholder in HEAD.
  return name?.[1] === '.invalid' ? undefined : (name?.[1] ?? name?.[2]);
}
