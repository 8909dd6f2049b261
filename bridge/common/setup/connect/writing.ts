import { rmSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { messageOf } from '../../base/errors';
import { isInUse, linkTarget, replaceUserFile, whenFree } from '../../base/files';
import { failedOn, isSameContent, readBytes, reasonOf, SetupError } from './files';

/** Undefined stands for no file. The contents may hold the user's keys: never log them. */
export interface ContentChange {
  readonly path: string;
  readonly before: Uint8Array | undefined;
  readonly after: Uint8Array | undefined;
}

async function checkUnchanged({ path, before }: ContentChange): Promise<void> {
  if (!isSameContent(await readBytes(path), before))
    throw new SetupError(path, `${path} changed after the plan was made. Nothing was changed; try again.`);
}

function put(path: string, content: Uint8Array | undefined): void {
  if (content) replaceUserFile(path, content);
  else whenFree(() => rmSync(linkTarget(path)));
}

async function carryOut(step: ContentChange): Promise<void> {
  // A running agent may rewrite its file at any moment.
  await checkUnchanged(step);
  try {
    put(step.path, step.after);
  } catch (error) {
    throw failedOn(step.path, 'written', error);
  }
}

/** It stops at a file that cannot be put back, so that a receipt which was written before it still covers it. */
function takeBack(done: readonly ContentChange[], cause: unknown): never {
  for (const { path, before } of done.toReversed()) {
    try {
      put(path, before);
    } catch (error) {
      const rest = `${path} was changed already, and could not be changed back (${reasonOf(error)}).`;
      throw new SetupError(path, `${messageOf(cause)} ${rest}`);
    }
  }
  throw cause;
}

async function removeIfEmpty(folder: string): Promise<void> {
  try {
    await rmdir(folder);
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'].includes(reasonOf(error)) && !isInUse(error))
      throw error;
  }
}

/** Makes all of the changes, in their order, or none. */
export async function writeAll(
  steps: readonly ContentChange[],
  spareFolders: readonly string[],
): Promise<void> {
  await Promise.all(steps.map(checkUnchanged));
  const done: ContentChange[] = [];
  try {
    for (const step of steps) {
      await carryOut(step);
      done.push(step);
    }
  } catch (error) {
    takeBack(done, error);
  }
  for (const folder of spareFolders.toSorted((one, other) => other.length - one.length))
    await removeIfEmpty(folder);
}
