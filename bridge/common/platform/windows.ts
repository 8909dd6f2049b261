import { DATA_FOLDER_VARIABLE } from '../base/constants';
import { runProgram } from '../base/run';
import { findProcesses, librarySources, openListedTable } from './listed-table';
import { ALERT_TITLE, ALERT_VARIABLE, type LauncherTarget, type Platform } from './platform';

const POWERSHELL = ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command'] as const;
const WINDOWS_BALLOON =
  'Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $icon = New-Object Windows.Forms.NotifyIcon; ' +
  '$icon.Icon = [Drawing.SystemIcons]::Information; $icon.Visible = $true; ' +
  `$icon.ShowBalloonTip(5000, '${ALERT_TITLE}', $env:${ALERT_VARIABLE}, 'None'); Start-Sleep 6; $icon.Dispose()`;
const SOUND = '[Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1';

export function splitQuoted(line: string): string[] {
  return (line.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ''));
}

function launcherScript({ version, runtime, bridge, dataFolder }: LauncherTarget): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  return [
    '@echo off',
    `rem Socratic Shell ${version} wrote this file, and writes it anew when the editor starts.`,
    'setlocal DisableDelayedExpansion',
    // cmd reads the lines that follow in the console's code page, and the paths are in UTF-8.
    'chcp 65001 >nul 2>&1 <nul',
    `set "${DATA_FOLDER_VARIABLE}=${literal(dataFolder)}"`,
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "NODE_COMPILE_CACHE=${literal(bridge)}.cache"`,
    `set "runtime=${literal(runtime)}"`,
    'if not exist "%runtime%" set "runtime=node"',
    `"%runtime%" "${literal(bridge)}" %*`,
    '',
  ].join('\r\n');
}

export const windows: Platform = {
  openProcessTable() {
    // ps-list has no helper program for Windows on ARM.
    const list = process.arch === 'arm64' ? () => findProcesses('name', '') : librarySources.list;
    return openListedTable({ ...librarySources, list, split: splitQuoted });
  },
  isTableCheap: () => false,
  terminalSettings: () => Promise.reject(new Error('A terminal on Windows has no device.')),
  reportsTerminalWrites: false,
  programFiles: (file) => [`${file}.exe`, `${file}.cmd`, file],
  runApart: (program, args, options) =>
    runProgram(program, args, { ...options, throughShell: /\.cmd$/i.test(program) }),
  hasPosixShell: false,
  // A whole command line has 32,767 characters at most.
  maxPromptBytes: 12_000,
  maxPasteBytes: 8000,
  hasChannels: false,
  sharedSocketFolders: [],
  pipePrefix: '\\\\.\\pipe\\socratic-shell-',
  launcher: {
    fileName: 'socratic-shell.cmd',
    helperFolders: ['vendor'],
    script: launcherScript,
    isRunnable: () => true,
    commandLine: (launcher, ...args) => ['cmd', '/c', launcher, ...args],
  },
  alertCommands: (kind) => [[...POWERSHELL, kind === 'sound' ? SOUND : WINDOWS_BALLOON]],
  keyNames: { primary: 'Ctrl+', alt: 'Alt+', shift: 'Shift+' },
};
