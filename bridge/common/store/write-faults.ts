/** Why the data folder cannot be written, in the user's words. */
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf } from '../base/errors';
import { writeAtomically } from '../base/files';
import { textAt } from '../base/values';
import { sessionsFolder } from './folders';
import { Spool } from './spool';

/** Some file systems keep a small file in its folder's entry, where it fits on a full disk too. */
const TRIAL_BYTES = 8192;

export interface WriteFault {
  /** A clause, with no full stop. */
  readonly cause: string;
  readonly remedy: string;
}

/** Whether the system has refused an operation on a file, as opposed to the start of a program. */
export const isFileFault = (error: unknown): boolean =>
  textAt(error, 'syscall')?.startsWith('spawn') === false;

const nearestExisting = (file: string): string =>
  existsSync(file) || path.dirname(file) === file ? file : nearestExisting(path.dirname(file));

function tryWritingIn(folder: string): void {
  const trial = path.join(folder, `.socratic-shell-trial-${process.pid}`);
  writeAtomically(trial, Buffer.alloc(TRIAL_BYTES, 'x'));
  rmSync(trial, { force: true });
}

/** Where Node cannot make a folder with its parents, it says only that the folder is missing. */
function underlying(error: unknown): unknown {
  const missing = codeOf(error) === 'ENOENT' ? textAt(error, 'path') : undefined;
  try {
    if (missing !== undefined) tryWritingIn(nearestExisting(missing));
    return error;
  } catch (refusal) {
    return refusal;
  }
}

export function explainWriteFault(thrown: unknown, folder: string): WriteFault {
  const error = underlying(thrown);
  const place = textAt(error, 'path') ?? folder;
  switch (codeOf(error)) {
    case 'ENOSPC':
      return { cause: `the disk that holds ${folder} is full`, remedy: 'Free some space on it.' };
    case 'EDQUOT':
      return { cause: `your disk quota for ${folder} is used up`, remedy: 'Free some space there.' };
    case 'EFBIG':
      return { cause: `a limit on file size stops writes in ${folder}`, remedy: 'Raise it (ulimit -f).' };
    case 'EROFS':
      return { cause: `the disk that holds ${folder} is read-only`, remedy: 'Make it writable.' };
    case 'EACCES':
    case 'EPERM':
      return {
        cause: `you have no permission to write in ${path.dirname(place)}`,
        remedy: `Make ${folder} and all in it yours, and writable.`,
      };
    case 'EEXIST':
    case 'ENOTDIR':
      return { cause: `a file is in the way of the folder ${place}`, remedy: 'Move that file away.' };
    default:
      return { cause: messageOf(error), remedy: `Check that ${folder} can be written.` };
  }
}

/** Writes where sessions and hooks do, and throws what they would meet. It leaves nothing behind. */
export function tryWriting(dataFolder: string): void {
  const folders = [dataFolder, sessionsFolder(dataFolder), new Spool(dataFolder).folder];
  for (const folder of new Set(folders.map(nearestExisting))) tryWritingIn(folder);
}
