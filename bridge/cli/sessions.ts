import { parseArgs } from 'node:util';
import { systemLocations } from '../common/protocol/socket-folders';
import { listAllSessions } from '../common/protocol/window-queries';
import { EXIT, type Subcommand } from './subcommand';
import { formatTable } from './table';

export const sessions: Subcommand = {
  help: `Usage: socratic-shell sessions [--json]

Lists the agent sessions in all your editor windows. A window that does not answer is named on stderr.

  --json  Print an array of { id, agent, shellPid, terminal, cwd, status, summary? }

Exit codes: 0 listed, even if there are none; 2 wrong usage.`,

  async run(args) {
    const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
    const { sessions, faults } = await listAllSessions(systemLocations());
    for (const { endpoint, fault } of faults) {
      console.error(`socratic-shell: the window with PID ${endpoint.pid} is left out. ${fault}`);
    }
    if (values.json) {
      console.log(JSON.stringify(sessions, undefined, 2));
    } else if (sessions.length === 0) {
      console.log('No sessions. Start an agent in a VS Code terminal.');
    } else {
      const rows = sessions.map((row) => [
        row.id,
        row.agent,
        row.terminal,
        row.status,
        row.cwd,
        row.summary ?? '',
      ]);
      console.log(formatTable([['ID', 'AGENT', 'TERMINAL', 'STATUS', 'FOLDER', 'SUMMARY'], ...rows]));
    }
    return EXIT.ok;
  },
};
