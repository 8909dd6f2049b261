import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'esbuild';
import { bundleInParts } from '../../../scripts/bundle';

const SHARED_FOLDER = '`/tmp/socratic-shell-${uid}`';

/** The product takes its socket folder from no variable, so the one constant is replaced in the bundle. */
function socketsIn(folder: string): Plugin {
  return {
    name: 'own-socket-folder',
    setup(bundler) {
      let replaced = false;
      bundler.onLoad({ filter: /protocol[\\/]socket-folders\.ts$/ }, ({ path: file }) => {
        const source = readFileSync(file, 'utf8');
        replaced = source.includes(SHARED_FOLDER);
        return { contents: source.replace(SHARED_FOLDER, () => JSON.stringify(folder)), loader: 'ts' };
      });
      bundler.onEnd(() => assert.ok(replaced, "These programs would use the user's own socket folder."));
    },
  };
}

/** Bundles the bridge, a window and a stand-in agent as the product is bundled. */
export async function buildPrograms(outdir: string, socketFolder: string) {
  const plugins = [socketsIn(socketFolder)];
  await bundleInParts('bridge', 'bridge/cli/loader.ts', outdir);
  await bundleInParts('bridge-main', 'bridge/cli/main.ts', outdir, plugins);
  await bundleInParts('window', 'test/support/headless/window-program.ts', outdir, plugins);
  await bundleInParts('claude', 'test/support/headless/agent-program.ts', outdir);
  return { window: path.join(outdir, 'window.js'), agent: path.join(outdir, 'claude.js') };
}
