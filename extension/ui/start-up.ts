import * as vscode from 'vscode';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { inert } from '../../bridge/common/base/text';
import { PRODUCT_VERSION } from '../../bridge/common/protocol/messages';
import { installLauncher } from '../../bridge/common/setup/launcher';
import { dataFolder } from '../../bridge/common/store/folders';
import type { Core } from '../window/window';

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
