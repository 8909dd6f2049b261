import { rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../../bridge/common/agents/connection';
import { listFolder } from '../../../bridge/common/base/private-files';
import type { LaunchPlan } from '../../../bridge/common/setup/launch';

export const SCRIPT_VARIABLE = 'SOCRATIC_SHELL_LAUNCH';
/** All that is ever typed into the shell. Single quotes mean the same in sh, fish, csh, nu and PowerShell. */
export const LAUNCH_COMMAND = `/bin/sh -c '. "$${SCRIPT_VARIABLE}"'`;

const LEFTOVER_LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

/** Holds launch scripts, and the copies that opening prompts name. The name carries the layout's version. */
export function startsFolder(dataFolder: string): string {
  return path.join(dataFolder, 'starts-v1');
}

export function removeOldStarts(dataFolder: string, now = Date.now()): void {
  for (const name of listFolder(startsFolder(dataFolder))) {
    const entry = path.join(startsFolder(dataFolder), name);
    const changedAt = statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - changedAt > LEFTOVER_LIFETIME_MS) rmSync(entry, { recursive: true, force: true });
  }
}

export interface Launch extends Pick<LaunchPlan, 'program' | 'args' | 'environment'> {
  readonly folder: string;
  /** Folders to go before the shell's own PATH. */
  readonly extraPath: readonly string[];
}

/**
 * A script that runs once and becomes the agent, which is then the shell's foreground job under its own
 * command line. It first throws away what was typed ahead, which the agent would take for the user's input.
 */
export function launchScript(
  { program, args, environment, folder, extraPath }: Launch,
  file: string,
): string {
  const variables = Object.entries(environment).filter(([name]) => name !== 'PATH');
  return [
    `command -p rm -- ${shellQuote(file)} || exit`,
    `cd -- ${shellQuote(folder)} || exit`,
    'if [ -t 0 ] && modes=$(command -p stty -g); then',
    '  command -p stty -icanon -echo min 0 time 5 && command -p cat >/dev/null',
    '  command -p stty "$modes"',
    'fi',
    `unset ${SCRIPT_VARIABLE}`,
    ...(extraPath.length > 0 ? [`export PATH=${shellQuote(extraPath.join(':'))}"\${PATH:+:$PATH}"`] : []),
    ...variables.map(([name, value]) => `export ${shellQuote(`${name}=${value}`)}`),
    `exec ${[program, ...args].map(shellQuote).join(' ')}`,
    '',
  ].join('\n');
}
