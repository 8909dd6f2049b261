import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build, transform, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { thirdPartyNotices } from './notices';
import { projectRoot } from './project';

const TARGET = { platform: 'node', target: 'node20', minify: true, logLevel: 'warning' } as const;
const BANNER = `"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;`;

export const bundleOptions = {
  ...TARGET,
  absWorkingDir: projectRoot,
  bundle: true,
  // The UMD build of jsonc-parser hides its imports from the bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
} satisfies BuildOptions;

/**
 * Writes `<name>.js`, and a `<name>-*.js` for each part that is imported on need, so that a start compiles
 * only what it runs. esbuild splits only ES modules, which VS Code 1.99 cannot load, so each is converted.
 */
export async function bundleInParts(
  name: string,
  entry: string,
  outdir: string,
  plugins: Plugin[] = [],
): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...bundleOptions,
    entryPoints: { [name]: entry },
    outdir,
    plugins,
    format: 'esm',
    splitting: true,
    chunkNames: `${name}-[hash]`,
    sourcemap: 'inline',
    metafile: true,
    write: false,
  });
  await mkdir(outdir, { recursive: true });
  for (const { path: file, text } of outputFiles) {
    const { code, map } = await transform(text, {
      ...TARGET,
      format: 'cjs',
      supported: { 'dynamic-import': false },
      // ps-list finds its Windows helper in vendor/, beside import.meta.url.
      define: { 'import.meta.url': 'bundleUrl' },
      banner: text.includes('import.meta.url') ? BANNER : '"use strict";',
      sourcemap: 'external',
    });
    await writeFile(file, `${code}//# sourceMappingURL=${path.basename(file)}.map\n`);
    await writeFile(`${file}.map`, map);
  }
  return metafile;
}

/** Writes everything that the VSIX runs into dist/. */
export async function bundle(): Promise<void> {
  const outdir = path.join(projectRoot, 'dist');
  await rm(outdir, { recursive: true, force: true });
  const metafiles = await Promise.all([
    bundleInParts('extension', 'extension/extension.ts', outdir),
    bundleInParts('bridge', 'bridge/cli/main.ts', outdir),
  ]);
  await writeFile(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), await thirdPartyNotices(metafiles));
  await cp(path.join(projectRoot, 'node_modules/ps-list/vendor'), path.join(outdir, 'vendor'), {
    recursive: true,
  });
}
