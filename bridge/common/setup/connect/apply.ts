import { rm, rmdir } from 'node:fs/promises';
import { linkTarget, readText, reasonOf, SetupError, writeAtomically } from './files';
import type { SetupPlan, TextChange } from './plan';

async function checkUnchanged({ path, before }: TextChange): Promise<void> {
  if ((await readText(path)) !== before)
    throw new SetupError(path, `${path} changed after the plan was made. Nothing was changed; try again.`);
}

async function put(path: string, text: string | undefined): Promise<void> {
  try {
    if (text === undefined) await rm(await linkTarget(path));
    else await writeAtomically(path, text);
  } catch (error) {
    throw new SetupError(path, `${path} cannot be written (${reasonOf(error)}).`);
  }
}

async function removeIfEmpty(folder: string): Promise<void> {
  try {
    await rmdir(folder);
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'].includes(reasonOf(error))) throw error;
  }
}

/** Makes all of a plan's changes or none. Throws a SetupError if a file has changed since the plan. */
export async function applyPlan({ changes, receipt, spareFolders }: SetupPlan): Promise<void> {
  // The receipt outlasts the entries that it describes, in case this process is cut off.
  const ordered = receipt.after === undefined ? [...changes, receipt] : [receipt, ...changes];
  const steps = ordered.filter(({ before, after }) => before !== after);
  await Promise.all(steps.map(checkUnchanged));
  const done: TextChange[] = [];
  try {
    for (const step of steps) {
      // A running agent may rewrite its file at any moment.
      await checkUnchanged(step);
      await put(step.path, step.after);
      done.unshift(step);
    }
  } catch (error) {
    for (const { path, before } of done) await put(path, before);
    throw error;
  }
  for (const folder of spareFolders.toSorted((one, other) => other.length - one.length))
    await removeIfEmpty(folder);
}
