import { parseArgs } from 'node:util';
import { loadCatalog } from '../common/agents/user-agents';
import { openProcessTable } from '../common/platform/system-table';
import { systemLocations } from '../common/protocol/socket-folders';
import { examine } from '../common/setup/doctor/examine';
import { formatReport } from '../common/setup/doctor/report';
import { AgentProber } from '../common/setup/probe/prober';
import { userContext } from '../common/setup/user-context';
import { EXIT, type Subcommand } from './subcommand';

export const doctor: Subcommand = {
  help: `Usage: socratic-shell doctor [--json]

Checks this shell's process chain, the sockets, the sessions and bridges of each window, the launcher and
each agent's set-up. Every fault comes with a remedy. It calls no model.

  --json  Print { version, faults, sections: [{ id, title, findings: [{ level, text, remedy? }] }] }

Exit codes: 0 no faults, 1 faults, 2 wrong usage.`,

  async run(args) {
    const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
    const context = userContext();
    const report = await examine({
      pid: process.pid,
      table: openProcessTable(),
      locations: systemLocations(),
      launcher: context.launcher,
      agents: await loadCatalog(context.dataFolder),
      prober: new AgentProber(context),
    });
    console.log(values.json ? JSON.stringify(report, null, 2) : formatReport(report));
    return report.faults === 0 ? EXIT.ok : EXIT.failed;
  },
};
