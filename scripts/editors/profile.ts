import { mkdir, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';

/** An editor's settings, state and extensions, kept apart from the user's own. */
export interface Profile {
  readonly folder: string;
  /** The editor's whole environment. */
  readonly environment: NodeJS.ProcessEnv;
}

export const userDataFolder = ({ folder }: Profile): string => path.join(folder, 'data');
export const extensionsFolder = ({ folder }: Profile): string => path.join(folder, 'extensions');

export function profileArguments(profile: Profile): string[] {
  return ['--user-data-dir', userDataFolder(profile), '--extensions-dir', extensionsFolder(profile)];
}

const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'remote.autoForwardPorts': false,
  'security.workspace.trust.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'terminal.integrated.initialHint': false,
  'update.mode': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

export const settingsFile = (profile: Profile): string =>
  path.join(userDataFolder(profile), 'User/settings.json');

export async function writeSettings(profile: Profile, settings: Record<string, unknown>): Promise<void> {
  await mkdir(path.dirname(settingsFile(profile)), { recursive: true });
  const text = JSON.stringify({ ...QUIET_SETTINGS, ...settings }, undefined, 2);
  await writeFile(settingsFile(profile), text);
}

/** Bundles a TypeScript entry file into one file that plain Node, or an extension host, can load. */
export async function bundleProgram(entry: string, outfile: string): Promise<void> {
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    logLevel: 'error',
  });
}

/**
 * Adds a one-file extension. Call it before the first VSIX is installed: that is the only time the editor
 * takes stock of the folder.
 */
export async function addHelperExtension(
  profile: Profile,
  name: string,
  entry: string,
  contributes: object = {},
): Promise<void> {
  const folder = path.join(extensionsFolder(profile), `socratic-shell.${name}-0.0.0`);
  await bundleProgram(entry, path.join(folder, 'extension.js'));
  const manifest = {
    name,
    publisher: 'socratic-shell',
    version: '0.0.0',
    engines: { vscode: '^1.99.0' },
    main: './extension.js',
    extensionKind: ['workspace'],
    activationEvents: ['onStartupFinished'],
    contributes,
  };
  await writeFile(path.join(folder, 'package.json'), JSON.stringify(manifest));
}

/** What to change in this process's environment, so that an editor started from it has another home. */
export function homeOverrides(home: string): NodeJS.ProcessEnv {
  // These tie a process to the editor whose terminal it runs in, or to the user's own folders.
  const inherited = /^(VSCODE_|ELECTRON_|CODE_SERVER_|XDG_\w+_HOME$|ZDOTDIR$|PORT$)/;
  const dropped = Object.keys(process.env).filter((name) => inherited.test(name));
  return {
    ...Object.fromEntries(dropped.map((name) => [name, undefined])),
    HOME: home,
    USERPROFILE: home,
    // X11 looks for this file in the home folder unless it is named.
    XAUTHORITY: process.env.XAUTHORITY ?? path.join(os.homedir(), '.Xauthority'),
  };
}
