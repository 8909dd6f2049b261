import type { AgentDefinition } from '../../../bridge/agents/definition';
import { AgentProber } from '../../../bridge/agents/probes/prober';
import { userContext } from '../../../bridge/agents/setup/user-context';
import type { Core } from '../../core';
import type { Log } from '../../log';
import type { CatalogSetting } from './settings';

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
