import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import manifest from '../package.json';
import { bundle } from './bundle';
import { projectRoot } from './project';

/** Builds the extension and leaves its VSIX as the only one in the project's root. */
export async function packageExtension(): Promise<string> {
  await bundle();
  for (const name of await readdir(projectRoot)) {
    if (name.startsWith(`${manifest.name}-`) && name.endsWith('.vsix'))
      await rm(path.join(projectRoot, name));
  }
  const packagePath = path.join(projectRoot, `${manifest.name}-${manifest.version}.vsix`);
  await createVSIX({
    cwd: projectRoot,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    allowUnusedFilesPattern: true,
    // There is no repository URL to which the README's links could be made to point.
    rewriteRelativeLinks: false,
  });
  return packagePath;
}
