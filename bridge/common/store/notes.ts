import path from 'node:path';
import * as z from 'zod/mini';
import { unlessFailing } from '../base/errors';
import { listFolder, takeFile } from '../base/files';
import { StoredFormat } from './formats';

/** The launcher's hook looks for files in this folder. */
export const NOTES_FOLDER_NAME = 'notes';

const noteFormat = new StoredFormat(1, z.object({ text: z.string() }));

/** What the editor has to tell one session's agent at its next prompt, oldest first. */
export class Notes {
  private readonly folder: string;

  constructor(sessionFolder: string) {
    this.folder = path.join(sessionFolder, NOTES_FOLDER_NAME);
  }

  /** `stamp` sorts by time. */
  add(stamp: string, text: string): void {
    noteFormat.write(path.join(this.folder, `${stamp}.json`), { text });
  }

  /**
   * Each note stays until its `take` is called. Of several readers, that gives true to one.
   * A note is not worth an ask, so a disk that refuses throws nothing.
   */
  list(): { text: string; take: () => boolean }[] {
    return (unlessFailing(() => listFolder(this.folder)) ?? []).flatMap((name) => {
      const file = path.join(this.folder, name);
      const note = unlessFailing(() => noteFormat.read(file));
      return note ? { text: note.text, take: () => unlessFailing(() => takeFile(file)) === true } : [];
    });
  }
}
