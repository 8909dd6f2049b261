import * as vscode from 'vscode';
import type { Catalog } from '../../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { catalogWith, saveUserAgents, type UserCatalog } from '../../../bridge/common/agents/user-agents';
import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/text';
import { coalesced } from '../../../bridge/common/base/time';
import { userContext } from '../../../bridge/common/setup/context';
import { AgentProber } from '../../../bridge/common/setup/probe';
import { dataFolder } from '../../../bridge/common/store/folders';
import type { Core } from '../../window/window';

const configuration = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('socraticShell');
/** The setting names programs to run, so only the user's own value counts. */
const userAgents = (): unknown => configuration().inspect('agents')?.globalValue;

export function defaultAgentId(): string {
  const id = configuration().get('defaultAgent');
  return typeof id === 'string' ? id : '';
}

/** For the workspace, or for the user in a window that has none. */
export async function setDefaultAgent(id: string): Promise<void> {
  await configuration().update('defaultAgent', id, vscode.workspace.workspaceFolders === undefined);
}

/** The catalog, kept in line with the setting `socraticShell.agents` and mirrored for the command line. */
export class CatalogSetting implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly mirror = coalesced(() => saveUserAgents(dataFolder(), userAgents()));
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!event.affectsConfiguration('socraticShell.agents')) return;
      this.loaded = this.load();
      this.changed.fire();
    }),
  );
  loaded: UserCatalog;

  constructor(private readonly log: Log) {
    this.loaded = this.load();
  }

  get current(): Catalog {
    return this.loaded.catalog;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private load(): UserCatalog {
    const loaded = catalogWith(userAgents());
    if (loaded.problems.length > 0) void this.warn(`Left out: ${loaded.problems.join(' ')}`);
    this.mirror().catch((error: unknown) =>
      this.warn(`The command line will not know the agents in socraticShell.agents. ${messageOf(error)}`),
    );
    return loaded;
  }

  private async warn(problem: string): Promise<void> {
    this.log.warn(problem);
    if (await vscode.window.showWarningMessage(inert(problem, 600), 'Open Settings'))
      await vscode.commands.executeCommand('workbench.action.openSettings', 'socraticShell.agents');
  }
}

/** What the agent commands share. */
export interface AgentTools {
  readonly core: Core;
  readonly catalog: CatalogSetting;
  readonly log: Log;
  readonly context: ReturnType<typeof userContext>;
  readonly prober: AgentProber;
}

export function agentTools(parts: Pick<AgentTools, 'core' | 'catalog' | 'log'>): AgentTools {
  const context = userContext();
  return { ...parts, context, prober: new AgentProber(context) };
}

export function agentNamed(among: readonly AgentDefinition[], id: string): AgentDefinition {
  const agent = among.find((each) => each.id === id);
  if (agent) return agent;
  throw new Error(`${JSON.stringify(id)} is not one of ${among.map((each) => each.id).join(', ')}.`);
}
