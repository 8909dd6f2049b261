import { cpSync } from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import manifest from '../../package.json';
import { projectRoot } from '../../scripts/project';
import { Stage } from './stage';

export interface Variant {
  /** It has our name, and does nothing. */
  empty?: boolean;
  /** It activates when told to, and not with the window. */
  onDemand?: boolean;
}

async function packageVariant({ editor }: Stage, { empty, onDemand }: Variant) {
  const folder = editor.path(`variant-${empty}-${onDemand}`);
  const { name, publisher, version, engines, extensionKind, main } = manifest;
  const base = empty ? { name, publisher, version, engines, extensionKind, main } : manifest;
  const activationEvents = onDemand ? ['onUri'] : manifest.activationEvents;
  editor.writeFiles({ [`${folder}/package.json`]: JSON.stringify({ ...base, activationEvents }) });
  if (empty) editor.writeFiles({ [path.join(folder, main)]: 'exports.activate = () => {};' });
  for (const part of ['.vscodeignore', ...(empty ? [] : ['dist', 'media'])])
    cpSync(path.join(projectRoot, part), path.join(folder, part), { recursive: true });
  const packagePath = `${folder}.vsix`;
  const leniency = { allowMissingRepository: true, skipLicense: true, allowUnusedFilesPattern: true };
  await createVSIX({ cwd: folder, packagePath, dependencies: false, ...leniency });
  return packagePath;
}

/** Stops the stage's editor, and measures in another, where a variant has taken the place of the extension. */
export async function withVariant<T>(stage: Stage, variant: Variant, measure: (stage: Stage) => Promise<T>) {
  const vsix = await packageVariant(stage, variant);
  await stage.editor.stopPrograms();
  const other = new Stage();
  try {
    await other.open({ vsix, activatesByItself: !variant.onDemand });
    return await measure(other);
  } finally {
    await other.editor.stop();
  }
}
