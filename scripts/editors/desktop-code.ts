import { realpathSync } from 'node:fs';
import { findProgram, isProgram, run } from '../programs';
import { profileArguments, type Profile } from './profile';

const MACOS_COMMAND = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** The `code` command of a VS Code that can open a window on this machine. */
export function findDesktopCode(): string | undefined {
  const { DISPLAY = '', WAYLAND_DISPLAY = '', WSL_DISTRO_NAME } = process.env;
  if (process.platform === 'linux' && (DISPLAY + WAYLAND_DISPLAY === '' || WSL_DISTRO_NAME)) return undefined;
  const code = findProgram('code', 'code-insiders') ?? [MACOS_COMMAND].find(isProgram);
  // A remote window's `code`, like WSL's, ignores the profile options and would install into the user's own.
  return code !== undefined && !realpathSync(code).includes('remote-cli') ? code : undefined;
}

export function runDesktopCode(code: string, profile: Profile, args: string[]): Promise<void> {
  const all = [...profileArguments(profile), ...args];
  const env = profile.environment;
  if (!code.endsWith('.cmd')) return run(code, all, { env });
  // Node starts a .cmd file only through the shell.
  return run([code, ...all].map((word) => `"${word}"`).join(' '), [], { env, shell: true });
}
