import { shellQuote } from '../agents/connection';
import { DATA_FOLDER_VARIABLE } from '../base/constants';
import { HOOK_SCRIPT } from './hook-script';

export interface LauncherTarget {
  readonly version: string;
  /** The editor's own binary, which also runs scripts as Node. */
  readonly runtime: string;
  readonly bridge: string;
  readonly dataFolder: string;
}

const NO_RUNTIME = 'socratic-shell: the editor has moved. Open VS Code once to repair this launcher.';

/** It works with an empty PATH. */
export function posixLauncher({ version, runtime, bridge, dataFolder }: LauncherTarget): string {
  return `#!/bin/sh
# Socratic Shell ${version} wrote this file, and writes it anew when the editor starts.
runtime=${shellQuote(runtime)}
bridge=${shellQuote(bridge)}
export ${DATA_FOLDER_VARIABLE}=${shellQuote(dataFolder)} ELECTRON_RUN_AS_NODE=1

# These are meant for the agent. They could break the bridge, and they slow its start.
case $1 in mcp|hook) unset NODE_OPTIONS NODE_EXTRA_CA_CERTS ;; esac

run_bridge() {
  [ -x "$runtime" ] || runtime=$(command -v node) || {
    echo '${NO_RUNTIME}' >&2
    exit 1
  }
  exec "$runtime" "$bridge" "$@"
}

${HOOK_SCRIPT}
run_bridge "$@"
`;
}

export function windowsLauncher({ version, runtime, bridge, dataFolder }: LauncherTarget): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  return [
    '@echo off',
    `rem Socratic Shell ${version} wrote this file, and writes it anew when the editor starts.`,
    'setlocal DisableDelayedExpansion',
    // cmd reads the lines that follow in the console's code page, and the paths are in UTF-8.
    'chcp 65001 >nul 2>&1 <nul',
    `set "${DATA_FOLDER_VARIABLE}=${literal(dataFolder)}"`,
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "runtime=${literal(runtime)}"`,
    'if not exist "%runtime%" set "runtime=node"',
    `"%runtime%" "${literal(bridge)}" %*`,
    '',
  ].join('\r\n');
}

export function versionOfLauncher(script: string): string | undefined {
  return /Socratic Shell (\d+\.\d+\.\d+) wrote/.exec(script)?.[1];
}
