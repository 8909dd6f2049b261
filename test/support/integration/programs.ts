import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'esbuild';
import { DATA_FOLDER_VARIABLE } from '../../../bridge/common/base/constants';
import { bundleProgram } from '../../../scripts/bundle';
import { makeTemporaryFolder } from '../../../scripts/temporary-folder';

const SHARED_FOLDER = '`/tmp/socratic-shell-${uid}`';
/** `sockets` in the temporary folder that holds the data folder, which the launcher always names. */
const OWN_FOLDER = String.raw`(/^.*?\/tmp\/[^/]+/.exec(process.env.${DATA_FOLDER_VARIABLE})[0] + '/sockets')`;

/** The product takes its socket folder from no variable, so the one constant is replaced in the bundle. */
const ownSocketFolder: Plugin = {
  name: 'own-socket-folder',
  setup(bundler) {
    let replaced = false;
    bundler.onLoad({ filter: /bridge[\\/]common[\\/].*\.ts$/ }, ({ path: file }) => {
      const source = readFileSync(file, 'utf8');
      if (!source.includes(SHARED_FOLDER)) return undefined;
      replaced = true;
      return { contents: source.replace(SHARED_FOLDER, () => OWN_FOLDER), loader: 'ts' };
    });
    bundler.onEnd(() => assert.ok(replaced, "These programs would use the user's own socket folder."));
  },
};

async function build() {
  const folder = makeTemporaryFolder('programs-');
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const [bundleFolder, agent] = [path.join(folder, 'dist'), path.join(folder, 'fake-agent.js')];
  await Promise.all([
    bundleProgram('bridge', 'bridge/cli/main.ts', bundleFolder, [ownSocketFolder]),
    bundleProgram('window', 'test/support/integration/window-program.ts', folder, [ownSocketFolder]),
    bundleProgram('fake-agent', 'test/support/fake-agent/program.ts', folder),
  ]);
  return { bundleFolder, agent, window: path.join(folder, 'window.js') };
}

let built: ReturnType<typeof build> | undefined;

/** The bridge, a window and the fake agent, bundled once in a run. */
export const programs = () => (built ??= build());
