import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../base/errors';
import { listFolder, writePrivateFile } from '../base/files';
import { posixLauncher, versionOfLauncher, windowsLauncher } from '../platform/launcher-scripts';
import { launcherPath } from '../store/folders';

const COPIES_KEPT = 3;

export interface Installation {
  /** The extension's dist/ folder. */
  readonly bundleFolder: string;
  readonly dataFolder: string;
  readonly runtime: string;
  readonly version: string;
}

/**
 * Puts the launcher in place, with a copy of the bridge beside it. The copy outlives updates and removal of
 * the extension, so an entry in an agent's settings keeps working.
 */
export function installLauncher({ bundleFolder, dataFolder, runtime, version }: Installation): void {
  const launcher = launcherPath(dataFolder);
  const current = unlessMissing(() => readFileSync(launcher, 'utf8'));
  if (current !== undefined && isLater(versionOfLauncher(current), version) && works(launcher)) return;

  const { size, mtimeMs } = statSync(path.join(bundleFolder, 'bridge.js'));
  const copies = path.join(dataFolder, 'lib');
  const copy = path.join(copies, `${version}-${size}-${Math.floor(mtimeMs)}`);
  const bridge = path.join(copy, 'bridge.js');
  if (!existsSync(bridge)) {
    copyBridge(bundleFolder, copy);
    removeOldCopies(copies);
  }
  const script = (process.platform === 'win32' ? windowsLauncher : posixLauncher)({
    version,
    runtime,
    bridge,
    dataFolder,
  });
  const runnable =
    process.platform === 'win32' || ((unlessMissing(() => statSync(launcher))?.mode ?? 0) & 0o100) !== 0;
  if (script !== current || !runnable) writePrivateFile(launcher, script, 0o700);
}

/** A window that still runs an older release must not take the launcher back from a newer one. */
function isLater(installed: string | undefined, own: string): boolean {
  return (
    installed !== undefined && installed !== own && installed.localeCompare(own, 'en', { numeric: true }) > 0
  );
}

function works(launcher: string): boolean {
  const shell = process.platform === 'win32';
  return spawnSync(shell ? `"${launcher}"` : launcher, ['--version'], { shell, timeout: 5000 }).status === 0;
}

function copyBridge(bundleFolder: string, copy: string): void {
  const helpers = process.platform === 'win32' ? listFolder(path.join(bundleFolder, 'vendor')) : [];
  const parts = listFolder(bundleFolder).filter((name) => /^bridge-.+\.js$/.test(name));
  // A package.json in the user's home could otherwise make Node read the bundle as a module.
  writePrivateFile(path.join(copy, 'package.json'), '{ "type": "commonjs" }');
  // The entry file goes last: its presence says that the copy is whole.
  for (const name of [...helpers.map((helper) => path.join('vendor', helper)), ...parts, 'bridge.js']) {
    writePrivateFile(path.join(copy, name), readFileSync(path.join(bundleFolder, name)));
  }
}

function removeOldCopies(copies: string): void {
  const madeAt = (folder: string): number => unlessMissing(() => statSync(folder))?.mtimeMs ?? 0;
  const folders = listFolder(copies).map((name) => path.join(copies, name));
  for (const folder of folders.sort((first, second) => madeAt(second) - madeAt(first)).slice(COPIES_KEPT)) {
    rmSync(folder, { recursive: true, force: true });
  }
}
