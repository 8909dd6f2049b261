import type { Plugin } from 'esbuild';

/** Gives the importers that `applies` accepts a module of our own in place of `name`. */
function standIn(
  name: string,
  contents: string,
  applies: (importer: string) => boolean = () => true,
): Plugin {
  const namespace = `${name.replace(':', '-')}-stand-in`;
  return {
    name: namespace,
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^${name}$`), namespace: 'file' }, ({ importer }) =>
        applies(importer) ? { path: name, namespace } : undefined,
      );
      bundler.onLoad({ filter: /^/, namespace }, () => ({ contents }));
    },
  };
}

/** Each of these takes milliseconds off a start, and changes no behaviour. */
export const startUpPlugins = [
  // esbuild would copy each of these two modules once for each file that imports it.
  standIn('vscode', `export * from 'vscode';`),
  standIn('node:path', `export * from 'node:path'; export { default } from 'node:path';`),
  // vscode-jsonrpc loads crypto for functions that are never called here.
  standIn(
    'crypto',
    `module.exports = new Proxy({}, { get: (_, name) => require('node:crypto')[name] });`,
    (importer) => importer.includes('vscode-jsonrpc'),
  ),
];
