import * as vscode from 'vscode';
import type { Catalog } from '../../bridge/common/agents/catalog';
import { catalogWith, saveUserAgents, type UserCatalog } from '../../bridge/common/agents/user-agents';
import { messageOf, type Log } from '../../bridge/common/base/errors';
import { Emitter, type Disposable } from '../../bridge/common/base/events';
import { inert } from '../../bridge/common/base/text';
import { dataFolder } from '../../bridge/common/store/folders';
import { onSettingChange, setting } from './editor';

const configuration = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('socraticShell');
/** The setting names programs to run, so only the user's own value counts. */
const userAgents = (): unknown => configuration().inspect('agents')?.globalValue;

export const defaultAgentId = (): string => setting('defaultAgent', '');

/** For the workspace, or for the user in a window that has none. */
export async function setDefaultAgent(id: string): Promise<void> {
  await configuration().update('defaultAgent', id, vscode.workspace.workspaceFolders === undefined);
}

/** The catalog, kept in line with the setting `socraticShell.agents` and mirrored for the command line. */
export class CatalogSetting implements Disposable {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.event;
  private readonly subscription = onSettingChange('agents', () => {
    this.loaded = this.load();
    this.changed.fire();
  });
  loaded: UserCatalog;

  constructor(private readonly log: Log) {
    this.loaded = this.load();
  }

  get current(): Catalog {
    return this.loaded.catalog;
  }

  /** Gives the command line its copy of the setting. */
  save(): void {
    try {
      saveUserAgents(dataFolder(), userAgents());
    } catch (error) {
      // The window tells of a data folder that cannot be written.
      this.log.warn(`The command line will not know the agents in socraticShell.agents. ${messageOf(error)}`);
    }
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private load(): UserCatalog {
    const loaded = catalogWith(userAgents());
    if (loaded.problems.length > 0) void this.warn(`Left out: ${loaded.problems.join(' ')}`);
    this.save();
    return loaded;
  }

  private async warn(problem: string): Promise<void> {
    this.log.warn(problem);
    if (await vscode.window.showWarningMessage(inert(problem, 600), 'Open Settings'))
      await vscode.commands.executeCommand('workbench.action.openSettings', 'socraticShell.agents');
  }
}
