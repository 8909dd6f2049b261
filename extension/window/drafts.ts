import { rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import type { Disposable } from '../../bridge/common/base/events';
import { listFolder, takeFile } from '../../bridge/common/base/files';
import { Timer } from '../../bridge/common/base/time';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema, type Ask } from '../asks/ask';
import { withoutSecrets, type SecretFiles } from '../asks/secret-asks';

const SAVE_DELAY_MS = 200;

const draftFormat = new StoredFormat(1, z.object({ ask: askSchema }));

/** A question that is being written. Dispose of it once something else has the question. */
export interface Draft extends Disposable {
  update(question: string): void;
}

/** Has on disk what the user is typing, without its secrets, in case the window ends before it is sent. */
export class Drafts implements Disposable {
  private readonly unsaved = new Map<string, Ask>();
  private readonly timer = new Timer();
  private isDisposed = false;

  constructor(
    private readonly folder: string,
    private readonly secretFiles: () => SecretFiles,
    private readonly log: Log,
  ) {}

  open(ask: Ask): Draft {
    return {
      update: (question) => {
        this.unsaved.set(ask.id, { ...ask, question });
        this.timer.startUnlessRunning(SAVE_DELAY_MS, () => this.save());
      },
      dispose: () => {
        // A closing window closes its boxes too, which is no cancel of the user's.
        if (this.isDisposed) return;
        this.unsaved.delete(ask.id);
        rmSync(this.fileOf(ask.id), { force: true });
      },
    };
  }

  /** Takes those that an earlier window left, oldest first. */
  takeLeftOver(): Ask[] {
    return listFolder(this.folder).flatMap((name) => {
      const file = path.join(this.folder, name);
      const ask = draftFormat.read(file)?.ask;
      return ask && takeFile(file) && ask.question.trim() !== '' ? ask : [];
    });
  }

  dispose(): void {
    this.isDisposed = true;
    this.timer.dispose();
    this.save();
  }

  private save(): void {
    try {
      for (const ask of this.unsaved.values())
        draftFormat.write(this.fileOf(ask.id), { ask: withoutSecrets(ask, this.secretFiles()) });
    } catch (error) {
      this.log.error(`A reload would lose the question that is being written. ${messageOf(error)}`);
    }
    this.unsaved.clear();
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
