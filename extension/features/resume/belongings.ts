import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { INBOX_FOLDER_NAME } from '../../../bridge/common/store/inbox';
import { NOTES_FOLDER_NAME } from '../../../bridge/common/store/notes';
import type { Ask } from '../../asks/ask';
import { HELD_FOLDER_NAME, HeldAsks } from '../../asks/held-asks';
import type { AskHistory } from '../../asks/history';
import type { Session } from '../../sessions/session';

const UNREAD_FOLDERS = [INBOX_FOLDER_NAME, NOTES_FOLDER_NAME];

function copyFolders(names: readonly string[], from: string, to: string): void {
  for (const name of names)
    if (existsSync(path.join(from, name)))
      cpSync(path.join(from, name), path.join(to, name), { recursive: true });
}

/** Copies what still waited for a session's agent, since its storage ends with it. Without a record, nothing is kept. */
export function keepBelongings(storage: string, keep: string): void {
  if (existsSync(keep)) copyFolders([HELD_FOLDER_NAME, ...UNREAD_FOLDERS], storage, keep);
}

/** The asks that were queued, without those that the user has since sent again. */
export function keptAsks(keep: string, history: Pick<AskHistory, 'list'>): Ask[] {
  const asks = new HeldAsks(keep).list().map(({ ask }) => ask);
  if (asks.length === 0) return [];
  const contentOf = ({ question, excerpts }: Ask): string => JSON.stringify([question, excerpts]);
  const live = history.list().filter(({ outcome }) => outcome !== 'failed' && outcome !== 'cancelled');
  // A copy that was queued beside the ask is no second try.
  const others = live.map(({ ask }) => ask).filter((other) => !asks.some(({ id }) => id === other.id));
  return asks.filter(
    (ask) => !others.some((other) => other.id > ask.id && contentOf(other) === contentOf(ask)),
  );
}

export function handOnBelongings(keep: string, heir: Session, history: Pick<AskHistory, 'list'>): void {
  copyFolders(UNREAD_FOLDERS, keep, heir.storage);
  heir.rereadMail();
  heir.outbox.carryOver(keptAsks(keep, history));
}
