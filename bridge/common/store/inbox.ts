import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../base/errors';
import { listFolder, takeFile } from '../base/files';
import { StoredFormat } from './formats';

/** The launcher's hook looks for files in this folder. */
export const INBOX_FOLDER_NAME = 'inbox';
export const MAX_UNREAD_MESSAGES = 32;
export const MAX_MAIL_CHARACTERS = 8000;
/** Agents cut a long tool result, which would lose messages that count as read. */
const MAX_BATCH_CHARACTERS = 3 * MAX_MAIL_CHARACTERS;

export const mailSchema = z.object({
  from: z.object({ id: z.string(), agent: z.string(), terminal: z.string() }),
  sentAt: z.string(),
  text: z.string(),
});
export type Mail = z.infer<typeof mailSchema>;
const mailFormat = new StoredFormat(1, mailSchema);

/** One session's unread messages from other sessions, oldest first. */
export class Inbox {
  private readonly folder: string;

  constructor(sessionFolder: string) {
    this.folder = path.join(sessionFolder, INBOX_FOLDER_NAME);
  }

  get count(): number {
    return listFolder(this.folder).length;
  }

  /** The messages, which stay unread. A folder that cannot be read shows none. */
  peek(): Mail[] {
    const read = (name: string) => mailFormat.read(path.join(this.folder, name)) ?? [];
    return unlessFailing(() => listFolder(this.folder).flatMap(read)) ?? [];
  }

  /** `stamp` sorts by time. Throws when there is no room. */
  add(stamp: string, mail: Mail): void {
    if (this.count >= MAX_UNREAD_MESSAGES) {
      throw new Error(`Nothing was sent: that inbox is full, with ${MAX_UNREAD_MESSAGES} unread messages.`);
    }
    mailFormat.write(path.join(this.folder, `${stamp}.json`), mail);
  }

  /** Removes and gives the oldest messages, as many as fit one result. Of several readers, one gets each. */
  take(): Mail[] {
    const taken: Mail[] = [];
    let room = MAX_BATCH_CHARACTERS;
    for (const name of listFolder(this.folder)) {
      const mail = mailFormat.read(path.join(this.folder, name));
      if (!mail) continue;
      room -= mail.text.length;
      if (room < 0 && taken.length > 0) break;
      if (takeFile(path.join(this.folder, name))) taken.push(mail);
    }
    return taken;
  }
}

export function unreadLabel(count: number): string {
  return `${count} unread ${count === 1 ? 'message' : 'messages'}`;
}
