import { cp, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import manifest from '../package.json';
import { bundle } from './bundle';
import { extensionPage } from './extension-page';
import { projectRoot } from './project';
import { makeTemporaryFolder } from './temporary-folder';

/** vsce walks all of its folder before it reads .vscodeignore, which takes 20 s with the test cache in it. */
const STAGED = ['.vscodeignore', 'package.json', 'LICENSE', 'dist', 'media'];

/** Builds the extension and leaves its VSIX as the only one in the project's root. */
export async function packageExtension(): Promise<string> {
  await bundle();
  for (const name of await readdir(projectRoot)) {
    if (name.startsWith(`${manifest.name}-`) && name.endsWith('.vsix'))
      await rm(path.join(projectRoot, name));
  }
  const packagePath = path.join(projectRoot, `${manifest.name}-${manifest.version}.vsix`);
  const stage = makeTemporaryFolder('socratic-vsix-');
  try {
    for (const name of STAGED)
      await cp(path.join(projectRoot, name), path.join(stage, name), { recursive: true });
    for (const name of ['README.md', 'CHANGELOG.md']) {
      const options = { withManual: name === 'README.md', isHosted: 'repository' in manifest };
      await writeFile(path.join(stage, name), extensionPage(projectRoot, name, options));
    }
    await createVSIX({
      cwd: stage,
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
      allowUnusedFilesPattern: true,
      gitHubIssueLinking: false,
      gitLabIssueLinking: false,
    });
  } finally {
    await rm(stage, { recursive: true });
  }
  return packagePath;
}
