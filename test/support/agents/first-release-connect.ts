import { readFileSync, writeFileSync } from 'node:fs';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { applyPlan, planConnect } from '../../../bridge/common/setup/connect/plan';
import type { SetupContext } from '../../../bridge/common/setup/context';

/** Leaves what the first release's Connect did: no channel, and a receipt of version 1. */
export async function connectAsFirstRelease(agent: AgentDefinition, context: SetupContext) {
  const files = agent.connection!.files(context).filter((file) => {
    const { purpose } = 'text' in file ? file : file.entries[0];
    return purpose !== 'channel' && purpose !== 'experimental';
  });
  const plan = await planConnect({ ...agent, connection: { files: () => files } }, context, {
    allowTools: true,
  });
  await applyPlan(plan);
  const { path } = plan.receipt;
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), version: 1 }));
}
