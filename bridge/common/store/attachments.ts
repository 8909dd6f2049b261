import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { MAX_ATTACHMENTS } from '../base/constants';
import { unlessMissing } from '../base/errors';
import { listFolder, writeAtomically } from '../base/files';
import { explainWriteFault } from './write-faults';

const ATTACHMENT_ID = /^[0-9a-z]+-\d+$/;
export const MENTION_WORDS = 'socratic-shell attachment';

export interface Attachment {
  /** A stamp that sorts by time, a dash, and the excerpt's number. */
  readonly id: string;
  readonly text: string;
}

export function mentionAttachment(id: string): string {
  return `${MENTION_WORDS} ${id}`;
}

export function attachmentsMentionedIn(prompt: string): string[] {
  const mentions = prompt.matchAll(new RegExp(`${MENTION_WORDS} ([0-9a-z]+-\\d+)`, 'g'));
  return [...new Set([...mentions].map(([, id = '']) => id))];
}

/** One session's attachments: text that would not survive a paste, kept exactly. */
export class Attachments {
  private readonly folder: string;

  constructor(sessionFolder: string) {
    this.folder = path.join(sessionFolder, 'attachments');
  }

  pathOf(id: string): string {
    return path.join(this.folder, `${id}.txt`);
  }

  /** Oldest first. */
  ids(): string[] {
    return listFolder(this.folder).map((name) => path.basename(name, '.txt'));
  }

  read(id: string): string | undefined {
    return ATTACHMENT_ID.test(id) ? unlessMissing(() => readFileSync(this.pathOf(id), 'utf8')) : undefined;
  }

  /** Those that a message points at, by mention or by path. */
  namedIn(message: string): Attachment[] {
    return this.ids().flatMap((id) => {
      const text = message.includes(id) ? this.read(id) : undefined;
      return text === undefined ? [] : { id, text };
    });
  }

  add(attachments: readonly Attachment[]): void {
    if (attachments.length === 0) return;
    try {
      for (const { id, text } of attachments) writeAtomically(this.pathOf(id), text);
    } catch (error) {
      const { cause, remedy } = explainWriteFault(error, this.folder);
      throw new Error(`The ask's code has to go as a file, and ${cause}. ${remedy}`, { cause: error });
    }
    const older = this.ids().filter((id) => !attachments.some((added) => added.id === id));
    const excess = older.length + attachments.length - MAX_ATTACHMENTS;
    for (const id of older.slice(0, Math.max(0, excess))) rmSync(this.pathOf(id), { force: true });
  }
}
