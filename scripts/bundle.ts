import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build, transform, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { startUpPlugins } from './bundle-plugins';
import { thirdPartyNotices } from './notices';
import { projectRoot } from './project';

const TARGET = { platform: 'node', target: 'node20', minify: true, logLevel: 'warning' } as const;
const AS_COMMON_JS = {
  ...TARGET,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  sourcemap: 'external',
} as const;
const STRICT = '"use strict";';
const BUNDLE_URL = 'const bundleUrl=require("node:url").pathToFileURL(__filename).href;';

export const bundleOptions = {
  ...TARGET,
  absWorkingDir: projectRoot,
  bundle: true,
  // The UMD build of jsonc-parser hides its imports from the bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
} satisfies BuildOptions;

/**
 * Writes `<name>.js` with all that a start runs, and a `<name>-*.js` for each part that is imported on need.
 * esbuild splits only ES modules, which VS Code 1.99 cannot load, so its output is converted.
 */
export async function bundleInParts(
  name: string,
  entry: string,
  outdir: string,
  plugins: Plugin[] = [],
): Promise<Metafile> {
  const { metafile } = await build({
    ...bundleOptions,
    entryPoints: { [name]: entry },
    outdir,
    plugins: [...startUpPlugins, ...plugins],
    format: 'esm',
    splitting: true,
    chunkNames: `${name}-[hash]`,
    sourcemap: 'inline',
    metafile: true,
  });
  const parts = new Map(Object.entries(metafile.outputs).map(([file, part]) => [path.basename(file), part]));
  const atStart = new Set([`${name}.js`]);
  for (const file of atStart) {
    for (const { path: imported, kind, external } of parts.get(file)?.imports ?? [])
      if (kind === 'import-statement' && !external) atStart.add(path.basename(imported));
  }
  await joinParts(outdir, `${name}.js`, [...atStart].slice(1));
  for (const file of parts.keys()) if (!atStart.has(file)) await convertPart(path.join(outdir, file));
  return metafile;
}

/** Each further file slows a start, so the shared parts move into the entry, and their files point there. */
async function joinParts(outdir: string, entry: string, shared: readonly string[]): Promise<void> {
  const exports = shared.map((file, index) => `export * as part${index} from './${file}';`);
  const keepLazy: Plugin = {
    name: 'keep-lazy',
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\./ }, ({ kind }) =>
        kind === 'dynamic-import' ? { external: true } : null,
      ),
  };
  await build({
    ...bundleOptions,
    ...AS_COMMON_JS,
    stdin: { contents: [`export * from './${entry}';`, ...exports].join('\n'), resolveDir: outdir },
    outfile: path.join(outdir, entry),
    allowOverwrite: true,
    plugins: [keepLazy],
    banner: { js: STRICT },
    sourcemap: 'linked',
  });
  for (const [index, file] of shared.entries())
    await writeFile(path.join(outdir, file), `module.exports=require("./${entry}").part${index};\n`);
}

async function convertPart(file: string): Promise<void> {
  const text = await readFile(file, 'utf8');
  const { code, map } = await transform(text, {
    ...AS_COMMON_JS,
    // ps-list finds its Windows helper in vendor/, beside import.meta.url.
    define: { 'import.meta.url': 'bundleUrl' },
    banner: text.includes('import.meta.url') ? STRICT + BUNDLE_URL : STRICT,
  });
  await writeFile(file, `${code}//# sourceMappingURL=${path.basename(file)}.map\n`);
  await writeFile(`${file}.map`, map);
}

/** Writes everything that the VSIX runs into dist/. */
export async function bundle(): Promise<void> {
  const outdir = path.join(projectRoot, 'dist');
  await rm(outdir, { recursive: true, force: true });
  const metafiles = await Promise.all([
    bundleInParts('extension', 'extension/ui/loader.ts', outdir),
    bundleInParts('extension-main', 'extension/extension.ts', outdir),
    bundleInParts('bridge', 'bridge/cli/loader.ts', outdir),
    bundleInParts('bridge-main', 'bridge/cli/main.ts', outdir),
  ]);
  await writeFile(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), await thirdPartyNotices(metafiles));
  await cp(path.join(projectRoot, 'node_modules/ps-list/vendor'), path.join(outdir, 'vendor'), {
    recursive: true,
  });
}
