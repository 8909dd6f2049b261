import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { inert } from '../../../bridge/common/base/inert-text';
import type { Log } from '../../../bridge/common/base/log';
import type { Ask } from '../../asks/ask';
import type { FlowResult } from '../../ui/ask-flow';
import type { Core } from '../../window/core';
import type { CatalogSetting } from './settings.ui';
import type { AgentTools } from './tools.ui';

/** The commands that set agents up and start them. Their code is loaded on first use. */
export class AgentCommands implements vscode.Disposable {
  private loading?: Promise<AgentTools>;
  private readonly subscriptions = vscode.Disposable.from(
    this.register('showAgents', async (tools) => (await import('./show-agents.ui')).showAgents(tools)),
    this.register('connect', async (tools, id) => (await import('./connect.ui')).connect(tools, id)),
    this.register('disconnect', async (tools, id) => (await import('./connect.ui')).disconnect(tools, id)),
    this.register('startSession', async (tools, id) =>
      (await import('./start-session.ui')).startSession(tools, id),
    ),
    this.register('doctor', async (tools) => (await import('./doctor.ui')).showDoctor(tools)),
  );

  constructor(
    private readonly core: Core,
    private readonly catalog: CatalogSetting,
    private readonly log: Log,
  ) {}

  /** Lets the user pick an agent and a folder, and starts it with the ask as its opening prompt. */
  async startWithAsk(ask: Ask): Promise<FlowResult> {
    return (await import('./start-session.ui')).startWithAsk(await this.tools(), ask);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  tools(): Promise<AgentTools> {
    const { core, catalog, log } = this;
    return (this.loading ??= import('./tools.ui').then(({ agentTools }) =>
      agentTools({ core, catalog, log }),
    ));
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
