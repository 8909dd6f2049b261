import type { Catalog } from '../../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import type { UserCatalog } from '../../../bridge/common/agents/user-agents';
import type { Log } from '../../../bridge/common/base/errors';
import { Thread } from '../../../bridge/common/base/thread';
import type { Job, JobResult } from '../../../bridge/common/setup/connect/workplace';
import { userContext } from '../../../bridge/common/setup/context';
import { AgentProber } from '../../../bridge/common/setup/probe';
import type { AskHistory } from '../../asks/history';
import type { Sessions } from '../../sessions/sessions';

/** What the agent commands share. */
export interface AgentTools {
  readonly sessions: Sessions;
  readonly history: AskHistory;
  readonly catalog: { readonly loaded: UserCatalog; readonly current: Catalog };
  readonly log: Log;
  readonly context: ReturnType<typeof userContext>;
  readonly prober: AgentProber;
}

export function agentTools(parts: Omit<AgentTools, 'context' | 'prober'>): AgentTools {
  const context = { ...userContext(), thread: new Thread<Job, JobResult>('settings') };
  return { ...parts, context, prober: new AgentProber(context) };
}

export function agentNamed(among: readonly AgentDefinition[], id: string): AgentDefinition {
  const agent = among.find((each) => each.id === id);
  if (agent) return agent;
  throw new Error(`${JSON.stringify(id)} is not one of ${among.map((each) => each.id).join(', ')}.`);
}
