import { parseArgs } from 'node:util';
import { loadCatalog } from '../common/agents/user-agents';
import { AgentProber, type AgentStatus } from '../common/setup/probe/prober';
import { userContext } from '../common/setup/user-context';
import { EXIT, type Subcommand } from './subcommand';
import { formatTable } from './table';

function toJson({ agent, installation, version, signedIn, connected, problem }: AgentStatus) {
  const installed = installation !== undefined;
  return {
    id: agent.id,
    name: agent.name,
    installed,
    path: installation?.path,
    version,
    signedIn,
    connected,
    problem,
  };
}

function toRow({ agent, installation, version = 'unknown', signedIn, connected }: AgentStatus): string[] {
  return installation
    ? [agent.id, version, signedIn, connected, installation.path]
    : [agent.id, '-', '-', connected, 'not installed'];
}

export const agents: Subcommand = {
  help: `Usage: socratic-shell agents [--json]

Shows, for each known agent, whether it is installed, signed in and connected. It calls no model.

  --json  Print an array of { id, name, installed, path?, version?, signedIn, connected, problem? }

Exit codes: 0 listed, even if none is installed; 2 wrong usage.`,

  async run(args) {
    const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
    const context = userContext();
    const { catalog, problems } = await loadCatalog(context.dataFolder);
    const statuses = await new AgentProber(context).probeAll(catalog);
    const header = ['AGENT', 'VERSION', 'SIGNED IN', 'CONNECTED', 'PATH'];
    console.log(
      values.json
        ? JSON.stringify(statuses.map(toJson), null, 2)
        : formatTable([header, ...statuses.map(toRow)]),
    );
    for (const problem of [...problems, ...statuses.flatMap((status) => status.problem ?? [])])
      console.error(problem);
    return EXIT.ok;
  },
};
