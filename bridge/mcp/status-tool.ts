import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { reportStatus } from '../common/protocol/messages';
import { REPORTED_STATES } from '../common/protocol/status';
import type { WindowLinks } from '../link/window-links';
import { textResult } from './results';

export function registerStatusTool(server: McpServer, links: WindowLinks): void {
  server.registerTool(
    'report_status',
    {
      title: 'Report status',
      description:
        "Shows one line on what you are doing in the user's list of agent sessions. Call it when you begin " +
        'a distinct phase of a long task, or when you cannot go on without the user. Routine steps need no report.',
      inputSchema: z.object({
        state: z
          .enum(REPORTED_STATES)
          .describe('working: under way. waiting: you need the user. idle: finished. failed: you gave up.'),
        summary: z
          .string()
          .max(2000)
          .optional()
          .describe('Plain text of a few words, such as "Fixing the login test".'),
      }),
      annotations: {
        readOnlyHint: false,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: false,
      },
    },
    async (report) => {
      await links.request(reportStatus, report);
      return textResult('The user can see it.');
    },
  );
}
