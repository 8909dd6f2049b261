import { parseArgs } from 'node:util';
import { planConnect } from '../common/setup/connect/plan';
import { userContext } from '../common/setup/user-context';
import { AGENT_IDS, CONSENT_OPTIONS, runSetupFlow } from './setup-flow';
import type { Subcommand } from './subcommand';

export const connect: Subcommand = {
  help: `Usage: socratic-shell connect <agent>... [--dry-run] [--yes] [--no-allow-tools]

Adds the bridge and its hooks to each agent's user settings, after showing the changes.
Agents: ${AGENT_IDS}.

  --dry-run         Show the changes and make none
  -y, --yes         Do not ask; needed where there is no terminal
  --no-allow-tools  Leave the agent to ask before each of Socratic Shell's tools

Exit codes: 0 done, 1 declined or failed, 2 wrong usage or no way to ask.`,

  run(args) {
    const options = { ...CONSENT_OPTIONS, 'no-allow-tools': { type: 'boolean' } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    return runSetupFlow({
      ids: positionals,
      flags: values,
      outcome: 'connected',
      plan: (agent) => planConnect(agent, userContext(), { allowTools: !values['no-allow-tools'] }),
    });
  },
};
