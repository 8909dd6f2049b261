import os from 'node:os';
import path from 'node:path';

/** The launcher sets this itself, so the bridge finds the folder whatever an agent does to HOME. */
export const DATA_FOLDER_VARIABLE = 'SOCRATIC_SHELL_DATA';

export function dataFolder(): string {
  return process.env[DATA_FOLDER_VARIABLE] ?? path.join(os.homedir(), '.socratic-shell');
}

export function launcherPath(folder = dataFolder(), platform = process.platform): string {
  return path.join(folder, 'bin', platform === 'win32' ? 'socratic-shell.cmd' : 'socratic-shell');
}
