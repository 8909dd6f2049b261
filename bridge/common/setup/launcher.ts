import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { SERVER_NAME } from '../agents/connection';
import { messageOf, unlessFailing, unlessMissing } from '../base/errors';
import { listFolder, writeAtomically, writtenAt } from '../base/files';
import type { RunOptions } from '../base/run';
import { oneLine } from '../base/text';
import { parseJson, textAt } from '../base/values';
import { platform } from '../platform/system';
import { launcherPath } from '../store/folders';
import { HOOK_SCRIPT } from './hook-script';
import { runProbe } from './probe';

const COPIES_KEPT = 3;

export interface Installation {
  /** The extension's dist/ folder. */
  readonly bundleFolder: string;
  readonly dataFolder: string;
  readonly runtime: string;
  readonly version: string;
  /** Running windows put their copies back, so a repair that removed one would set off the next without end. */
  readonly isRepair?: boolean;
}

/**
 * Puts the launcher in place, with a copy of the bridge beside it. The copy outlives updates and removal of
 * the extension, so an entry in an agent's settings keeps working. Whatever differs from the original is
 * replaced. Gives the files that agents now depend on.
 */
export async function installLauncher(installation: Installation): Promise<string[]> {
  const { bundleFolder, dataFolder, runtime, version } = installation;
  const launcher = launcherPath(dataFolder);
  const current = unlessFailing(() => readFileSync(launcher, 'utf8'));
  if (current !== undefined && isLater(versionOfLauncher(current), version) && (await works(launcher)))
    return [launcher];

  const { size, mtimeMs } = statSync(path.join(bundleFolder, 'bridge.js'));
  const copies = path.join(dataFolder, 'lib');
  const copy = path.join(copies, `${version}-${size}-${Math.floor(mtimeMs)}`);
  const bridge = path.join(copy, 'bridge.js');
  const isNew = !existsSync(bridge);
  copyBridge(bundleFolder, copy);
  if (isNew && !installation.isRepair) removeOldCopies(copies);
  const target = { version, runtime, bridge, dataFolder, hookScript: HOOK_SCRIPT };
  for (const [file, text] of platform.launcher.companions?.(target) ?? []) writeScript(file, text);
  writeScript(launcher, platform.launcher.script(target));
  return [launcher, bridge];
}

function writeScript(file: string, text: string): void {
  const runnable = platform.launcher.isRunnable(unlessMissing(() => statSync(file))?.mode ?? 0);
  if (!runnable || !holds(file, Buffer.from(text)))
    writeAtomically(file, text, { mode: 0o700, orInPlace: true });
}

const holds = (file: string, content: Buffer): boolean =>
  unlessFailing(() => readFileSync(file))?.equals(content) === true;

/** A window that still runs an older release must not take the launcher back from a newer one. */
function isLater(installed: string | undefined, own: string): boolean {
  return (
    installed !== undefined && installed !== own && installed.localeCompare(own, 'en', { numeric: true }) > 0
  );
}

export function versionOfLauncher(script: string): string | undefined {
  return /Socratic Shell (\d+\.\d+\.\d+) wrote/.exec(script)?.[1];
}

/** A launcher or a bridge that is cut short can still end with 0. */
async function works(launcher: string): Promise<boolean> {
  const output = await runProbe(launcher, ['--version'], { timeoutMs: 5000 });
  return output?.exitCode === 0 && output.stdout !== '';
}

const INITIALIZE = {
  ...{ jsonrpc: '2.0', id: 1, method: 'initialize' },
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'doctor', version: '1' } },
};

/** What the launcher's `mcp` does in place of answering an agent's first request. Undefined if it answers. */
export async function faultOfServer(launcher: string, options: RunOptions): Promise<string | undefined> {
  const request = { ...options, input: `${JSON.stringify(INITIALIZE)}\n`, awaitsAnswer: true };
  try {
    const { stdout, stderr, exitCode } = await platform.runApart(launcher, ['mcp', '--no-editor'], request);
    const [line = ''] = stdout.toString().split('\n');
    if (textAt(parseJson(line), 'result', 'serverInfo', 'name') === SERVER_NAME) return undefined;
    if (stdout.length > 0) return `It printed "${oneLine(stdout.toString(), 100)}".`;
    return `It ended with code ${exitCode}. ${oneLine(stderr.toString(), 300)}`.trim();
  } catch (error) {
    return messageOf(error);
  }
}

function copyBridge(bundleFolder: string, copy: string): void {
  const helpers = platform.launcher.helperFolders.flatMap((folder) =>
    listFolder(path.join(bundleFolder, folder)).map((name) => path.join(folder, name)),
  );
  // A package.json in the user's home could otherwise make Node read the bundle as a module.
  const [manifest, type] = [path.join(copy, 'package.json'), Buffer.from('{ "type": "commonjs" }')];
  if (!holds(manifest, type)) writeAtomically(manifest, type);
  // The entry file goes last: its presence says that the copy is whole.
  for (const name of [...helpers, 'bridge.js']) {
    const [file, content] = [path.join(copy, name), readFileSync(path.join(bundleFolder, name))];
    // Another window may have put a helper there, and Windows cannot replace one that runs.
    if (!holds(file, content)) writeAtomically(file, content);
  }
}

function removeOldCopies(copies: string): void {
  const madeAt = (folder: string): number =>
    existsSync(path.join(folder, 'bridge.js')) ? writtenAt(folder) : 0;
  const folders = listFolder(copies).map((name) => path.join(copies, name));
  for (const folder of folders.sort((first, second) => madeAt(second) - madeAt(first)).slice(COPIES_KEPT)) {
    // Windows keeps a helper that runs. What is left counts as no copy, and goes with the next update.
    unlessFailing(() => {
      rmSync(path.join(folder, 'bridge.js'), { force: true });
      rmSync(folder, { recursive: true, force: true });
    });
  }
}
