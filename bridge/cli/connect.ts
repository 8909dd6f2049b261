import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { builtInAgents } from '../common/agents/catalog';
import type { AgentDefinition } from '../common/agents/definition';
import {
  applyPlan,
  describePlan,
  planConnect,
  planDisconnect,
  type SetupPlan,
} from '../common/setup/connect/plan';
import { lacksExperimentalMode, userContext } from '../common/setup/context';
import { EXIT, UsageError, type Subcommand } from './subcommand';

const CONNECTABLE = builtInAgents.filter(({ connection }) => connection);
export const AGENT_IDS = CONNECTABLE.map(({ id }) => id).join(', ');
export const CONSENT_OPTIONS = {
  'dry-run': { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
} as const;

interface SetupFlow {
  readonly ids: readonly string[];
  readonly flags: { readonly 'dry-run'?: boolean; readonly yes?: boolean };
  /** The state that the plan brings about, such as "connected". */
  readonly outcome: string;
  readonly plan: (agent: AgentDefinition) => Promise<SetupPlan>;
}

function agentNamed(id: string): AgentDefinition {
  const agent = CONNECTABLE.find((each) => each.id === id);
  if (!agent) throw new UsageError(`${JSON.stringify(id)} is not one of ${AGENT_IDS}.`);
  return agent;
}

const canAsk = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

async function askYesOrNo(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string>((resolve) => {
    lines.on('close', () => resolve('')).question(`${question} [y/N] `, resolve);
  });
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

function askConsent(): Promise<boolean> {
  if (canAsk()) return askYesOrNo('Make these changes?');
  throw new UsageError('Nothing was changed. There is no terminal to ask in, so agree with --yes.');
}

async function askForExperimentalMode(agent: AgentDefinition): Promise<boolean> {
  if (!canAsk() || !(await lacksExperimentalMode(agent, userContext()))) return false;
  console.log(
    `${agent.name} takes asks with no keystrokes only in its experimental mode. That mode also switches on its ` +
      'other experimental features, in all its sessions, until you disconnect it. Without it, asks are typed.',
  );
  return askYesOrNo('Switch experimental mode on?');
}

/** Plans for every agent first, so that one bad file stops the command before anything is written. */
export async function runSetupFlow({ ids, flags, outcome, plan }: SetupFlow): Promise<number> {
  if (ids.length === 0) throw new UsageError(`Name at least one agent: ${AGENT_IDS}.`);
  const agents = [...new Set(ids)].map(agentNamed);
  const planned: { name: string; plan: SetupPlan }[] = [];
  for (const agent of agents) planned.push({ name: agent.name, plan: await plan(agent) });
  for (const { name, plan } of planned) {
    const description = describePlan(plan).replace(/^(?=.)/gm, '  ');
    console.log(plan.changes.length === 0 ? `${name} is already ${outcome}.` : `${name}\n\n${description}\n`);
  }
  if (flags['dry-run']) return EXIT.ok;
  if (planned.some(({ plan }) => plan.changes.length > 0) && !flags.yes && !(await askConsent())) {
    console.log('Nothing was changed.');
    return EXIT.failed;
  }
  for (const { name, plan } of planned) {
    await applyPlan(plan);
    if (plan.changes.length > 0) console.log(`${name} is ${outcome}.`);
  }
  return EXIT.ok;
}

export const connect: Subcommand = {
  help: `Usage: socratic-shell connect <agent>... [--dry-run] [--yes] [--no-allow-tools] [--experimental]

Adds the bridge, its hooks and the channel for asks to each agent's user settings, after showing the changes.
Agents: ${AGENT_IDS}.

  --dry-run         Show the changes and make none
  -y, --yes         Do not ask; needed where there is no terminal
  --no-allow-tools  Leave the agent to ask before each of Socratic Shell's tools
  --experimental    Switch on the agent's experimental mode where its channel needs that; --yes alone does not

Exit codes: 0 done, 1 declined or failed, 2 wrong usage or no way to ask.`,

  run(args) {
    const options = {
      ...CONSENT_OPTIONS,
      'no-allow-tools': { type: 'boolean' },
      experimental: { type: 'boolean' },
    } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    return runSetupFlow({
      ids: positionals,
      flags: values,
      outcome: 'connected',
      async plan(agent) {
        const mayAsk = !values.yes && !values['dry-run'];
        const experimental = values.experimental ?? (mayAsk && (await askForExperimentalMode(agent)));
        return planConnect(agent, userContext(), { allowTools: !values['no-allow-tools'], experimental });
      },
    });
  },
};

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
