import { parseArgs } from 'node:util';
import { planDisconnect } from '../common/setup/connect/plan';
import { userContext } from '../common/setup/user-context';
import { AGENT_IDS, CONSENT_OPTIONS, runSetupFlow } from './setup-flow';
import type { Subcommand } from './subcommand';

export const disconnect: Subcommand = {
  help: `Usage: socratic-shell disconnect <agent>... [--dry-run] [--yes]

Takes out of each agent's user settings what connect added, after showing the changes.
Agents: ${AGENT_IDS}.

  --dry-run  Show the changes and make none
  -y, --yes  Do not ask; needed where there is no terminal

Exit codes: 0 done, 1 declined or failed, 2 wrong usage or no way to ask.`,

  run(args) {
    const { values, positionals } = parseArgs({ args, options: CONSENT_OPTIONS, allowPositionals: true });
    return runSetupFlow({
      ids: positionals,
      flags: values,
      outcome: 'disconnected',
      plan: (agent) => planDisconnect(agent, userContext()),
    });
  },
};
