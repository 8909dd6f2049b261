import { parseArgs } from 'node:util';
import { troubleLine } from '../common/agents/trouble';
import { loadCatalog } from '../common/agents/user-agents';
import { formatTable } from '../common/base/text';
import { openProcessTable } from '../common/platform/system';
import { systemLocations } from '../common/protocol/socket-folders';
import { listAllSessions } from '../common/protocol/window-queries';
import { userContext } from '../common/setup/context';
import { examineHere } from '../common/setup/doctor';
import { formatReport } from '../common/setup/doctor-report';
import { AgentProber, type AgentStatus } from '../common/setup/probe';
import { dataFolder } from '../common/store/folders';
import { ResumableStore } from '../common/store/resumable';
import { EXIT, type Subcommand } from './subcommand';

async function printEnded(asJson: boolean): Promise<void> {
  const ended = await new ResumableStore(dataFolder()).ended(openProcessTable());
  const listings = ended.map(({ id, agent, name, folder, seenAt, summary }) => {
    return { id, agent, terminal: name, cwd: folder, endedAt: new Date(seenAt).toISOString(), summary };
  });
  const rows = listings.map(({ id, agent, terminal, endedAt, cwd, summary = '' }) => {
    return [id, agent, terminal, new Date(endedAt).toLocaleString(), cwd, summary];
  });
  if (asJson) console.log(JSON.stringify(listings, undefined, 2));
  else if (rows.length === 0) console.log('No ended session can be resumed.');
  else console.log(formatTable([['ID', 'AGENT', 'TERMINAL', 'ENDED', 'FOLDER', 'SUMMARY'], ...rows]));
}

export const sessions: Subcommand = {
  help: `Usage: socratic-shell sessions [--ended] [--json]

Lists the agent sessions in all your editor windows. A window that does not answer is named on stderr.

  --ended  List those that have ended and can be resumed, latest first
  --json   Print an array of { id, agent, shellPid, name, terminal, cwd, status, summary?,
           question?, trouble?: { kind, isRetrying, message? } },
           or with --ended of { id, agent, terminal, cwd, endedAt, summary? }

Exit codes: 0 listed, even if there are none; 2 wrong usage; 3 none is listed, and a window may have some.`,

  async run(args) {
    const { values } = parseArgs({
      args,
      options: { json: { type: 'boolean' }, ended: { type: 'boolean' } },
    });
    if (values.ended) {
      await printEnded(values.json === true);
      return EXIT.ok;
    }
    const { sessions, gaps } = await listAllSessions(systemLocations());
    for (const gap of gaps) console.error(`socratic-shell: ${gap} Try again in a moment.`);
    const isUnknown = sessions.length === 0 && gaps.length > 0;
    if (values.json) {
      console.log(JSON.stringify(sessions, undefined, 2));
    } else if (sessions.length === 0) {
      if (!isUnknown) console.log('No sessions. Start an agent in a VS Code terminal.');
    } else {
      const rows = sessions.map((row) => [
        ...[row.id, row.agent, row.name ?? row.terminal, row.status, row.cwd],
        row.trouble ? troubleLine(row.trouble) : (row.question ?? row.summary ?? ''),
      ]);
      console.log(formatTable([['ID', 'AGENT', 'NAME', 'STATUS', 'FOLDER', 'SUMMARY'], ...rows]));
    }
    return isUnknown ? EXIT.noEditor : EXIT.ok;
  },
};

function toJson({ agent, installation, version, signedIn, connected, problem }: AgentStatus) {
  const installed = installation !== undefined;
  const { id, name, isUntested: untested } = agent;
  return { id, name, installed, path: installation?.path, version, signedIn, connected, problem, untested };
}

function toRow({ agent, installation, version = 'unknown', signedIn, connected }: AgentStatus): string[] {
  return installation
    ? [agent.id, agent.isUntested ? 'untested' : version, signedIn, connected, installation.path]
    : [agent.id, '-', '-', '-', 'not installed'];
}

export const agents: Subcommand = {
  help: `Usage: socratic-shell agents [--json]

Shows, for each known agent, whether it is installed, signed in and connected. It calls no model.
An untested agent is listed only if it is installed, and is never run.

  --json  Print an array of { id, name, installed, path?, version?, signedIn, connected, problem?, untested? }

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

export const doctor: Subcommand = {
  help: `Usage: socratic-shell doctor [--json]

Says whether all is well, or lists the problems and what to do about each. The details follow: saved files,
each agent's set-up, running agents and editor windows. It calls no model.

  --json  Print { version, faults, sections: [{ id, title, findings: [{ level, text, remedy? }] }] }

Exit codes: 0 all is well, 1 there are problems, 2 wrong usage.`,

  async run(args) {
    const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
    const context = userContext();
    const report = await examineHere(await loadCatalog(context.dataFolder), new AgentProber(context));
    console.log(values.json ? JSON.stringify(report, null, 2) : formatReport(report));
    return report.faults === 0 ? EXIT.ok : EXIT.failed;
  },
};
