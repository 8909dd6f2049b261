import { cp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { thirdPartyNotices } from './notices';
import { projectRoot } from './project';

export const bundleOptions = {
  absWorkingDir: projectRoot,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // The UMD build of jsonc-parser hides its imports from the bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  minify: true,
  sourcemap: 'linked',
  // ps-list finds its Windows helper in vendor/, beside import.meta.url.
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;` },
  logLevel: 'warning',
} satisfies BuildOptions;

/** Writes everything that the VSIX runs into dist/. */
export async function bundle(): Promise<void> {
  const outdir = path.join(projectRoot, 'dist');
  await rm(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    ...bundleOptions,
    entryPoints: { extension: 'extension/extension.ts', bridge: 'bridge/cli/main.ts' },
    outdir,
    metafile: true,
  });
  await writeFile(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), await thirdPartyNotices(metafile));
  await cp(path.join(projectRoot, 'node_modules/ps-list/vendor'), path.join(outdir, 'vendor'), {
    recursive: true,
  });
}
