import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import type { Log } from '../../../bridge/common/base/log';
import { AgentProber } from '../../../bridge/common/setup/probe/prober';
import { userContext } from '../../../bridge/common/setup/user-context';
import type { Core } from '../../window/core';
import type { CatalogSetting } from './settings.ui';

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
