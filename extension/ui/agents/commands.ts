import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/protocol/errors';
import type { Ask } from '../../asks/ask';
import type { Core } from '../../core';
import { inert } from '../../inert-text';
import type { Log } from '../../log';
import type { FlowResult } from '../ask-flow';
import type { CatalogSetting } from './settings';
import type { AgentTools } from './tools';

/** The commands that set agents up and start them. Their code is loaded on first use. */
export class AgentCommands implements vscode.Disposable {
  private loading?: Promise<AgentTools>;
  private readonly subscriptions = vscode.Disposable.from(
    this.register('showAgents', async (tools) => (await import('./show-agents')).showAgents(tools)),
    this.register('connect', async (tools, id) => (await import('./connect')).connect(tools, id)),
    this.register('disconnect', async (tools, id) => (await import('./connect')).disconnect(tools, id)),
    this.register('startSession', async (tools, id) =>
      (await import('./start-session')).startSession(tools, id),
    ),
    this.register('doctor', async (tools) => (await import('./doctor')).showDoctor(tools)),
  );

  constructor(
    private readonly core: Core,
    private readonly catalog: CatalogSetting,
    private readonly log: Log,
  ) {}

  /** Lets the user pick an agent and a folder, and starts it with the ask as its opening prompt. */
  async startWithAsk(ask: Ask): Promise<FlowResult> {
    return (await import('./start-session')).startWithAsk(await this.tools(), ask);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  tools(): Promise<AgentTools> {
    const { core, catalog, log } = this;
    return (this.loading ??= import('./tools').then(({ agentTools }) => agentTools({ core, catalog, log })));
  }

  private register(
    name: string,
    run: (tools: AgentTools, agentId?: string) => Promise<unknown>,
  ): vscode.Disposable {
    return vscode.commands.registerCommand(`socraticShell.${name}`, async (argument: unknown) => {
      try {
        // A menu or a view passes an object of its own, which means "no argument".
        return await run(await this.tools(), typeof argument === 'string' ? argument : undefined);
      } catch (error) {
        void vscode.window.showErrorMessage(inert(messageOf(error), 600));
        return 'failed';
      }
    });
  }
}
