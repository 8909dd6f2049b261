import path from 'node:path';
import type * as vscode from 'vscode';
import { launcherPath } from '../../../bridge/common/store/data-folder';

/** Puts the launcher's folder on the PATH of integrated terminals. */
export function addLauncherToPath({
  environmentVariableCollection: variables,
}: vscode.ExtensionContext): void {
  const addition = `${path.delimiter}${path.dirname(launcherPath())}`;
  // The editor keeps the collection through a reload. Any change to it asks running terminals to relaunch.
  if (variables.get('PATH')?.value === addition) return;
  variables.description = 'Adds the socratic-shell command.';
  // A shell's profile can reset PATH, so shell integration adds the folder again afterwards.
  variables.append('PATH', addition, { applyAtProcessCreation: true, applyAtShellIntegration: true });
}
