import * as vscode from 'vscode';
import { dataFolder } from '../../bridge/protocol/data-folder';
import { messageOf } from '../../bridge/protocol/errors';
import { PRODUCT_VERSION } from '../../bridge/protocol/version';
import type { Core } from '../core';
import { inert } from '../inert-text';
import { installLauncher } from '../launcher/install';
import type { Log } from '../log';

/** Opens the socket and refreshes the launcher. A part that fails says so, and leaves the rest working. */
export async function startServing(context: vscode.ExtensionContext, core: Core, log: Log): Promise<void> {
  const told = new Set<string>();
  function warnOnce(problem: string): void {
    if (told.has(problem) || told.size > 8) return;
    told.add(problem);
    log.error(problem);
    void vscode.window.showWarningMessage(inert(problem, 600), 'Show Log').then((chosen) => {
      if (chosen) void vscode.commands.executeCommand('socraticShell.showLog');
    });
  }
  core.connections.onWrongVersion(warnOnce);

  await core.listener
    .ensure()
    .catch((error: unknown) => warnOnce(`Agents cannot connect. ${messageOf(error)}`));
  try {
    installLauncher({
      bundleFolder: context.asAbsolutePath('dist'),
      dataFolder: dataFolder(),
      runtime: process.execPath,
      version: PRODUCT_VERSION,
    });
  } catch (error) {
    warnOnce(`The launcher could not be written, so agents may not connect. ${messageOf(error)}`);
  }
  setImmediate(() => {
    core
      .tidy()
      .catch((error: unknown) =>
        log.warn(`What earlier windows left could not be removed. ${messageOf(error)}`),
      );
  });
}
