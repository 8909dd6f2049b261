import { cp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { thirdPartyNotices } from './notices';
import { projectRoot } from './project';

export const bundleOptions = {
  absWorkingDir: projectRoot,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minify: true,
  logLevel: 'warning',
  // The UMD build of jsonc-parser hides its imports from the bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
} satisfies BuildOptions;

/** Modules that behave as the ones they are named after, and take less of a program's start. */
const CHEAPER_IMPORTS: Readonly<Record<string, string>> = {
  // esbuild would copy the editor's API once for each file that imports it.
  vscode: "export * from 'vscode';",
  // The JSON-RPC library imports this for functions that we never call.
  crypto: "module.exports = new Proxy({}, { get: (_, name) => require('node:crypto')[name] });",
  // esbuild would read every property, and Node on Windows can abort at `title` if its console's title is empty.
  'node:process': 'export default process;',
};

const cheaperImports: Plugin = {
  name: 'cheaper-imports',
  setup(bundler) {
    const filter = new RegExp(`^(${Object.keys(CHEAPER_IMPORTS).join('|')})$`);
    bundler.onResolve({ filter, namespace: 'file' }, ({ path }) => ({ path, namespace: 'cheaper' }));
    bundler.onLoad({ filter, namespace: 'cheaper' }, ({ path }) => ({ contents: CHEAPER_IMPORTS[path] }));
  },
};

/** Writes `<name>.js`. What the source imports on need is in the same file, and runs only then. */
export async function bundleProgram(
  name: string,
  entry: string,
  outdir: string,
  plugins: Plugin[] = [],
): Promise<Metafile> {
  const { metafile } = await build({
    ...bundleOptions,
    entryPoints: { [name]: entry },
    outdir,
    plugins: [...plugins, cheaperImports],
    format: 'cjs',
    // As `require`, an `import()` does not start Node's loader of ES modules.
    supported: { 'dynamic-import': false },
    // ps-list finds its Windows helper in vendor/, beside import.meta.url.
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: '"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;' },
    sourcemap: true,
    metafile: true,
  });
  return metafile;
}

/** Libraries that activation does not use. In files of their own, they are not even parsed before their first use. */
const LIBRARIES_APART = new Map([
  ['@xterm/headless', 'xterm'],
  ['vscode-jsonrpc/node', 'jsonrpc'],
  ['toml-eslint-parser', 'toml'],
  ['smol-toml', 'smol-toml'],
  ['jsonc-parser', 'jsonc'],
  ['picomatch', 'picomatch'],
]);

const librariesApart: Plugin = {
  name: 'libraries-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^.]/ }, ({ path: library }) => {
      const name = LIBRARIES_APART.get(library);
      return name === undefined ? undefined : { path: `./${name}.js`, external: true };
    }),
};

/** Writes everything that the VSIX runs into dist/. */
export async function bundle(): Promise<void> {
  const outdir = path.join(projectRoot, 'dist');
  await rm(outdir, { recursive: true, force: true });
  const metafiles = await Promise.all([
    bundleProgram('extension', 'extension/extension.ts', outdir, [librariesApart]),
    ...[...LIBRARIES_APART].map(([library, name]) => bundleProgram(name, library, outdir)),
    bundleProgram('markdown', 'extension/asks/markdown-worker.ts', outdir),
    bundleProgram('settings', 'extension/features/start/settings-worker.ts', outdir, [librariesApart]),
    bundleProgram('bridge', 'bridge/cli/main.ts', outdir),
  ]);
  await writeFile(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), await thirdPartyNotices(metafiles));
  await cp(path.join(projectRoot, 'node_modules/ps-list/vendor'), path.join(outdir, 'vendor'), {
    recursive: true,
  });
}
